"""Writes a copy of a workbook with cells added to one sheet.

To load and save a workbook with openpyxl loses its shapes and the results of its formulas, among
other things. So the one sheet's XML is edited here, and every other part is copied as it is.
"""

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from lxml import etree
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter, range_boundaries
from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS, XML_NS

from decidedly.tables.formats.cell_text import cell_text
from decidedly.tables.formats.excel_cells import excel_value
from decidedly.tables.formats.interface import OutputPlan


@dataclass(frozen=True)
class SheetEdit:
    """The new cells of each row of a table, by the row's number and then by column."""

    plan: OutputPlan
    cells_by_row: dict[int, Mapping[str, Any]] = field(default_factory=dict)


def write_edited_copy(edit: SheetEdit, output: BinaryIO) -> None:
    """Write the workbook that the table was read from, with the new cells in its sheet."""
    table = edit.plan.table
    assert table.file is not None
    assert table.layout.sheet is not None
    with table.file.open() as opened:
        reader = ExcelReader(opened, read_only=True)
        reader.read_manifest()
        reader.read_workbook()
        sheets = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        archive, sheet_path = reader.archive, sheets[table.layout.sheet]
        edited = {sheet_path: _parse(archive, sheet_path)}
        _edit_sheet(edited[sheet_path], edit)
        for path in _excel_table_paths(archive, sheet_path):
            edited[path] = _parse(archive, path)
            _extend_excel_table(edited[path], edit.plan)
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as copy:
            for part in archive.infolist():
                if part.filename in edited:
                    content = etree.tostring(
                        edited[part.filename], encoding="UTF-8", standalone=True
                    )
                else:
                    content = archive.read(part)
                copy.writestr(part, content)


def _tag(name: str) -> str:
    return f"{{{SHEET_MAIN_NS}}}{name}"


def _parse(archive: zipfile.ZipFile, path: str) -> Any:
    return etree.fromstring(archive.read(path), etree.XMLParser(resolve_entities=False))


def _edit_sheet(sheet: Any, edit: SheetEdit) -> None:
    plan = edit.plan
    positions = {name: position for position, name in enumerate(plan.columns, 1)}
    header = {name: name for name in plan.added}
    number = 0
    for row in sheet.find(_tag("sheetData")):
        number = int(row.get("r", number + 1))
        is_header = number == plan.table.layout.header_row
        new_cells = header if is_header else edit.cells_by_row.get(number)
        if new_cells:
            values = {positions[name]: value for name, value in new_cells.items()}
            _set_cells(row, number, values, styled_like_last=is_header)
    # The size that the sheet states is only a hint, but some readers stop at it.
    for dimension in sheet.findall(_tag("dimension")):
        first_column, first_row, last_column, _ = range_boundaries(dimension.get("ref"))
        last_column = max(last_column or 1, len(plan.columns))
        dimension.set("ref", _range(first_column or 1, first_row or 1, last_column, number))
    for filter_range in sheet.findall(_tag("autoFilter")):
        _widen(filter_range, plan)


def _set_cells(row: Any, number: int, values: Mapping[int, Any], *, styled_like_last: bool) -> None:
    """Put values in a row by their columns' numbers, and keep the row's cells in order."""
    cells = {}
    column = 0
    for cell in row.findall(_tag("c")):
        column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
        cells[column] = cell
    own_columns = [column for column in cells if column < min(values)]
    for column, value in values.items():
        model = cells.get(column)
        if styled_like_last and own_columns:
            model = cells[max(own_columns)]
        cells[column] = _cell(f"{get_column_letter(column)}{number}", value, model)
    row.attrib.pop("spans", None)
    others = [child for child in row if child.tag != _tag("c")]
    row[:] = [*(cells[column] for column in sorted(cells)), *others]


def _cell(reference: str, value: Any, styled_like: Any) -> Any:
    cell = etree.Element(_tag("c"), r=reference)
    if styled_like is not None and styled_like.get("s"):
        cell.set("s", styled_like.get("s"))
    value = excel_value(value)
    if isinstance(value, bool):
        cell.set("t", "b")
        etree.SubElement(cell, _tag("v")).text = str(int(value))
    elif isinstance(value, int | float):
        etree.SubElement(cell, _tag("v")).text = repr(value)
    elif value is not None:
        cell.set("t", "inlineStr")
        text = etree.SubElement(etree.SubElement(cell, _tag("is")), _tag("t"))
        text.set(f"{{{XML_NS}}}space", "preserve")
        text.text = cell_text(value)
    return cell


def _excel_table_paths(archive: zipfile.ZipFile, sheet_path: str) -> list[str]:
    """Return the parts that describe the sheet's ranges made with "Format as Table"."""
    links_path = get_rels_path(sheet_path)  # type: ignore[no-untyped-call]
    if links_path not in archive.namelist():
        return []
    return [link.target for link in get_dependents(archive, links_path).find(f"{REL_NS}/table")]


def _extend_excel_table(excel_table: Any, plan: OutputPlan) -> None:
    if not _widen(excel_table, plan):
        return
    for filter_range in excel_table.findall(_tag("autoFilter")):
        _widen(filter_range, plan)
    columns = excel_table.find(_tag("tableColumns"))
    last_id = max(int(column.get("id")) for column in columns)
    for column_id, name in enumerate(plan.added, last_id + 1):
        etree.SubElement(columns, _tag("tableColumn"), id=str(column_id), name=excel_value(name))
    columns.set("count", str(len(columns)))


def _widen(element: Any, plan: OutputPlan) -> bool:
    """Stretch a range over the added columns if they adjoin it, and return whether they do.

    Excel sorts only what is in a filter's range, which would part each row from its answers.
    """
    first_column, first_row, last_column, last_row = range_boundaries(element.get("ref"))
    if first_row != plan.table.layout.header_row or last_column != len(plan.table.columns):
        return False
    element.set("ref", _range(first_column, first_row, len(plan.columns), last_row))
    return True


def _range(first_column: Any, first_row: Any, last_column: Any, last_row: Any) -> str:
    first, last = get_column_letter(first_column), get_column_letter(last_column)
    return f"{first}{first_row}:{last}{last_row}"
