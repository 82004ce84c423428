"""Writes a table's rows, with columns added, as CSV, TSV or JSON Lines."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.files.outputs import encoded
from decidedly.tables.delimited import NO_SEPARATOR, Dialect
from decidedly.tables.table import JSON_SUFFIXES, Row, Table

ERROR = "decidedly_error"

_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def inert(text: str) -> str:
    """Return text that no spreadsheet would run as a formula. A negative number is left as is."""
    return f"'{text}" if _FORMULA.match(text) else text


def check_free(table: Table, added: Iterable[str]) -> None:
    """Refuse a table that already has one of the columns that are to be added."""
    for column in set(added).intersection(table.columns):
        raise InputError(
            f"{table.name} already has a column {quoted(column)}; rename it, or the question."
        )


def joined(row: Row, cells: Mapping[str, Any]) -> dict[str, Any]:
    """Return a row with cells added. An error from an earlier command stays beside a new one."""
    errors = [str(error) for error in (row.values.get(ERROR), cells.get(ERROR)) if error]
    return {**row.values, **cells, ERROR: " ".join(dict.fromkeys(errors)) or None}


class TableOutput:
    """This lays out a table with `added` columns, in the output suffix's format or the input's."""

    def __init__(
        self, table: Table, added: Sequence[str], output: Path | None, *, errors: bool = True
    ) -> None:
        check_free(table, added)
        self._table = table
        self._added = list(added)
        if errors and ERROR not in table.columns:
            self._added.append(ERROR)
        self._errors = [ERROR] if errors else []
        self._dialect = _dialect_for(table, output)
        repeated = [name for name, count in Counter(table.columns).items() if count > 1 and name]
        if repeated and self._dialect is None:
            raise InputError(
                f"{table.name} has two columns named {quoted(repeated[0])}, which JSON cannot hold."
            )

    @contextmanager
    def writer(self, file: BinaryIO) -> Iterator[Callable[[Row, Mapping[str, Any]], object]]:
        """Yield a function that writes a row with its cells. The file is whole after the block."""
        file.write(encoded(self.header()))
        yield lambda row, cells: file.write(encoded(self.row(row, cells)))

    def header(self) -> str:
        """Return the text that comes before the first row."""
        if self._dialect is None:
            return ""
        own = self._table.columns if self._table.dialect else map(inert, self._table.columns)
        byte_order_mark = "\ufeff" if self._dialect.marked else ""
        return byte_order_mark + self._line([*own, *map(inert, self._added)])

    def row(self, row: Row, cells: Mapping[str, Any]) -> str:
        """Return the line of a row, with these cells in the added columns."""
        values = joined(row, dict.fromkeys(self._added) | dict(cells))
        if self._dialect is None:
            values = {key: values[key] for key in (*row.values, *self._added, *self._errors)}
            return json.dumps(values, ensure_ascii=False) + "\n"
        columns = self._table.columns
        own = list(row.cells) or [cell_text(values.get(column)) for column in columns]
        if ERROR in columns and cells.get(ERROR):
            own[columns.index(ERROR)] = cell_text(values[ERROR])
        return self._line([*own, *(cell_text(values[column]) for column in self._added)])

    def _line(self, cells: Iterable[str]) -> str:
        assert self._dialect is not None
        line = io.StringIO()
        # The writer quotes only the line breaks that it ends lines with, so it is given both.
        csv.writer(line, delimiter=self._dialect.separator, lineterminator="\r\n").writerow(cells)
        return line.getvalue().removesuffix("\r\n") + self._dialect.line_end


def _dialect_for(table: Table, output: Path | None) -> Dialect | None:
    """Return the dialect to write in, or None for JSON Lines."""
    given, suffix = table.dialect, output.suffix.lower() if output else ""
    if suffix in JSON_SUFFIXES or (given is None and suffix not in (".csv", ".tsv")):
        return None
    dialect = given or Dialect()
    if suffix == ".tsv":
        return replace(dialect, separator="\t")
    if dialect.separator == NO_SEPARATOR or (
        suffix == ".csv" and table.name.lower().endswith(".tsv")
    ):
        return replace(dialect, separator=",")
    return dialect


def cell_text(value: Any) -> str:
    """Return a value as the text of a cell."""
    if isinstance(value, str):
        return inert(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)
