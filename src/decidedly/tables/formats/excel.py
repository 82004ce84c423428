"""Reads a sheet of an Excel workbook with openpyxl, and writes one. A workbook is held whole."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any, BinaryIO

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles.numbers import is_datetime
from openpyxl.utils.escape import unescape

from decidedly.checks import quoted
from decidedly.errors import InputError, Setting
from decidedly.tables.formats.cell_text import cell_text
from decidedly.tables.formats.excel_cells import MAX_CELL_CHARS, excel_value
from decidedly.tables.formats.excel_editing import SheetEdit, write_edited_copy
from decidedly.tables.formats.header import (
    SAMPLE_ROWS,
    GridRow,
    choose_header,
    header_notes,
    likeliest_header,
)
from decidedly.tables.formats.interface import OutputPlan
from decidedly.tables.layout import Layout
from decidedly.tables.table import Note, Row, Table, TableFile, name_key

# These two are Excel's own limits.
_MAX_ROWS = 1_048_576
_MAX_COLUMNS = 16_384
_MAX_UNPACKED_BYTES = 2**30
_ZERO_PADDED = re.compile("0{2,}")


def read(file: TableFile, known_columns: Sequence[str], layout: Layout) -> Table:
    """Return the table on a workbook's sheet. A formula's cell has the value that Excel saved."""
    # The output is a copy of these very bytes, even if the user saves the workbook meanwhile.
    with file.open() as opened:
        content = opened.read()
    with _opened_workbook(content, file.name) as workbook:
        names = [sheet.title for sheet in workbook.worksheets]
        sheet, notes = _choose_sheet(workbook, known_columns, layout, file.name)
        grid = list(_grid_rows(sheet, layout))
    sample = grid[:SAMPLE_ROWS]
    header = choose_header(sample, known_columns, layout.header_row, file.name)
    notes += header_notes(header, sample, known_columns, file.name)
    body = [row for row in grid if row.number > header.number]
    width = max(row.width for row in [header, *body])
    columns = [cell_text(cell) for cell in _padded(header, width)]

    def rows() -> Iterator[Row]:
        for row in body:
            cells = _padded(row, width)
            values = dict(zip(columns, cells, strict=True))
            yield Row(f"row {row.number}", values, cells, row.number)

    return Table(
        file.name,
        columns,
        len(body),
        rows,
        file=replace(file, content=content),
        layout=Layout(sheet=sheet.title, header_row=header.number),
        sheets=names,
        notes=notes,
    )


def sheet_names(file: TableFile) -> list[str]:
    """Return the names of a workbook's sheets, without reading any."""
    with file.open() as opened, _opened_workbook(opened.read(), file.name) as workbook:
        return [sheet.title for sheet in workbook.worksheets]


@contextmanager
def _opened_workbook(content: bytes, name: str) -> Iterator[Any]:
    """Yield a workbook whose sheets are parsed as they are read, and explain any failure."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise InputError(f"{name} unpacks to over 1 GiB; save the sheet as CSV UTF-8.")
        # Its warnings are about features that it would not save, and it saves nothing here.
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            with closing(workbook):
                yield workbook
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise InputError(
            f"{name} cannot be read as an .xlsx workbook. If it has a password or is of another "
            "kind, save it anew as .xlsx or CSV UTF-8."
        ) from error


def _choose_sheet(
    workbook: Any, known_columns: Sequence[str], layout: Layout, name: str
) -> tuple[Any, list[Note]]:
    """Return the sheet that was named, or else the only one that can be meant, with any note."""
    if layout.sheet is not None:
        return _named_sheet(workbook.worksheets, layout.sheet, name), []
    visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    samples = {sheet: list(islice(_grid_rows(sheet, layout), SAMPLE_ROWS)) for sheet in visible}
    filled = [sheet for sheet in visible if samples[sheet]]
    if len(filled) <= 1:
        return (filled or workbook.worksheets)[0], []
    named = [
        sheet
        for sheet in filled
        if likeliest_header(samples[sheet], known_columns).names_any(known_columns)
    ]
    if len(named) == 1:
        taken = f"The table is taken from the sheet {quoted(named[0].title)}; "
        return named[0], [(taken, Setting("sheet"), " names another.")]
    raise InputError(
        f"{name} has the sheets {_titles(named or filled)}. Choose one with ", Setting("sheet"), "."
    )


def _named_sheet(sheets: Sequence[Any], wanted: str, name: str) -> Any:
    """Return the sheet of that name, in any letter case, or else the one of that number from 1."""
    by_key = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
    by_key |= {name_key(sheet.title): sheet for sheet in sheets}
    by_key |= {sheet.title: sheet for sheet in sheets}
    for key in (wanted, name_key(wanted)):
        if key in by_key:
            return by_key[key]
    raise InputError(f"{name} has no sheet {quoted(wanted)}; it has {_titles(sheets)}.")


def _titles(sheets: Sequence[Any]) -> str:
    return ", ".join(quoted(sheet.title) for sheet in sheets)


def _grid_rows(sheet: Any, layout: Layout) -> Iterator[GridRow]:
    """Yield each row that is not blank, from the header on if the layout says where that is."""
    sheet.reset_dimensions()  # some programs state too small a size, which would cut rows off
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = GridRow(number, [_value_of(cell) for cell in cells])
        if number >= (layout.header_row or 1) and row.width:
            yield GridRow(number, row.cells[: row.width])


def _value_of(cell: Any) -> Any:
    """Return a cell's value, as its format shows it where that changes the meaning."""
    value = cell.value
    if isinstance(value, str):
        return unescape(value)
    if type(value) is int and value >= 0 and _ZERO_PADDED.fullmatch(cell.number_format):
        return str(value).zfill(len(cell.number_format))
    is_midnight = isinstance(value, datetime.datetime) and value.time() == datetime.time()
    if is_midnight and is_datetime(cell.number_format.lower()) == "date":
        return value.date()
    return value


def _padded(row: GridRow, width: int) -> list[Any]:
    return row.cells + [None] * (width - len(row.cells))


class TableWriter:
    """Adds the new cells to a copy of the input workbook, or else writes a new workbook."""

    def __init__(self, file: BinaryIO, plan: OutputPlan) -> None:
        self._file, self._plan = file, plan
        self._edit = SheetEdit(plan) if _edits_input(plan) else None
        self._new_rows: list[list[Any]] = [plan.columns]

    @staticmethod
    def check(plan: OutputPlan) -> None:
        """Refuse a table that is too large for a sheet, or has a text too long for a cell."""
        table = plan.table
        if table.size >= _MAX_ROWS or len(plan.columns) > _MAX_COLUMNS:
            raise InputError(f"{table.name} is too large for a sheet; write .csv or .parquet.")
        if table.sheets:
            return
        for row in table.rows():
            if any(len(cell_text(cell)) > MAX_CELL_CHARS for cell in plan.cells_in_order(row, {})):
                raise InputError(
                    f"{table.name}, {row.place}: a cell has more than the {MAX_CELL_CHARS:,} "
                    "characters that Excel holds; write .csv or .parquet."
                )

    def add(self, row: Row, new_cells: Mapping[str, Any]) -> None:
        if self._edit:
            self._edit.cells_by_row[row.number] = new_cells
        else:
            self._new_rows.append(self._plan.cells_in_order(row, new_cells))

    def finish(self) -> None:
        if self._edit:
            write_edited_copy(self._edit, self._file)
            return
        workbook = openpyxl.Workbook(write_only=True)
        sheet = workbook.create_sheet(self._plan.table.layout.sheet or "Sheet1")
        for cells in self._new_rows:
            sheet.append([_new_cell(sheet, excel_value(cell)) for cell in cells])
        workbook.save(self._file)


def _edits_input(plan: OutputPlan) -> bool:
    return plan.in_place and plan.table.format == "Excel"


def _new_cell(sheet: Any, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, value)
    cell.data_type = "s"  # or openpyxl would make a formula of a text that starts with =
    return cell
