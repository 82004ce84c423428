"""Turns each task into a job for a table: what it makes of a row, and which cells it adds."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Protocol, TypeAlias

from decidedly.checks import check_text
from decidedly.names import name_of
from decidedly.progress import Progress
from decidedly.running.resuming import fingerprint
from decidedly.running.runner import Runner
from decidedly.running.store import WorkStore
from decidedly.running.stored_rows import StoredRows
from decidedly.tables.answer_columns import AnswerColumns, stored_cells
from decidedly.tables.cases import TextColumns, questions_for
from decidedly.tables.table import Row, Table
from decidedly.tasks.ask.answering import AccuracyTarget, ask
from decidedly.tasks.ask.question_set import Questions
from decidedly.tasks.ask.tags import SEPARATOR, tag_groups
from decidedly.tasks.choose.constraints import check_satisfiable
from decidedly.tasks.choose.decision import MAX_INTENT_CHARS, choose
from decidedly.tasks.choose.menu import Menu
from decidedly.tasks.compose.catalogue import RECIPES
from decidedly.tasks.compose.composer import Brief
from decidedly.tasks.compose.job import CompositionJob
from decidedly.tasks.task import Task

Cells: TypeAlias = dict[str, Any]


def _the_answer(name: str, cells: Cells) -> list[str]:
    return [name_of(cells[f"{name}_answer"])]


class Shortcut(Protocol):
    """A step before a job's rows are asked, which may spare the model most of them."""

    @property
    def share_of_time(self) -> float:
        """About what part of the model's time the run takes if the step succeeds."""

    def earlier_rows(self, stored: StoredRows[Row]) -> StoredRows[Row]:
        """Return the finished rows as the step leaves them, if it has succeeded on this table."""

    async def prepare(
        self,
        job: "TableJob",
        stored: StoredRows[Row],
        runner: Runner,
        store: WorkStore,
        progress: Progress,
    ) -> tuple["TableJob", StoredRows[Row]]:
        """Return the job and the finished rows with which the run is to go on."""


@dataclass(frozen=True)
class TableJob:
    """A job says what to do for each row of a table, and which `columns` that adds.

    What `task` returns is stored, and found again by the model, the `settings` and the row's
    `subject`. So those must cover all that it depends on, and may not change between releases.
    Whatever needs no model is left to `derive`, so that changing it costs no request. A cell that
    is in none of the columns is stored but not written.

    `texts` are the columns that the task reads. `outcomes` takes the name of a question and a row's
    cells, and returns what the row counts toward in a summary.
    """

    columns: Sequence[str]
    settings: Mapping[str, object]
    subject: Callable[[Row], object]
    task: Callable[[Row], Task[Cells]]
    derive: Callable[[Row, Cells], Cells] = lambda row, stored: {}
    _: KW_ONLY
    texts: TextColumns
    outcomes: Callable[[str, Cells], Iterable[str]] = _the_answer
    shortcut: Shortcut | None = None

    def cells(self, row: Row, stored: Cells) -> Cells:
        """Return the cell of each added column, given the row's stored result."""
        known = stored | self.derive(row, stored)
        return {column: known.get(column) for column in self.columns}


def ask_job(
    table: Table,
    texts: TextColumns,
    shared: Questions | None,
    target: AccuracyTarget | None = None,
    *,
    probabilities: bool = False,
    reasons: bool = False,
) -> TableJob:
    """Return the job that puts the `shared` questions to each row, or those that a row brings.

    With `probabilities`, it adds a column for every outcome, and with `reasons` one for the
    reasoning of a model that thinks.
    """
    columns = AnswerColumns(target, every_outcome=probabilities, reasons=reasons)

    def question_sets() -> Iterator[Questions]:
        previous = shared or {}
        yield previous
        if not table.has_header or shared is None:
            for row in table.rows():
                questions = questions_for(table, row, shared)
                if questions is not previous:
                    yield questions
                previous = questions

    def subject(row: Row) -> object:
        return [texts.of(row), None if table.has_header else row.values.get("questions")]

    def task(row: Row) -> Task[Cells]:
        questions = questions_for(table, row, shared)
        to_ask = {name: questions[name] for name in questions if name not in row.answered}
        answers = yield from ask(texts.of(row), to_ask)
        return stored_cells(answers)

    def derive(row: Row, stored: Cells) -> Cells:
        return columns.cells(questions_for(table, row, shared), stored)

    def outcomes(name: str, cells: Cells) -> list[str]:
        answer = cells[f"{name}_answer"]
        if name not in tag_questions:
            return [answer]
        return answer.split(SEPARATOR) if answer else ["(no tag)"]

    tag_questions = tag_groups(shared or {})
    questions = {name: question.model_dump() for name, question in (shared or {}).items()}
    settings = {"questions": fingerprint(questions)}
    return TableJob(
        columns.names(question_sets()),
        settings,
        subject,
        task,
        derive,
        texts=texts,
        outcomes=outcomes,
    )


def choose_job(texts: TextColumns, menu: Menu) -> TableJob:
    """Return the job that takes each row as an intent, and chooses from a menu."""
    check_satisfiable(menu)

    def task(row: Row) -> Task[Cells]:
        intent = texts.plain_text(row)
        check_text(intent, "text", MAX_INTENT_CHARS)
        decision = yield from choose(intent, menu)
        cells: Cells = {}
        for name, chosen in decision.items():
            cells |= _answer_cells(name, chosen.value, chosen.probability or 0)
        return cells

    settings = {"options": fingerprint(menu.model_dump())}
    return TableJob(_columns(menu.fields), settings, texts.plain_text, task, texts=texts)


def title_job(texts: TextColumns, values: Mapping[str, object], seed: int) -> TableJob:
    """Return the job that gives each row a title, with these values for the composer's settings."""
    CompositionJob.of("title", "A text", values)  # bad settings are refused once, not for every row

    def task(row: Row) -> Task[Cells]:
        job = CompositionJob.of("title", texts.plain_text(row), values, seed=seed)
        brief = Brief(job.messages, "", seed, lambda event: None)
        title = yield from RECIPES["title"].compose(brief, job.settings)
        least = min((word.probability for word in title.words), default=0.0)
        return _answer_cells("title", title.text, least)

    settings = {"settings": fingerprint(sorted(values.items())), "seed": seed}
    return TableJob(
        _columns(["title"]),
        settings,
        texts.plain_text,
        task,
        texts=texts,
        outcomes=lambda name, cells: [],
    )


def _columns(names: Iterable[str]) -> list[str]:
    return [f"{name}_{part}" for name in names for part in ("answer", "probability")]


def _answer_cells(name: str, answer: object, probability: float) -> Cells:
    return {f"{name}_answer": answer, f"{name}_probability": round(probability, 4)}
