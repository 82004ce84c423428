"""Writes the files that can be downloaded from a table, in the command line's own formats."""

from collections.abc import Callable, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from decidedly.errors import InputError
from decidedly.protocol.questions import Noul, Score
from decidedly.tables.answer_columns import AnswerColumns, stored_cells
from decidedly.tables.cases import DRAWN_AS_HARD, DRAWN_AT_RANDOM, DRAWN_COLUMN
from decidedly.tables.jobs import Cells
from decidedly.tables.layout import Dialect
from decidedly.tables.output import ERROR, TableOutput
from decidedly.tables.table import TEXT, Row, Table
from decidedly.tables.tag_labels import no_tags_word
from decidedly.tasks.ask.question_set import NO, YES, Questions
from decidedly.teaching.unlabelled.table_job import BY_MODEL, LEARNED
from decidedly.web.table.answers import ShownAnswer, TableAnswers
from decidedly.web.table.questions import PageQuestion, Tags, options_of
from decidedly.web.table.snapshot import TableSnapshot
from decidedly.web.table.teachings import draft_file


class DownloadFile(NamedTuple):
    """A file to download. The page puts the table's own name in front of `name_ending`."""

    name_ending: str
    content: bytes


def answered_table(snapshot: TableSnapshot) -> DownloadFile:
    """Return the user's table with the columns that `ask` adds, and each question's labels.

    Where a row has a label, that also takes the place of the model's answer.
    """
    table, columns = snapshot.table, AnswerColumns(snapshot.accuracy_target, every_outcome=False)
    with TableAnswers.open(snapshot) as answers:
        learned = [name for name in snapshot.asked if answers.has_learned(name)]
    places = _column_places(snapshot, columns, learned)
    # If the table was answered before, its errors were about that run.
    was_answered = any(_has_answers(table, name) for name in snapshot.document.questions)
    dropped = {ERROR: None} if was_answered and ERROR in table.columns else {}

    def rows(answers: TableAnswers) -> Iterator[tuple[Row, Cells]]:
        for index, row in enumerate(snapshot.rows):
            cells = _added_cells(snapshot, index, answers, columns)
            placed = {places[name]: cell for name, cell in cells.items() if name in places}
            placed[ERROR] = cells.get(ERROR)
            values = {**row.values, **dropped, **_labels_object(snapshot, index)}
            yield row._replace(values=values), placed

    name = Path(f"answers{_file_suffix(table)}")
    output = TableOutput(table, list(places.values()), name, replacing=True)
    with TableAnswers.open(snapshot) as answers:
        return DownloadFile(name.name, output.content(rows(answers)))


def _has_answers(table: Table, name: str) -> bool:
    """Return whether a table came with the columns that answering this question adds."""
    return {f"{name}_answer", f"{name}_probability"}.issubset(table.columns)


def _column_places(
    snapshot: TableSnapshot, columns: AnswerColumns, learned: list[str]
) -> dict[str, str]:
    """Return the name under which each added column is written.

    Labels and earlier answers are brought up to date in place. No other column is touched.
    """
    table, places = snapshot.table, {}
    for name, asked in snapshot.asked_by_question.items():
        places[f"{name}_label"] = table.column(f"{name}_label") or f"{name}_label"
        added = columns.names([asked])
        if name in learned or (_has_answers(table, name) and f"{name}_by" in table.columns):
            added.append(f"{name}_by")
        if not _has_answers(table, name):
            places |= {column: _free_name(column, table) for column in added}
            continue
        if f"{name}_sure" in table.columns:
            added.append(f"{name}_sure")  # marks of an earlier teaching must not stay
        places |= {column: column for column in added}
    places[DRAWN_COLUMN] = table.column(DRAWN_COLUMN) or DRAWN_COLUMN
    return places


def _free_name(column: str, table: Table) -> str:
    numbered = (f"{column}_{number}" if number > 1 else column for number in count(1))
    return next(name for name in numbered if name not in table.columns)


def _added_cells(
    snapshot: TableSnapshot, index: int, answers: TableAnswers, columns: AnswerColumns
) -> Cells:
    """Return the cells that are added to a row: its labels and answers, or why it has none."""
    key, labels = snapshot.text_keys[index], snapshot.labels_at(index)
    shown = answers.shown(key)
    cells: Cells = {DRAWN_COLUMN: _drawn_cell(snapshot, index)}
    for name, question in snapshot.document.questions.items():
        if name in labels:
            cells |= _labelled_cells(name, question, labels[name])
            continue
        cells[f"{name}_label"] = snapshot.labels[name].invalid_by_row.get(index)
        answered = _answered_cells(name, snapshot.asked_by_question[name], shown, columns)
        cells |= answered
        if not answered:
            failure = snapshot.validation_error(index) or answers.failure(key)
            cells[ERROR] = failure or "Not answered yet."
    return cells


def _labelled_cells(name: str, question: PageQuestion, label: str) -> Cells:
    cells: Cells = {"label": _label_cell(question, label), "answer": label, "sure": YES}
    if isinstance(question, Noul):
        cells["yes"] = float(label == YES)
    elif isinstance(question, Score):
        cells["score"] = float(options_of(question).index(label))
    return {f"{name}_{part}": cell for part, cell in cells.items()}


def _answered_cells(
    name: str, asked: Questions, shown: Mapping[str, ShownAnswer], columns: AnswerColumns
) -> Cells:
    if not asked.keys() <= shown.keys():
        return {}
    cells = columns.cells(asked, stored_cells({part: shown[part].answer for part in asked}))
    cells[f"{name}_by"] = LEARNED if any(shown[part].learned for part in asked) else BY_MODEL
    if any(shown[part].outdated for part in asked):
        cells[f"{name}_sure"] = NO
    return cells


def _label_cell(question: PageQuestion, label: str) -> str:
    if isinstance(question, Tags) and not label:
        return no_tags_word(question.criteria)
    return label


def _drawn_cell(snapshot: TableSnapshot, index: int) -> Any:
    """Mark a labelled row as random if it is so for each of its labels. Others keep their cell."""
    labelled = snapshot.labels_at(index)
    if not labelled:
        return snapshot.rows[index].values.get(snapshot.table.column(DRAWN_COLUMN) or DRAWN_COLUMN)
    is_random = all(index in snapshot.random_rows[name] for name in labelled)
    return DRAWN_AT_RANDOM if is_random else DRAWN_AS_HARD


def _labels_object(snapshot: TableSnapshot, index: int) -> dict[str, Any]:
    """Bring a JSON row's `labels` object up to date, since it is read in preference to columns."""
    own_labels = snapshot.rows[index].values.get("labels")
    if not isinstance(own_labels, dict):
        return {}
    questions = snapshot.document.questions
    unrelated = {name: label for name, label in own_labels.items() if name not in questions}
    return {"labels": unrelated | _label_cells(snapshot, index)}


def _label_cells(snapshot: TableSnapshot, index: int) -> dict[str, str]:
    questions, labels = snapshot.document.questions, snapshot.labels_at(index)
    return {name: _label_cell(questions[name], label) for name, label in labels.items()}


def labelled_rows(snapshot: TableSnapshot) -> DownloadFile:
    """Return the labelled rows, with the text under `text`, where `teach` looks for it."""
    source, dialect = snapshot.table, None
    suffix = ".xlsx" if _file_suffix(source) == ".xlsx" else ".jsonl"
    if len(snapshot.document.text_columns) > 1:
        suffix = ".jsonl"  # text from several columns is an object, which a grid cannot hold
    elif source.dialect:
        suffix, dialect = (
            ".csv",
            Dialect(",", source.dialect.line_end, source.dialect.byte_order_mark),
        )
    # Only under `NAME_label` does an empty cell of tags always mean that there is no label.
    places = {
        name: f"{name}_label" if isinstance(question, Tags) else name
        for name, question in snapshot.document.questions.items()
    }
    rows = []
    for index, row in enumerate(snapshot.rows):
        cells = {places[name]: cell for name, cell in _label_cells(snapshot, index).items()}
        if cells and not snapshot.validation_error(index):
            text = snapshot.texts.of(row)
            cells[DRAWN_COLUMN] = _drawn_cell(snapshot, index)
            rows.append((Row("", {TEXT: text}, [text]), cells))
    if not rows:
        raise InputError("No row is labelled yet.")
    name = Path(f"labels{suffix}")
    table = Table("The labels", [TEXT], len(rows), lambda: (row for row, _ in rows), dialect)
    output = TableOutput(table, [*places.values(), DRAWN_COLUMN], name, errors=False)
    return DownloadFile(name.name, output.content(rows))


def questions_file(snapshot: TableSnapshot) -> DownloadFile:
    """Return the table's questions as a YAML file."""
    entries = {
        name: {key: value for key, value in question.model_dump().items() if value is not None}
        for name, question in snapshot.document.questions.items()
    }
    text = yaml.safe_dump(entries, sort_keys=False, allow_unicode=True)
    return DownloadFile("questions.yaml", text.encode())


def taught_file(snapshot: TableSnapshot) -> DownloadFile:
    """Return a taught file that answers just as the page does."""
    from decidedly.teaching.taught_file import write_taught_file

    if snapshot.taught is None:
        raise InputError("Nothing has been taught with these questions and this model.")
    with draft_file(snapshot) as draft:
        write_taught_file(draft, snapshot.taught.file)
        return DownloadFile("taught.json", draft.read_bytes())


def _file_suffix(table: Table) -> str:
    """Return the suffix of the format that a table came in."""
    if table.dialect:
        return ".tsv" if table.dialect.separator == "\t" else ".csv"
    if table.format == "JSON":
        return ".json" if table.name.lower().endswith(".json") else ".jsonl"
    return ".parquet" if table.format == "Parquet" else ".xlsx"


DOWNLOADS: dict[str, Callable[[TableSnapshot], DownloadFile]] = {
    "table": answered_table,
    "labels": labelled_rows,
    "questions": questions_file,
    "taught": taught_file,
}
