"""A user's table, whatever its format: its columns, its rows, and how it was read."""

import io
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias

from decidedly.checks import nearest, quoted
from decidedly.errors import InputError, Setting
from decidedly.tables.layout import Dialect, Layout

TEXT = "text"

# The parts of a message, as an error holds them.
Note: TypeAlias = tuple[str | Setting, ...]

_LISTED_COLUMNS = 12
_ROWS_SEARCHED_FOR_HEADER = 20


def name_key(name: str) -> str:
    """Return what two ways of typing one name have in common."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


class Row(NamedTuple):
    """One row. `values` holds its cells by column, and `place` names it in messages, as "row 12".

    `cells` holds them in order too where the table is a grid, whose columns may share a name.
    `number` is the row's position in that grid, from 1. `answered` names any questions that need
    not be asked about it, since a classifier has answered them.
    """

    place: str
    values: Mapping[str, Any]
    cells: Sequence[Any] = ()
    number: int = 0
    answered: frozenset[str] = frozenset()


@dataclass(frozen=True)
class TableFile:
    """A table's bytes, on disk or in memory, under the name that the user knows them by."""

    name: str
    content: Path | bytes = field(repr=False)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Yield the bytes from their start, as a file."""
        if isinstance(self.content, bytes):
            yield io.BytesIO(self.content)
            return
        try:
            file = self.content.open("rb")
        except OSError as error:
            raise InputError(f"Cannot read {self.name}: {error.strerror}.") from error
        with file:
            yield file

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()


@dataclass(frozen=True)
class Table:
    """A table that has been checked whole. Each call of `rows` goes through it again."""

    name: str
    columns: Sequence[str]
    size: int
    rows: Callable[[], Iterator[Row]]
    # Only a CSV or TSV table has a dialect.
    dialect: Dialect | None = None
    # The name of the format, and the file. A table that was made in memory has neither.
    format: str | None = None
    file: TableFile | None = None
    # Where the file is on disk, if it is. For a pipe, that is a temporary copy.
    path: Path | None = None
    # The settings with which the file was read, whether they were given or found.
    layout: Layout = field(default_factory=Layout)
    # The names of a workbook's sheets.
    sheets: Sequence[str] = ()
    # What the user should be told about how the file was read.
    notes: Sequence[Note] = ()

    @classmethod
    def of(cls, name: str, rows: Callable[[], Iterator[Row]]) -> "Table":
        """Return a table whose columns are whatever keys its rows have."""
        columns: dict[str, None] = {}
        size = 0
        for row in rows():
            columns |= dict.fromkeys(row.values)
            size += 1
        return cls(name, list(columns), size, rows)

    @property
    def has_header(self) -> bool:
        """Whether a header row names the columns. In JSON, each row names its own."""
        return self.dialect is not None or self.layout.header_row is not None

    def column(self, wanted: str, *, exact_wins: bool = True) -> str | None:
        """Return the column of that name, in any letter case, or None if there is none."""
        alike = [name for name in self.columns if name_key(name) == name_key(wanted)]
        if exact_wins and alike.count(wanted) == 1:
            return wanted
        if len(alike) > 1:
            raise InputError(
                f"{self.name}: the column {quoted(wanted)} is ambiguous, as the header has "
                f"{' and '.join(map(quoted, alike[:2]))}. Rename one."
            )
        return alike[0] if alike else None

    def require(self, wanted: str, *remedy: str | Setting) -> str:
        """Return the column of that name, or raise an error that ends with `remedy`."""
        found = self.column(wanted)
        if found is not None:
            return found
        meant = nearest(wanted, self.columns)
        listed = ", ".join(map(quoted, self.columns[:_LISTED_COLUMNS]))
        more = " and more" if len(self.columns) > _LISTED_COLUMNS else ""
        hint = f"did you mean {quoted(meant)}?" if meant else f"it has {listed}{more}."
        parts: list[str | Setting] = [f"{self.name} has no column {quoted(wanted)}; {hint}"]
        if remedy:
            parts += [" ", *remedy]
        raise InputError(*parts, *self._header_hint(wanted))

    @contextmanager
    def blaming(self, row: Row) -> Iterator[None]:
        """Add the row's place to any error about it that is raised in the block."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.name}, {row.place}: ", error) from error

    def _header_hint(self, wanted: str) -> Note:
        """Return a sentence on where else the header may be, if there is a reason to wonder."""
        if not self.has_header:
            return ()
        for row in islice(self.rows(), _ROWS_SEARCHED_FOR_HEADER):
            if name_key(wanted) in (name_key(str(cell)) for cell in row.cells):
                setting = Setting("header_row", str(row.number))
                return (f" If {row.place} is the header, give ", setting, ".")
        if self.layout.header_row in (None, 1):
            return ()
        taken = f" If row {self.layout.header_row} is not the header, give "
        return (taken, Setting("header_row"), ".")
