"""A table's rows with columns added, as the text of a CSV, TSV or JSON Lines file."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.tables.delimited import NO_SEPARATOR, Dialect
from decidedly.tables.table import JSON_SUFFIXES, Row, Table

ERROR = "decidedly_error"

_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. A negative number is none."""
    return f"'{text}" if _FORMULA.match(text) else text


def check_free(table: Table, added: Iterable[str]) -> None:
    for column in set(added).intersection(table.columns):
        raise InputError(
            f"{table.name} already has a column {quoted(column)}; rename it, or the question."
        )


def joined(row: Row, cells: Mapping[str, Any]) -> dict[str, Any]:
    """A row with our cells. An error from an earlier command stays beside a new one."""
    errors = [str(it) for it in (row.values.get(ERROR), cells.get(ERROR)) if it]
    return {**row.values, **cells, ERROR: " ".join(dict.fromkeys(errors)) or None}


class TableOutput:
    """The format follows the output's suffix, and otherwise the input."""

    def __init__(
        self, table: Table, added: Sequence[str], output: Path | None, *, errors: bool = True
    ) -> None:
        check_free(table, added)
        self._table = table
        self._added = [*added, *([ERROR] if errors and ERROR not in table.columns else [])]
        self._errors = [ERROR] if errors else []
        self._dialect = _dialect_for(table, output)
        repeated = [name for name, n in Counter(table.columns).items() if n > 1 and name]
        if repeated and self._dialect is None:
            raise InputError(
                f"{table.name} has two columns named {quoted(repeated[0])}, which JSON cannot hold."
            )

    def header(self) -> str:
        if self._dialect is None:
            return ""
        own = self._table.columns if self._table.dialect else map(inert, self._table.columns)
        return "\ufeff" * self._dialect.marked + self._line([*own, *map(inert, self._added)])

    def row(self, row: Row, cells: Mapping[str, Any]) -> str:
        values = joined(row, dict.fromkeys(self._added) | dict(cells))
        if self._dialect is None:
            values = {it: values[it] for it in (*row.values, *self._added, *self._errors)}
            return json.dumps(values, ensure_ascii=False) + "\n"
        columns = self._table.columns
        own = list(row.cells) or [_cell(values.get(column)) for column in columns]
        if ERROR in columns and cells.get(ERROR):
            own[columns.index(ERROR)] = _cell(values[ERROR])
        return self._line([*own, *(_cell(values[column]) for column in self._added)])

    def _line(self, cells: Iterable[str]) -> str:
        assert self._dialect is not None
        line = io.StringIO()
        # The writer quotes only the line breaks that it ends lines with, so it is given both.
        csv.writer(line, delimiter=self._dialect.separator, lineterminator="\r\n").writerow(cells)
        return line.getvalue().removesuffix("\r\n") + self._dialect.line_end


def _dialect_for(table: Table, output: Path | None) -> Dialect | None:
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


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return inert(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)
