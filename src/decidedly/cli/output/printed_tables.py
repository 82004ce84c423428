"""Tables on stdout."""

from collections.abc import Iterable, Sequence

from rich.table import Column, Table
from rich.text import Text

from decidedly.cli.output import terminal

_UNLIMITED_WIDTH = 100_000


def print_table(header: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    """Cells fold to fit a terminal. In a pipe each row stays on one line."""
    columns = (Column(Text(terminal.safe(name)), overflow="fold") for name in header)
    table = Table(*columns, box=None, pad_edge=False, header_style="dim", show_header=any(header))
    for row in rows:
        table.add_row(*(c if isinstance(c, Text) else Text(terminal.safe(c)) for c in row))
    width = terminal.out.width if terminal.out.is_terminal else _UNLIMITED_WIDTH
    for line in terminal.out.render_lines(
        table, terminal.out.options.update(width=width), pad=False
    ):
        text = Text.assemble(*((piece.text, piece.style or "") for piece in line))
        text.rstrip()
        terminal.out.print(text, soft_wrap=True)
