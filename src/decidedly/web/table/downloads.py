"""The files that leave the page, as the command line reads and writes them."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import yaml

from decidedly.errors import InputError
from decidedly.files.text import read_text
from decidedly.tables.delimited import Dialect
from decidedly.tables.jobs import Cells
from decidedly.tables.output import ERROR, TableOutput
from decidedly.tables.table import TEXT, Row, Table
from decidedly.tasks.ask.question_set import NO, YES
from decidedly.web.table.sheet import Sheet


class Download(NamedTuple):
    ending: str  # of its name, after the table's own
    text: str


def answered_table(sheet: Sheet) -> Download:
    """As `ask` writes it, but with a column of labels, which also take the answers' place."""
    names, source = sheet.work.questions, sheet.table
    parts = ["", "_answer", "_probability", *["_sure"] * bool(sheet.rounds)]
    added = [name + part for name in names for part in parts]
    replaced = {*added, *(f"{name}_sure" for name in names), *map(source.column, names)}
    if any(f"{name}_answer" in source.columns for name in names):
        replaced.add(ERROR)  # the table was answered before, and its errors were about that
    table = _without(source, replaced)
    output, least = TableOutput(table, added, None), _least_sure(sheet)
    lines = [
        output.row(_relabelled(sheet, index, row), _cells(sheet, index, cells, least))
        for index, (row, cells) in enumerate(zip(table.rows(), sheet.answers(), strict=True))
    ]
    return Download(f"answers{_suffix(table)}", "".join([output.header(), *lines]))


def _cells(sheet: Sheet, index: int, answered: Cells | None, least: Mapping[str, float]) -> Cells:
    cells, labels = dict(answered or {}), sheet.labels_at(index)
    for name in sheet.work.questions:
        cells[name] = labels.get(name, sheet.labels[name].strays.get(index))
        if name in labels:
            cells |= {f"{name}_answer": labels[name], f"{name}_probability": None}
            cells[f"{name}_sure"] = YES
        elif (probability := cells.get(f"{name}_probability")) is not None:
            cells[f"{name}_sure"] = YES if probability >= least.get(name, math.inf) else NO
        else:
            cells[ERROR] = sheet.validation_error(sheet.rows[index]) or "Not answered yet."
    return cells


def _relabelled(sheet: Sheet, index: int, row: Row) -> Row:
    """A JSON row may keep its labels apart, and those are the ones that would be read."""
    if not isinstance(own := row.values.get("labels"), dict):
        return row
    others = {name: it for name, it in own.items() if name not in sheet.work.questions}
    return row._replace(values={**row.values, "labels": others | sheet.labels_at(index)})


def _least_sure(sheet: Sheet) -> dict[str, float]:
    return {
        name: promised.least
        for name, outcome in (sheet.rounds[-1].questions if sheet.rounds else {}).items()
        for promised in outcome.promised
        if promised.accuracy == sheet.work.accuracy
    }


def _without(table: Table, unwanted: Collection[str | None]) -> Table:
    kept = [place for place, name in enumerate(table.columns) if name not in unwanted]

    def trimmed(row: Row) -> Row:
        values = {name: it for name, it in row.values.items() if name not in unwanted}
        return Row(row.place, values, [row.cells[place] for place in kept] if row.cells else ())

    columns = [table.columns[place] for place in kept]
    return replace(table, columns=columns, rows=lambda: map(trimmed, table.rows()))


def labelled_rows(sheet: Sheet) -> Download:
    """The text is always under `text`, so that `teach` needs no telling. An object needs JSON."""
    labelled: list[tuple[Any, dict[str, str]]] = [
        (sheet.texts.of(row), labels)
        for index, row in enumerate(sheet.rows)
        if (labels := sheet.labels_at(index)) and not sheet.validation_error(row)
    ]
    if not labelled:
        raise InputError("No row is labelled yet.")
    own = sheet.table.dialect
    as_csv = own is not None and len(sheet.work.text_columns) == 1
    dialect = Dialect(line_end=own.line_end, marked=own.marked) if own and as_csv else None
    table = Table("The labels", [TEXT], 0, lambda: iter(()), dialect)
    output = TableOutput(table, list(sheet.work.questions), None, errors=False)
    lines = [output.row(Row("", {TEXT: text}, [text]), labels) for text, labels in labelled]
    return Download(f"labels{_suffix(table)}", "".join([output.header(), *lines]))


def questions(sheet: Sheet) -> Download:
    document = {
        name: {key: it for key, it in question.model_dump().items() if it is not None}
        for name, question in sheet.work.questions.items()
    }
    return Download("questions.yaml", yaml.safe_dump(document, sort_keys=False, allow_unicode=True))


def taught_file(sheet: Sheet) -> Download:
    if sheet.taught_path is None:
        raise InputError("Nothing has been taught with these questions and this model.")
    return Download("taught.json", read_text(sheet.taught_path))


def _suffix(table: Table) -> str:
    if table.dialect is None:
        return ".jsonl"
    return ".tsv" if table.dialect.separator == "\t" else ".csv"


DOWNLOADS: dict[str, Callable[[Sheet], Download]] = {
    "table": answered_table,
    "labels": labelled_rows,
    "questions": questions,
    "taught": taught_file,
}
