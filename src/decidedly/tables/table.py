"""A user's table: CSV, TSV or JSON Lines. It is checked whole, but never held in memory."""

import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from decidedly.checks import nearest, quoted
from decidedly.errors import InputError, Setting
from decidedly.files.documents import json_entries, parse_json
from decidedly.files.outputs import is_stream
from decidedly.tables import delimited
from decidedly.tables.delimited import Dialect

TEXT = "text"
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")

_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".parquet")
_ZIP_MARK = "PK\x03\x04"
_NOT_UTF_8 = re.compile("[\udc80-\udcff]")
_LISTED_COLUMNS = 12


class Row(NamedTuple):
    place: str  # for messages, such as "row 12"
    values: Mapping[str, Any]
    cells: Sequence[str] = ()  # of a delimited table, whose columns may share a name


@dataclass(frozen=True)
class Table:
    name: str
    columns: Sequence[str]
    size: int
    rows: Callable[[], Iterator[Row]]  # without those that are wholly empty
    dialect: Dialect | None = None  # None for JSON
    path: Path | None = None  # the file that the rows are read from, which for stdin is a copy

    @classmethod
    def of(cls, name: str, rows: Callable[[], Iterator[Row]]) -> "Table":
        """A table whose columns are whatever keys its rows have."""
        columns: dict[str, None] = {}
        size = 0
        for row in rows():
            columns |= dict.fromkeys(row.values)
            size += 1
        return cls(name, list(columns), size, rows)

    def column(self, wanted: str, *, exact_wins: bool = True) -> str | None:
        """The column of that name, in any letter case."""
        alike = [it for it in self.columns if delimited.plain(it) == delimited.plain(wanted)]
        if exact_wins and alike.count(wanted) == 1:
            return wanted
        if len(alike) > 1:
            raise InputError(
                f"{self.name}: the column {quoted(wanted)} is ambiguous, as the header has "
                f"{' and '.join(map(quoted, alike[:2]))}. Rename one."
            )
        return next(iter(alike), None)

    def require(self, wanted: str, *remedy: str | Setting) -> str:
        if (found := self.column(wanted)) is not None:
            return found
        meant = nearest(wanted, self.columns)
        listed = ", ".join(map(quoted, self.columns[:_LISTED_COLUMNS]))
        more = " and more" if len(self.columns) > _LISTED_COLUMNS else ""
        hint = f"did you mean {quoted(meant)}?" if meant else f"it has {listed}{more}."
        problem = f"{self.name} has no column {quoted(wanted)}; {hint}"
        raise InputError(problem, " ", *remedy) if remedy else InputError(problem)

    @contextmanager
    def blaming(self, row: Row) -> Iterator[None]:
        """Adds the row's place to a fault that is found in it."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.name}, {row.place}: ", error) from error


@contextmanager
def open_table(path: Path, known_columns: Sequence[str] = (), name: str = "") -> Iterator[Table]:
    """`-` is stdin. A known column, by default `text`, tells the header from a title above it."""
    name, suffix = name or ("stdin" if str(path) == "-" else str(path)), path.suffix.lower()
    with ExitStack() as stack:
        if str(path) == "-" or is_stream(path):  # it is read more than once
            copy = Path(stack.enter_context(TemporaryDirectory()), "table")
            with copy.open("wb") as file:
                source = (
                    sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
                )
                shutil.copyfileobj(source, file)
            path = copy
        yield replace(_read(path, name, suffix, known_columns or [TEXT]), path=path)


def _read(path: Path, name: str, suffix: str, known_columns: Sequence[str]) -> Table:
    lines = partial(_lines, path, name, suffix)
    opening = "".join(islice(filter(str.strip, lines()), 2)).lstrip()
    if not opening:
        raise InputError(f"{name} is empty.")
    if re.match(r"\[\s*\{", opening):
        entries = json_entries("".join(lines()), name)
        return Table.of(name, lambda: _json_rows(entries.items(), name))
    if suffix in JSON_SUFFIXES or re.match(r'\{\s*["}]', opening):
        return Table.of(name, lambda: _json_rows(_json_lines(lines(), name), name))

    with path.open("rb") as file:
        marked = file.read(3) == "\ufeff".encode()
    dialect, columns, size = delimited.survey(lines, name, known_columns, marked=marked)

    def rows() -> Iterator[Row]:
        for number, cells in delimited.body(lines(), name, dialect, len(columns)):
            yield Row(f"row {number}", dict(zip(columns, cells, strict=True)), cells)

    return Table(name, columns, size, rows, dialect)


def _lines(path: Path, name: str, suffix: str) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            for number, line in enumerate(iter(partial(file.readline, delimited.MAX_CHARS), ""), 1):
                if number == 1 and (suffix in _WORKBOOK_SUFFIXES or line.startswith(_ZIP_MARK)):
                    kind = suffix if suffix in _WORKBOOK_SUFFIXES else "zipped or .xlsx"
                    raise InputError(f"{name}: {kind} files cannot be read; save it as CSV UTF-8.")
                if _NOT_UTF_8.search(line):
                    raise InputError(f"{name}, line {number}: not UTF-8 text; save it as UTF-8.")
                if "\0" in line:
                    raise InputError(
                        f"{name}, line {number}: a NUL byte. Remove it or, if the file is UTF-16, "
                        "save it as UTF-8."
                    )
                if len(line) == delimited.MAX_CHARS:
                    raise InputError(f"{name}, line {number}: over {len(line):,} characters.")
                yield line
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error


def _json_lines(lines: Iterable[str], name: str) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield f"line {number}", parse_json(line.rstrip(), name, number)


def _json_rows(entries: Iterable[tuple[str, Any]], name: str) -> Iterator[Row]:
    for place, entry in entries:
        if not isinstance(entry, dict):
            raise InputError(f'{name}, {place}: expected an object, such as {{"text": "..."}}.')
        if any(value not in (None, "") for value in entry.values()):
            yield Row(place, entry)
