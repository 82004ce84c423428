"""Makes a table's first document, and applies each change that the page can ask for."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from pydantic import BaseModel

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.tables.cases import TextColumns, questions_for
from decidedly.tables.table import TEXT, Table, name_key
from decidedly.tasks.ask.question_set import Questions, outcomes
from decidedly.web.table.document import TableDocument
from decidedly.web.table.forms import QuestionForm, parse_forms
from decidedly.web.table.snapshot import TableSnapshot, has_own_questions

MAX_QUESTIONS = 50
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
    """A new label for one row and question, or None to clear the label."""

    question: str
    row: int
    label: str | None


def new_document(table: Table, model: str, questions: Questions | None = None) -> TableDocument:
    """Return a table's first document. With no questions, take any that a row brings."""
    document = TableDocument(
        name=table.name,
        rows=table.size,
        layout=table.layout,
        text_columns=_default_text_columns(table),
        model=model,
    )
    if questions is None:
        row = next(filter(has_own_questions, table.rows()), None)
        questions = questions_for(table, row, None) if row else {}
    return with_questions(document, table, questions)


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


def with_questions(document: TableDocument, table: Table, questions: Questions) -> TableDocument:
    """Return the document with these questions, once they are known to suit the table."""
    if len(questions) > MAX_QUESTIONS:
        raise InputError(f"There are {len(questions):,} questions; the page takes {MAX_QUESTIONS}.")
    for name in questions:
        if name_key(name) in map(name_key, [TEXT, *document.text_columns]):
            raise InputError(f"{quoted(name)} names the text; give the question another name.")
        table.column(name)  # refuses a name that two columns share, as its labels would go there
    return document.model_copy(update={"questions": dict(questions)})


def with_settings(snapshot: TableSnapshot, change: SettingsChange) -> TableDocument:
    """Return the table's document with its settings changed."""
    document, table = snapshot.document, snapshot.table
    if change.model is not None and change.model not in snapshot.available_models:
        raise InputError(f"{quoted(change.model)} is no longer available; reload the page.")
    if change.accuracy not in (None, *TARGET_ACCURACIES):
        raise InputError(f"An accuracy of {change.accuracy} is not one of the choices.")
    if change.text_columns == []:
        raise InputError("Tick at least one column for the model to read.")
    TextColumns(table, change.text_columns or document.text_columns)  # refuses an unknown column
    new_values = change.model_dump(exclude_none=True, exclude={"questions"})
    document = document.model_copy(update=new_values)
    if change.questions is None:
        return with_questions(document, table, document.questions)
    questions = parse_forms(change.questions, document.questions)
    labels = document.labels | _labels_of_renamed(snapshot, change.questions)
    return with_questions(document.model_copy(update={"labels": labels}), table, questions)


def _labels_of_renamed(
    snapshot: TableSnapshot, forms: Sequence[QuestionForm]
) -> dict[str, dict[int, str | None]]:
    """Return the labels of each question that the forms rename, under its new name."""
    labels = {}
    for form in forms:
        old_name, new_name = form.previous_name, form.name.strip()
        if old_name in snapshot.labels and new_name != old_name:
            page_labels = snapshot.document.labels.get(old_name, {})
            labels[new_name] = {**page_labels, **snapshot.labels[old_name].by_row}
    return labels


def with_label(document: TableDocument, change: LabelChange) -> TableDocument:
    """Return the document with one label set or cleared."""
    question = document.questions.get(change.question)
    if question is None or change.label not in (None, *outcomes(question)):
        raise InputError(f"{quoted(change.label)} is not an answer to {quoted(change.question)}.")
    if not 0 <= change.row < document.rows:
        raise InputError("There is no such row.")
    by_row = {**document.labels.get(change.question, {}), change.row: change.label}
    return document.model_copy(update={"labels": {**document.labels, change.question: by_row}})
