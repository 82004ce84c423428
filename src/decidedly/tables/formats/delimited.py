"""Reads and writes CSV and TSV. A file is checked whole, but never held in memory."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, BinaryIO

from decidedly.errors import InputError, Setting
from decidedly.files.outputs import encoded
from decidedly.tables.formats.cell_text import cell_text
from decidedly.tables.formats.csv_layout import choose_split
from decidedly.tables.formats.csv_records import BadQuoteError, check_no_rows_swallowed, split_rows
from decidedly.tables.formats.header import GridRow, header_notes
from decidedly.tables.formats.interface import OutputPlan
from decidedly.tables.formats.text_lines import BYTE_ORDER_MARK, read_lines
from decidedly.tables.layout import NO_SEPARATOR, TAB, Dialect, Layout
from decidedly.tables.table import Row, Table, TableFile

_FORMULA = re.compile(r"(?!-\d+([.,]\d+)?\Z)\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
# This is a number such as 12,50 or 1.234,5 €, but not 1,000, which may be a thousand.
_DECIMAL_COMMA = re.compile(r"[-+€ ]*(?![1-9]\d{0,2},\d{3}\b)\d[\d.\s]*,\d+\s?[%€]?")


@dataclass
class _Survey:
    """What one pass over all of a table's rows has found."""

    rows: int = 0
    rows_of_several_lines: int = 0
    short_rows: int = 0
    has_decimal_comma: bool = False


def read(file: TableFile, known_columns: Sequence[str], layout: Layout) -> Table:
    """Check every row of a CSV or TSV file, and return its table."""
    split = choose_split(file, known_columns, layout)
    columns = split.header.cells
    notes = header_notes(split.header, split.sample, known_columns, file.name)
    found = replace(layout, separator=split.separator, header_row=split.header.number)
    found, survey = _survey_with_either_quoting(file, found, len(columns))
    if len(columns) == 1 and survey.rows_of_several_lines and layout.quoting is None:
        # With no other column to go by, a stray quote cannot be told from a meant one.
        spanning = f"In {file.name}, quotes join several lines into one cell; with "
        notes.append((spanning, Setting("quoting", "none"), " each line is a row."))

    def rows() -> Iterator[Row]:
        for number, cells in _body(file, found, len(columns)):
            padded = cells[: len(columns)] + [""] * (len(columns) - len(cells))
            yield Row(f"row {number}", dict(zip(columns, padded, strict=True)), padded, number)

    dialect = _dialect_of(file, found, survey)
    return Table(file.name, columns, survey.rows, rows, dialect, layout=found, notes=notes)


def _survey_with_either_quoting(
    file: TableFile, layout: Layout, width: int
) -> tuple[Layout, _Survey]:
    """Survey the rows, and return the layout with its quoting settled."""
    try:
        return replace(layout, quoting=layout.quoting or "csv"), _survey(file, layout, width)
    except BadQuoteError:
        # Google Sheets quotes nothing in TSV, and nor does a plain list.
        if layout.quoting is None and layout.separator in (TAB, NO_SEPARATOR):
            unquoted = replace(layout, quoting="none")
            with suppress(InputError):
                survey = _survey(file, unquoted, width)
                if not survey.short_rows:
                    return unquoted, survey
        raise


def _survey(file: TableFile, layout: Layout, width: int) -> _Survey:
    assert layout.separator is not None
    survey = _Survey()
    for row in _body(file, layout, width):
        survey.rows += 1
        survey.short_rows += len(row.cells) < width
        if any("\n" in cell or "\r" in cell for cell in row.cells):
            survey.rows_of_several_lines += 1
            if layout.quoting is None and width > 1:
                check_no_rows_swallowed(row, layout.separator, file.name)
        if layout.separator == ";" and not survey.has_decimal_comma:
            survey.has_decimal_comma = any(map(_DECIMAL_COMMA.fullmatch, row.cells))
    return survey


def _body(file: TableFile, layout: Layout, width: int) -> Iterator[GridRow]:
    """Yield the rows under the header, and refuse one that is wider than it."""
    for row in split_rows(read_lines(file, layout.encoding), file.name, layout, strict=True):
        if row.number == layout.header_row:
            continue
        if len(row.cells) > width and row.width > width:
            raise InputError(
                f"{file.name}, row {row.number}: {len(row.cells)} cells under a header of {width}. "
                f"Put quotes around a cell that holds {layout.separator!r}, or check ",
                Setting("separator"),
                " and ",
                Setting("header_row"),
                ".",
            )
        yield row


def _dialect_of(file: TableFile, layout: Layout, survey: _Survey) -> Dialect:
    assert layout.separator is not None
    with closing(read_lines(file, layout.encoding)) as lines:
        line_end = "\r\n" if next(lines).endswith("\r\n") else "\n"
    with file.open() as opened:
        is_marked = opened.read(3) == codecs.BOM_UTF8
    # The output is always UTF-8, so a file from an older Excel needs the mark too.
    is_recoded = codecs.lookup(layout.encoding or "utf-8").name != "utf-8"
    return Dialect(layout.separator, line_end, is_marked or is_recoded, survey.has_decimal_comma)


class TableWriter:
    """Writes each row as it comes. Cells that came from CSV go back exactly as they were."""

    def __init__(self, file: BinaryIO, plan: OutputPlan) -> None:
        self._file, self._plan = file, plan
        self._dialect = _output_dialect(plan)
        self._is_from_csv = plan.table.dialect is not None
        if self._dialect.byte_order_mark:
            file.write(BYTE_ORDER_MARK.encode())
        own = plan.table.columns if self._is_from_csv else map(inert, plan.table.columns)
        self._write_line([*own, *map(inert, plan.added)])

    @staticmethod
    def check(plan: OutputPlan) -> None:
        """Do nothing, since CSV can hold any table."""

    def add(self, row: Row, new_cells: Mapping[str, Any]) -> None:
        cells = zip(self._plan.columns, self._plan.cells_in_order(row, new_cells), strict=True)
        self._write_line(
            cell if self._is_from_csv and cell and name not in new_cells else self._text(cell)
            for name, cell in cells
        )

    def finish(self) -> None:
        pass

    def _text(self, cell: Any) -> str:
        text = cell_text(cell)
        if not isinstance(cell, int | float | Decimal):
            return inert(text)
        return text.replace(".", ",") if self._dialect.decimal_comma else text

    def _write_line(self, cells: Iterable[str]) -> None:
        line = io.StringIO()
        # The writer quotes only the line breaks that it ends lines with, so it is given both.
        csv.writer(line, delimiter=self._dialect.separator, lineterminator="\r\n").writerow(cells)
        self._file.write(encoded(line.getvalue().removesuffix("\r\n") + self._dialect.line_end))


def inert(text: str) -> str:
    """Return a text with a quote before it if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def _output_dialect(plan: OutputPlan) -> Dialect:
    # Whoever gave a workbook will open the output in Excel.
    dialect = plan.table.dialect or Dialect(byte_order_mark=bool(plan.table.sheets and plan.suffix))
    if plan.suffix == ".tsv":
        return replace(dialect, separator=TAB)
    is_tsv_to_csv = plan.suffix == ".csv" and plan.table.name.lower().endswith(".tsv")
    if dialect.separator == NO_SEPARATOR or is_tsv_to_csv:
        return replace(dialect, separator=",")
    return dialect
