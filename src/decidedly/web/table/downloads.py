"""Writes the files that can be downloaded from a table, in the command line's own formats."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import yaml

from decidedly.errors import InputError
from decidedly.files.text import read_text
from decidedly.tables.jobs import Cells
from decidedly.tables.layout import Dialect
from decidedly.tables.output import ERROR, TableOutput
from decidedly.tables.table import TEXT, Row, Table
from decidedly.tasks.ask.question_set import NO, YES
from decidedly.web.table.snapshot import TableSnapshot


class DownloadFile(NamedTuple):
    """A file to download. The page puts the table's own name in front of `name_ending`."""

    name_ending: str
    text: str


def answered_table(snapshot: TableSnapshot) -> DownloadFile:
    """Return the table as `ask` writes it, with a column of labels for each question.

    Where a row has a label, that also takes the place of the model's answer.
    """
    names, source = snapshot.document.questions, snapshot.table
    suffixes = ["", "_answer", "_probability"]
    if snapshot.last_round:
        suffixes.append("_sure")
    added = [name + suffix for name in names for suffix in suffixes]
    replaced = {*added, *(f"{name}_sure" for name in names), *map(source.column, names)}
    if any(f"{name}_answer" in source.columns for name in names):
        replaced.add(ERROR)  # the table was answered before, and its errors were about that run
    table = _without_columns(source, replaced)
    thresholds = _sure_thresholds(snapshot)
    rows = []
    for index, (row, answers) in enumerate(zip(table.rows(), snapshot.read_answers(), strict=True)):
        cells = _added_cells(snapshot, index, answers, thresholds)
        rows.append((_with_current_labels(snapshot, index, row), cells))
    content = TableOutput(table, added, None, in_place=False).content(rows)
    return DownloadFile(f"answers{_file_suffix(table)}", content.decode())


def _added_cells(
    snapshot: TableSnapshot, index: int, answers: Cells | None, thresholds: Mapping[str, float]
) -> Cells:
    """Return the cells that are added to a row: its labels and answers, or why it has none."""
    cells, labels = dict(answers or {}), snapshot.labels_at(index)
    for name in snapshot.document.questions:
        cells[name] = labels.get(name, snapshot.labels[name].invalid_by_row.get(index))
        probability = cells.get(f"{name}_probability")
        if name in labels:
            cells[f"{name}_answer"] = labels[name]
            cells[f"{name}_probability"] = None
            cells[f"{name}_sure"] = YES
        elif probability is not None:
            cells[f"{name}_sure"] = YES if probability >= thresholds.get(name, math.inf) else NO
        else:
            cells[ERROR] = snapshot.validation_error(snapshot.rows[index]) or "Not answered yet."
    return cells


def _with_current_labels(snapshot: TableSnapshot, index: int, row: Row) -> Row:
    """Bring a JSON row's `labels` object up to date, since it is read in preference to columns."""
    own_labels = row.values.get("labels")
    if not isinstance(own_labels, dict):
        return row
    questions = snapshot.document.questions
    unrelated = {name: label for name, label in own_labels.items() if name not in questions}
    return row._replace(values={**row.values, "labels": unrelated | snapshot.labels_at(index)})


def _sure_thresholds(snapshot: TableSnapshot) -> dict[str, float]:
    """Return, by question, the least probability at which an answer meets the target accuracy."""
    if snapshot.last_round is None:
        return {}
    return {
        name: threshold.least
        for name, figures in snapshot.last_round.questions.items()
        for threshold in figures.promised
        if threshold.accuracy == snapshot.document.accuracy
    }


def _without_columns(table: Table, unwanted: Collection[str | None]) -> Table:
    kept = [position for position, name in enumerate(table.columns) if name not in unwanted]

    def trim(row: Row) -> Row:
        values = {name: value for name, value in row.values.items() if name not in unwanted}
        cells = [row.cells[position] for position in kept] if row.cells else ()
        return Row(row.place, values, cells)

    columns = [table.columns[position] for position in kept]
    return replace(table, columns=columns, rows=lambda: map(trim, table.rows()))


def labelled_rows(snapshot: TableSnapshot) -> DownloadFile:
    """Return the labelled rows, with the text under `text`, where `teach` looks for it."""
    # Text from several columns is an object, which only JSON Lines can hold.
    source_dialect, dialect = snapshot.table.dialect, None
    if source_dialect is not None and len(snapshot.document.text_columns) == 1:
        dialect = Dialect(",", source_dialect.line_end, source_dialect.byte_order_mark)
    table = Table("The labels", [TEXT], 0, lambda: iter(()), dialect)
    output = TableOutput(table, list(snapshot.document.questions), None, errors=False)
    rows = []
    for index, row in enumerate(snapshot.rows):
        labels = snapshot.labels_at(index)
        if labels and not snapshot.validation_error(row):
            values: dict[str, Any] = {TEXT: snapshot.texts.of(row)}
            rows.append((Row("", values, [values[TEXT]]), labels))
    if not rows:
        raise InputError("No row is labelled yet.")
    return DownloadFile(f"labels{_file_suffix(table)}", output.content(rows).decode())


def questions_file(snapshot: TableSnapshot) -> DownloadFile:
    """Return the table's questions as a YAML file."""
    entries = {
        name: {key: value for key, value in question.model_dump().items() if value is not None}
        for name, question in snapshot.document.questions.items()
    }
    text = yaml.safe_dump(entries, sort_keys=False, allow_unicode=True)
    return DownloadFile("questions.yaml", text)


def taught_file(snapshot: TableSnapshot) -> DownloadFile:
    """Return the file from the latest teaching under the present setup."""
    if snapshot.taught_path is None:
        raise InputError("Nothing has been taught with these questions and this model.")
    return DownloadFile("taught.json", read_text(snapshot.taught_path))


def _file_suffix(table: Table) -> str:
    if not table.has_header:
        return ".jsonl"
    return ".tsv" if table.dialect and table.dialect.separator == "\t" else ".csv"


DOWNLOADS: dict[str, Callable[[TableSnapshot], DownloadFile]] = {
    "table": answered_table,
    "labels": labelled_rows,
    "questions": questions_file,
    "taught": taught_file,
}
