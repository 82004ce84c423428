"""Prints tables on stdout."""

from collections.abc import Iterable, Sequence

from rich.table import Column, Table
from rich.text import Text

from decidedly.cli.output import terminal

_UNLIMITED_WIDTH = 100_000


def print_table(header: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    """Print a table. Its cells wrap to fit a terminal, but in a pipe each row stays on one line."""
    columns = (Column(Text(terminal.safe(name)), overflow="fold") for name in header)
    table = Table(*columns, box=None, pad_edge=False, header_style="dim", show_header=any(header))
    for row in rows:
        table.add_row(*map(_as_cell, row))
    width = terminal.out.width if terminal.out.is_terminal else _UNLIMITED_WIDTH
    options = terminal.out.options.update(width=width)
    # Lines are printed one by one, since Rich would pad each to the table's width with spaces.
    for line in terminal.out.render_lines(table, options, pad=False):
        text = Text.assemble(*((piece.text, piece.style or "") for piece in line))
        text.rstrip()
        terminal.out.print(text, soft_wrap=True)


def _as_cell(content: str | Text) -> Text:
    return content if isinstance(content, Text) else Text(terminal.safe(content))
