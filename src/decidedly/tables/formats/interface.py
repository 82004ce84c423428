"""What a format's module provides."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, BinaryIO, Protocol

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.tables.layout import Layout
from decidedly.tables.table import Row, Table, TableFile


@dataclass(frozen=True)
class OutputPlan:
    """What is to be written: rows of `table`, with new cells in the `written` columns.

    `suffix` is the output's. With `in_place`, the table's columns are those of its file, and rows
    come in the file's order, so that a format may copy the file and add to it.
    """

    table: Table
    written: Sequence[str]
    suffix: str
    in_place: bool

    @cached_property
    def added(self) -> list[str]:
        """The written columns that the table lacks. They go after its own."""
        return [name for name in self.written if name not in self.table.columns]

    @cached_property
    def columns(self) -> list[str]:
        return [*self.table.columns, *self.added]

    def cells_in_order(self, row: Row, new_cells: Mapping[str, Any]) -> list[Any]:
        """Return a row's value for each column. A new cell takes the place of one of its own."""
        own = row.cells or [row.values.get(name) for name in self.table.columns]
        cells = zip(self.columns, [*own, *[None] * len(self.added)], strict=True)
        return [new_cells.get(name, cell) for name, cell in cells]

    def check_names_differ(self, format_name: str) -> None:
        """Refuse two columns of one name. Nameless ones that are empty are only padding."""
        for name, count in Counter(self.table.columns).items():
            if count > 1 and (name or self._has_nameless_values()):
                raise InputError(
                    f"{self.table.name} has two columns named {quoted(name)}, which "
                    f"{format_name} cannot hold. Rename one."
                )

    def _has_nameless_values(self) -> bool:
        """Return whether a value would be lost if only the last nameless column were kept."""
        nameless = [index for index, name in enumerate(self.table.columns) if not name]
        return any(
            row.cells[index] not in (None, "")
            for row in self.table.rows()
            for index in nameless[:-1]
        )


class RowWriter(Protocol):
    """Writes one table to a binary file."""

    def __init__(self, file: BinaryIO, plan: OutputPlan) -> None: ...

    @staticmethod
    def check(plan: OutputPlan) -> None:
        """Refuse a table that the format cannot hold. This is called before any work is done."""

    def add(self, row: Row, new_cells: Mapping[str, Any]) -> None:
        """Take the next row, with the cells that are added to it or changed in it."""

    def finish(self) -> None:
        """Complete the file."""


class FormatModule(Protocol):
    """A module that reads and writes one format."""

    TableWriter: type[RowWriter]

    def read(self, file: TableFile, known_columns: Sequence[str], layout: Layout) -> Table:
        """Check every row of the file, and return its table."""
