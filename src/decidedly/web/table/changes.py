"""How work on a table begins, and each way in which the page changes it."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from pydantic import BaseModel

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.tables.cases import TextColumns, questions_for
from decidedly.tables.delimited import plain
from decidedly.tables.table import TEXT, Table
from decidedly.tasks.ask.question_set import Questions, outcomes
from decidedly.web.table.forms import Form, questions_in
from decidedly.web.table.sheet import Sheet, has_questions, models_of
from decidedly.web.table.work import Work

MAX_QUESTIONS = 50
ACCURACIES = (0.8, 0.9, 0.95, 0.99)

_SAMPLED_ROWS = 200


class Settings(BaseModel, frozen=True, extra="forbid"):
    """Whatever is left out stays as it is."""

    model: str | None = None
    accuracy: float | None = None
    text_columns: list[str] | None = None
    questions: list[Form] | None = None


class Label(BaseModel, frozen=True, extra="forbid"):
    question: str
    row: int
    label: str | None


def begun(table: Table, model: str, questions: Questions | None = None) -> Work:
    work = Work(name=table.name, rows=table.size, text_columns=_text_columns(table), model=model)
    if questions is None and (own := next(filter(has_questions, table.rows()), None)):
        questions = questions_for(table, own, None)
    return with_questions(work, table, questions or {})


def usable_columns(table: Table) -> list[str]:
    """Those that a name tells from the others."""
    times = Counter(table.columns)
    return [name for name in table.columns if times[name] == 1]


def _text_columns(table: Table) -> list[str]:
    """Where `ask` would want to be told, the page proposes the wordiest column."""
    try:
        return TextColumns(table).columns
    except InputError as error:
        if not (columns := usable_columns(table)):
            raise InputError(f"{table.name}: every column shares its name; rename one.") from error
    rows = list(islice(table.rows(), _SAMPLED_ROWS))
    return [max(columns, key=lambda it: sum(len(str(row.values.get(it, ""))) for row in rows))]


def with_questions(work: Work, table: Table, questions: Questions) -> Work:
    if len(questions) > MAX_QUESTIONS:
        raise InputError(f"There are {len(questions):,} questions; the page takes {MAX_QUESTIONS}.")
    for name in questions:
        if plain(name) in map(plain, [TEXT, *work.text_columns]):
            raise InputError(f"{quoted(name)} names the text; give the question another name.")
        table.column(name)  # refuses a name that two columns share, as its labels would go there
    return work.model_copy(update={"questions": dict(questions)})


def with_settings(sheet: Sheet, settings: Settings) -> Work:
    work, table = sheet.work, sheet.table
    if settings.model is not None and settings.model not in models_of(sheet.offer):
        raise InputError(f"{quoted(settings.model)} is no longer on offer; reload the page.")
    if settings.accuracy not in (None, *ACCURACIES):
        raise InputError(f"An accuracy of {settings.accuracy} is not on offer.")
    if settings.text_columns == []:
        raise InputError("Tick at least one column for the model to read.")
    TextColumns(table, settings.text_columns or work.text_columns)
    work = work.model_copy(update=settings.model_dump(exclude_none=True, exclude={"questions"}))
    if settings.questions is None:
        return with_questions(work, table, work.questions)
    questions = questions_in(settings.questions, work.questions)
    return with_questions(_renamed(work, sheet, settings.questions), table, questions)


def _renamed(work: Work, sheet: Sheet, forms: Sequence[Form]) -> Work:
    """Labels follow their question to its new name."""
    moved = {
        name: {**work.labels.get(form.was, {}), **sheet.labels[form.was].by_row}
        for form in forms
        if form.was in sheet.labels and (name := form.name.strip()) != form.was
    }
    return work.model_copy(update={"labels": work.labels | moved})


def with_label(work: Work, given: Label) -> Work:
    question = work.questions.get(given.question)
    if question is None or given.label not in (None, *outcomes(question)):
        raise InputError(f"{quoted(given.label)} is not an answer to {quoted(given.question)}.")
    if not 0 <= given.row < work.rows:
        raise InputError("There is no such row.")
    own = {**work.labels.get(given.question, {}), given.row: given.label}
    return work.model_copy(update={"labels": {**work.labels, given.question: own}})
