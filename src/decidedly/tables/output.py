"""Writes a table's rows, with columns added, in the format that the output's name asks for."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.tables.formats.interface import OutputPlan
from decidedly.tables.formats.registry import output_format
from decidedly.tables.table import Row, Table

ERROR = "decidedly_error"

WriteRow: TypeAlias = Callable[[Row, Mapping[str, Any]], None]


def check_free(table: Table, added: Iterable[str]) -> None:
    """Refuse a table that already has one of the columns that are to be added."""
    for column in set(added).intersection(table.columns):
        raise InputError(
            f"{table.name} already has a column {quoted(column)}; rename it, or the question."
        )


def row_errors(row: Row, cells: Mapping[str, Any]) -> str | None:
    """Return a row's error cell. An error from an earlier command stays beside a new one."""
    given = (row.values.get(ERROR), cells.get(ERROR))
    errors = [error for error in given if isinstance(error, str) and error]
    return " ".join(dict.fromkeys(errors)) or None


class TableOutput:
    """A table with `added` columns, in the output suffix's format or the nearest to the input's.

    Making one refuses a table that the format cannot hold. With `errors`, there is a column for
    each row's error too. With `replacing`, an added column may be one of the table's own, whose
    cells are then replaced. Leave `in_place` on only if the table has its file's columns, and its
    rows will be written in their order: a workbook is then copied whole and added to.
    """

    def __init__(
        self,
        table: Table,
        added: Sequence[str],
        output: Path | None,
        *,
        errors: bool = True,
        replacing: bool = False,
        in_place: bool = True,
    ) -> None:
        if not replacing:
            check_free(table, added)
        self._errors = errors
        suffix = output.suffix.lower() if output else ""
        self._plan = OutputPlan(table, [*added, ERROR] if errors else added, suffix, in_place)
        self._writer_class = output_format(table, suffix).module().TableWriter
        self._writer_class.check(self._plan)

    @contextmanager
    def writer(self, file: BinaryIO) -> Iterator[WriteRow]:
        """Yield a function that writes a row with its cells. The file is whole after the block.

        A text format writes each row at once, and the others write nothing until the end.
        """
        writer = self._writer_class(file, self._plan)

        def write_row(row: Row, cells: Mapping[str, Any]) -> None:
            new_cells = {name: cells.get(name) for name in self._plan.written}
            if self._errors:
                new_cells[ERROR] = row_errors(row, cells)
            writer.add(row, new_cells)

        yield write_row
        writer.finish()

    def content(self, rows: Iterable[tuple[Row, Mapping[str, Any]]]) -> bytes:
        """Return the whole file for these rows, each with its cells."""
        file = BytesIO()
        with self.writer(file) as write_row:
            for row, cells in rows:
                write_row(row, cells)
        return file.getvalue()
