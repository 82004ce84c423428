"""Workbooks come back with answers added, and with nothing else changed."""

import datetime
import zipfile
from pathlib import Path

import openpyxl
import pytest
from exams import saved
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table as ExcelTable
from tickets import ADDED, QUESTIONS, asking, reader, written

from decidedly.tables.output import TableOutput
from decidedly.tables.reading import read_table
from decidedly.tables.table import TableFile

SHEET_PART = "xl/worksheets/sheet2.xml"
DAY = datetime.datetime(2026, 5, 1)


def workbook_of(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return workbook


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edit_sheet_xml(path, edit):
    parts = parts_of(path)
    parts[SHEET_PART] = edit(parts[SHEET_PART])
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def values_of(path, title=None):
    workbook = openpyxl.load_workbook(path, data_only=True)
    return [list(row) for row in (workbook[title] if title else workbook.active).values]


@pytest.fixture
def book():
    """Save a workbook with a chart on one sheet, and a titled table with a formula on another."""
    tickets = [
        ["Tickets of May"],
        [],
        ["id", "text", "day", "zip", "twice"],
        ["007", "tech!", DAY, 123, "=D4*2"],
        [],
        ["08", "sales", DAY, 45, 90],
    ]
    workbook = workbook_of(Summary=[["month", "count"], ["May", 2]], Tickets=tickets)
    chart = BarChart()
    chart.add_data(Reference(workbook["Summary"], range_string="Summary!B1:B2"))
    workbook["Summary"].add_chart(chart, "D1")
    sheet = workbook["Tickets"]
    sheet["E3"].font = sheet["G4"].font = Font(bold=True)
    sheet["D4"].number_format = "00000"
    sheet["C4"].number_format = "dd/mm/yyyy"
    sheet.add_table(ExcelTable(displayName="Tickets", ref="A3:E6"))
    workbook.save("in.xlsx")
    # Excel saves a formula's result, and some programs state too small a size.
    edit_sheet_xml(
        "in.xlsx",
        lambda xml: (
            xml.replace(b"</f><v></v>", b"</f><v>246</v>")
            .replace(b"</f><v/>", b"</f><v>246</v>")
            .replace(b'<dimension ref="A1:G6"', b'<dimension ref="A1"')
        ),
    )
    return ["ask", "--input", "in.xlsx", "--questions", saved("q.json", QUESTIONS)]


def test_answers_are_added_to_a_copy_of_the_workbook(cli, serve, book):
    result = cli(*book, "--output", "out.xlsx", *serve(reader).flags)
    assert result.status == 0
    assert "the sheet 'Tickets'" in result.err
    assert "taken to be row 3" in result.err
    title, _, header, first, blank, second = values_of("out.xlsx", "Tickets")
    assert header == ["id", "text", "day", "zip", "twice", *ADDED, "decidedly_error"]
    assert first[:9] == ["007", "tech!", DAY, 123, 246, "tech", 0.8889, "yes", 0.9]
    assert (title[0], any(blank), second[5]) == ("Tickets of May", False, "sales")

    sheet = openpyxl.load_workbook("out.xlsx")["Tickets"]
    assert (sheet["E4"].value, sheet["F3"].font.bold) == ("=D4*2", True)
    excel_table = sheet.tables["Tickets"]
    assert (excel_table.ref, excel_table.autoFilter.ref) == ("A3:N6", "A3:N6")
    assert excel_table.column_names == header
    before, after = parts_of("in.xlsx"), parts_of("out.xlsx")
    assert [name for name in before if before[name] != after[name]] == [
        SHEET_PART,
        "xl/tables/table1.xml",
    ]


def test_as_csv_cells_are_written_as_excel_shows_them(cli, serve, book):
    cli(*book, "--output", "out.csv", *serve(reader).flags)
    assert list(written()[0].values())[:5] == ["007", "tech!", "2026-05-01", "00123", "246"]


def test_a_workbook_can_be_answered_again_and_keeps_its_earlier_errors(cli, serve):
    workbook = workbook_of(One=[["text", "n"], ["tech", 1, "a note"], [None, 2]])
    workbook["One"].auto_filter.ref = "A1:C3"
    workbook.save("in.xlsx")
    flags = serve(reader).flags
    cli("ask", "--input", "in.xlsx", "--yes-no", "first=So?", "--output", "a.xlsx", *flags)
    cli("ask", "--input", "a.xlsx", "--yes-no", "second=So?", "--output", "b.xlsx", *flags)
    header, good, blank = values_of("b.xlsx")
    assert (good[2], good[header.index("second_answer")]) == ("a note", "no")
    assert header.count("decidedly_error") == 1
    assert blank[header.index("decidedly_error")] == "The text is blank."
    sheet = openpyxl.load_workbook("b.xlsx").active
    assert sheet.auto_filter.ref == sheet.dimensions


def test_in_a_new_workbook_text_stays_text_and_other_values_keep_their_types(cli, serve):
    line = '{"text": "=tech\\u0007", "id": "007", "n": 2, "long": 1234567890123456789, "l": [1]}'
    cli(*asking(line, "in.jsonl"), "--output", "out.xlsx", *serve(reader).flags)
    assert values_of("out.xlsx")[1][:7] == [
        *("=tech_x0007_", "007", 2, "1234567890123456789", "[1]"),
        *("tech", 0.8889),
    ]
    server = serve(reader)
    cli("ask", "--input", "out.xlsx", "--yes-no", "again=So?", *server.flags)
    assert server.calls[0].body["state"] == "=tech\a"


def test_of_two_sheets_that_could_be_meant_one_must_be_named(cli, serve):
    workbook_of(May=[["text"], ["tech"]], June=[["text"], ["sales"]], Empty=[]).save("in.xlsx")
    command = ["ask", "--input", "in.xlsx", "--yes-no", "q=So?", *serve(reader).flags]
    assert cli(*command).refuses("'May', 'June'", "--sheet")
    assert cli(*command, "--sheet", "July").refuses("no sheet 'July'")
    assert cli(*command, "--sheet", "Empty").refuses("empty")
    assert cli(*command, "--sheet", "May", "--separator", ";").refuses("--separator does not")
    for sheet in ("june", 2):
        assert cli(*command, "--sheet", sheet).out.splitlines()[1].startswith("sales,")


def test_what_cannot_be_read_or_written_is_refused_before_any_request(cli, serve):
    server = serve(reader)
    long = asking(f"text,note\ntech,{'a' * 40_000}\n")
    assert cli(*long, "--output", "out.xlsx", *server.flags).refuses("row 2", "32,767")
    assert cli(*long, "--output", "out.xls", *server.flags).refuses(".xls files", ".xlsx")
    assert cli(*asking("text\na\n", "in.xlsx"), *server.flags).refuses("in.xlsx", "workbook")
    assert not server.calls
    assert not list(Path().glob("out.*"))


def test_a_text_that_looks_like_an_escape_comes_back_as_it_was():
    text = "Due_x0020_Date\a"
    source = read_table(TableFile("in.csv", f"text\n{text}\n".encode()))
    content = TableOutput(source, [], Path("out.xlsx")).content((row, {}) for row in source.rows())
    [row] = read_table(TableFile("out.xlsx", content)).rows()
    assert row.values["text"] == text
