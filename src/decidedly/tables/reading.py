"""Opens a user's table, in whichever of the formats it is."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from decidedly.errors import InputError, Setting
from decidedly.files.outputs import is_stream
from decidedly.tables.formats.registry import input_format
from decidedly.tables.layout import Layout
from decidedly.tables.table import TEXT, Table, TableFile


def read_table(
    file: TableFile, known_columns: Sequence[str] = (), layout: Layout | None = None
) -> Table:
    """Check a whole table and return it, or raise an error that names what is in doubt.

    `known_columns` are names that the header is expected to hold, by default `text`. They tell it
    from a title above it, and its sheet from the others.
    """
    layout = (layout or Layout()).checked()
    table_format = input_format(file, layout)
    for setting, value in vars(layout).items():
        if value is not None and setting not in table_format.settings:
            raise InputError(
                f"{file.name} is read as {table_format.name}, so ",
                Setting(setting),
                " does not apply to it.",
            )
    table = table_format.module().read(file, known_columns or [TEXT], layout)
    path = file.content if isinstance(file.content, Path) else None
    return replace(table, format=table_format.name, file=table.file or file, path=path)


@contextmanager
def open_table(
    path: Path, known_columns: Sequence[str] = (), layout: Layout | None = None
) -> Iterator[Table]:
    """Read the table at a path, as `read_table` does. The path `-` stands for standard input."""
    is_stdin = str(path) == "-"
    name = "stdin" if is_stdin else str(path)
    with ExitStack() as stack:
        if is_stdin or is_stream(path):  # a table is gone through more than once
            source = sys.stdin.buffer
            if not is_stdin:
                source = stack.enter_context(TableFile(name, path).open())
            path = Path(stack.enter_context(TemporaryDirectory()), "table")
            with path.open("wb") as copy:
                shutil.copyfileobj(source, copy)
        yield read_table(TableFile(name, path), known_columns, layout)
