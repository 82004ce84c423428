"""Makes a table's first document, and applies each change that the page can ask for."""

from collections import Counter
from collections.abc import Mapping
from itertools import islice

from fastapi import HTTPException
from pydantic import BaseModel

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.tables.cases import TextColumns, questions_for
from decidedly.tables.table import Row, Table
from decidedly.tasks.ask.question_set import Questions
from decidedly.tasks.ask.tags import SEPARATOR
from decidedly.web.table.document import TableDocument
from decidedly.web.table.forms import QuestionForm, parse_forms
from decidedly.web.table.question_changes import check_questions, with_questions
from decidedly.web.table.questions import Tags, as_written, options_of, question_key
from decidedly.web.table.snapshot import TableSnapshot

TARGET_ACCURACIES = (0.8, 0.9, 0.95, 0.99)

# This many rows are enough to tell which column holds the longest texts.
_SAMPLED_ROWS = 200


class SettingsChange(BaseModel, frozen=True, extra="forbid"):
    """New values for some of a table's settings. Whatever is left out stays as it is."""

    model: str | None = None
    accuracy: float | None = None
    text_columns: list[str] | None = None
    questions: list[QuestionForm] | None = None


class LabelChange(BaseModel, frozen=True, extra="forbid"):
    """A new label for one row, or None to clear it. `key` is that of the question as shown."""

    question: str
    key: str
    row: int
    label: str | None


class LabelMove(BaseModel, frozen=True, extra="forbid"):
    """A request to give the option `label` to every row whose label `set_aside` fits none."""

    question: str
    set_aside: str
    label: str


class TeachingUse(BaseModel, frozen=True, extra="forbid"):
    """A choice between the taught and the untaught answers to one asked question."""

    question: str
    in_use: bool


def new_document(table: Table, model: str, questions: Questions | None = None) -> TableDocument:
    """Return a table's first document. With no questions, take any that a row brings."""
    if questions is None:
        row = next(filter(has_own_questions, table.rows()), None)
        questions = questions_for(table, row, None) if row else {}
    document = TableDocument(
        name=table.name,
        rows=table.size,
        layout=table.layout,
        text_columns=_default_text_columns(table),
        model=model,
        questions=as_written(questions),
    )
    check_questions(document, table)
    return document


def has_own_questions(row: Row) -> bool:
    """Return whether a row brings its own questions, as a row of JSON Lines may."""
    return isinstance(row.values.get("questions"), dict)


def uniquely_named_columns(table: Table) -> list[str]:
    """Return the columns that share their name with no other, and so can be chosen by it."""
    counts = Counter(table.columns)
    return [name for name in table.columns if counts[name] == 1]


def _default_text_columns(table: Table) -> list[str]:
    """Return the column that `ask` would read or, where `ask` must be told, the wordiest one."""
    try:
        return TextColumns(table).columns
    except InputError as error:
        columns = uniquely_named_columns(table)
        if not columns:
            raise InputError(f"{table.name}: every column shares its name; rename one.") from error
    rows = list(islice(table.rows(), _SAMPLED_ROWS))

    def total_chars(column: str) -> int:
        return sum(len(str(row.values.get(column, ""))) for row in rows)

    return [max(columns, key=total_chars)]


def with_settings(
    snapshot: TableSnapshot, change: SettingsChange
) -> tuple[TableDocument, list[str]]:
    """Return the table's document with its settings changed, and anything to tell the user."""
    document, table = snapshot.document, snapshot.table
    if change.model is not None and change.model not in snapshot.available_models:
        raise InputError(f"{quoted(change.model)} is no longer available; reload the page.")
    if change.accuracy not in (None, *TARGET_ACCURACIES):
        raise InputError(f"An accuracy of {change.accuracy} is not one of the choices.")
    if change.text_columns == []:
        raise InputError("Tick at least one column for the model to read.")
    TextColumns(table, change.text_columns or document.text_columns)  # refuses an unknown column
    notices: list[str] = []
    if change.questions is not None:
        old_names = {
            form.name.strip(): form.previous_name
            for form in change.questions
            if form.previous_name in document.questions
        }
        questions = parse_forms(change.questions, document.questions)
        document, notices = with_questions(snapshot, questions, old_names)
    new_values = change.model_dump(exclude_none=True, exclude={"questions"})
    document = document.model_copy(update=new_values)
    if change.questions is not None or change.text_columns:
        check_questions(document, table)
    return document, notices


def with_label(document: TableDocument, change: LabelChange) -> TableDocument:
    """Return the document with one label set or cleared, if its question is still the same."""
    same = [name for name, asks in document.questions.items() if question_key(asks) == change.key]
    if not same:
        # Under any other status the page would keep the label, and try again.
        raise HTTPException(409, f"The question {quoted(change.question)} was changed elsewhere.")
    if not 0 <= change.row < document.rows:
        raise InputError("There is no such row.")
    name = change.question if change.question in same else same[0]
    return _with_labels(document, name, {change.row: change.label})


def with_moved_labels(snapshot: TableSnapshot, move: LabelMove) -> TableDocument:
    """Return the document with an option in place of a label that was set aside."""
    if move.question not in snapshot.labels:
        raise InputError(f"There is no question {quoted(move.question)}.")
    invalid = snapshot.labels[move.question].invalid_by_row
    rows = [row for row, cell in invalid.items() if str(cell) == move.set_aside]
    return _with_labels(snapshot.document, move.question, dict.fromkeys(rows, move.label))


def _with_labels(
    document: TableDocument, name: str, new_labels: Mapping[int, str | None]
) -> TableDocument:
    question = document.questions[name]
    for label in set(new_labels.values()) - {None}:
        assert label is not None
        parts = filter(None, label.split(SEPARATOR)) if isinstance(question, Tags) else [label]
        if not set(parts).issubset(options_of(question)):
            raise InputError(f"{quoted(label)} is not an answer to {quoted(name)}.")
    by_row = {**document.labels.get(name, {}), **new_labels}
    return document.model_copy(update={"labels": {**document.labels, name: by_row}})


def with_teaching_use(snapshot: TableSnapshot, use: TeachingUse) -> TableDocument:
    """Return the document with the latest teaching of one asked question put to use, or not."""
    last_round = snapshot.last_round
    chosen = snapshot.figures_in(last_round).get(use.question)
    if last_round is None or chosen is None:
        raise InputError(f"{quoted(use.question)} has not been taught.")
    questions = {
        name: chosen.model_copy(update={"in_use": use.in_use}) if figures is chosen else figures
        for name, figures in last_round.questions.items()
    }
    changed = last_round.model_copy(update={"questions": questions})
    rounds = [changed if old is last_round else old for old in snapshot.document.rounds]
    return snapshot.document.model_copy(update={"rounds": rounds})
