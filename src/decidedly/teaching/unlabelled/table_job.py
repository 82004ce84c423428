"""Lets the job of `ask` learn from its table, and marks each answer with what gave it.

The judge's answers are stored as in any other run, so they outlast a change to the table. Learned
ones are stored under the classifiers that gave them, and are made anew when those change.
"""

import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

from decidedly.errors import DecidedlyError, InputError, Setting
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress
from decidedly.protocol.questions import Content
from decidedly.running.printing import duration
from decidedly.running.resuming import fingerprint
from decidedly.running.runner import Runner
from decidedly.running.store import MONTH_S, Namespace, WorkStore
from decidedly.running.stored_rows import PartlyLearnedRows, Reuse, StoredRows
from decidedly.tables.answer_columns import recalled_answer, stored_cells
from decidedly.tables.jobs import Cells, TableJob
from decidedly.tables.table import Row, Table
from decidedly.tasks.ask.answering import Answered, checked_state
from decidedly.tasks.ask.question_set import Questions
from decidedly.tasks.ask.tags import users_names
from decidedly.tasks.task import Task
from decidedly.teaching.unlabelled import policy

if TYPE_CHECKING:
    from decidedly.teaching.unlabelled.learner import TableLearner

BY_MODEL, LEARNED = "model", "learned"

_ROWS_AT_ONCE = 256


def with_learning(
    job: TableJob,
    table: Table,
    model: ResolvedModel,
    *,
    questions: Questions | None,
    learn: bool | None,
    tell: Callable[[str], None],
) -> TableJob:
    """Return a job that first tries to learn from the table, if that is wanted or worth it.

    `learn` is None unless the user has chosen. `tell` is given a line on each decision.
    """
    if questions is None or (not table.has_header and "questions" in table.columns):
        if learn:
            raise InputError(Setting("learn"), " needs the same questions for every row.")
        return job
    if learn:
        policy.check_may_learn(model)
    elif learn is False or not policy.may_learn_unasked(model, questions):
        return job
    states = (state for row in table.rows() if (state := job.texts.of(row)))
    workload = policy.Workload.of(states, questions)
    if not learn and workload.judge_tokens <= policy.LEARN_ABOVE_TOKENS:
        return job

    columns = list(job.columns)
    for name in users_names(questions):
        columns.insert(columns.index(f"{name}_probability") + 1, f"{name}_by")

    def derive(row: Row, stored: Cells) -> Cells:
        marks = {
            f"{name}_by": stored.get(f"{name}_by", BY_MODEL) for name in users_names(questions)
        }
        return job.derive(row, stored) | marks

    shortcut = _Learning(table, questions, workload, tell)
    return replace(job, columns=columns, derive=derive, shortcut=shortcut)


class JudgedSample:
    """The rows of a table that are fitted on, and the judge's answers to the first of them."""

    def __init__(
        self,
        table: Table,
        job: TableJob,
        questions: Questions,
        runner: Runner,
        stored: StoredRows[Row],
        progress: Progress,
    ) -> None:
        self._job, self._questions = job, questions
        self._runner, self._stored, self._progress = runner, stored, progress
        self._rows = policy.fitting_sample(_usable_rows(table, job), self._state_of)
        self.states = [self._state_of(row) for row in self._rows]
        self._answers: list[dict[str, Answered]] = []
        self.seconds = 0.0  # that the judge has taken

    async def judge(self, count: int) -> Sequence[Mapping[str, Answered]]:
        """Return the judge's answers to so many of the first rows, and ask for any that it must."""

        def deliver(row: Row, result: Cells | DecidedlyError) -> None:
            if isinstance(result, DecidedlyError):  # The run itself reports it.
                self._answers.append({})
            else:
                asked = self._questions.items()
                self._answers.append(
                    {name: recalled_answer(name, each, result) for name, each in asked}
                )
            self._progress("Rows for the model to read first", len(self._answers), count)

        started, rows = time.monotonic(), self._rows[len(self._answers) : count]
        await self._runner.map(self._job.task, rows, deliver, self._stored)
        self.seconds += time.monotonic() - started
        return self._answers

    def _state_of(self, row: Row) -> Content:
        return checked_state(self._job.texts.of(row))


@dataclass(frozen=True)
class _Learning:
    """The `Shortcut` of a job that learns from its table."""

    table: Table
    questions: Questions
    workload: policy.Workload
    tell: Callable[[str], None]

    @property
    def share_of_time(self) -> float:
        return self.workload.share_if_learned(self.questions)

    def earlier_rows(self, stored: StoredRows[Row]) -> StoredRows[Row]:
        found = stored.results.within("outcomes").get(self.workload.digest)
        if found is None:
            return stored
        outcome = json.loads(found.value)
        learned = stored.results.within("learned").within(outcome["classifiers"])
        rest = [f"{name}_answer" for name in self.questions if name not in outcome["names"]]
        return PartlyLearnedRows(stored, learned, rest)

    async def prepare(
        self,
        job: TableJob,
        stored: StoredRows[Row],
        runner: Runner,
        store: WorkStore,
        progress: Progress,
    ) -> tuple[TableJob, StoredRows[Row]]:
        from decidedly.teaching.unlabelled.learner import TableLearner

        if not any(self._unanswered(job, stored)):
            return job, stored
        sample = JudgedSample(self.table, job, self.questions, runner, stored, progress)
        learner = TableLearner(self.questions, sample.states, runner.model, store, progress)
        verdicts = await learner.learn(sample.judge)
        stored.reuse = Reuse()  # The run is about to count the same rows again.
        for name in users_names(self.questions):
            if name in verdicts:
                self.tell(f"{name}: {verdicts[name].sentence(runner.model.name)}")
        self._tell_time_left(job, stored, sample, runner, len(learner.classifiers))
        if not learner.classifiers:
            return job, stored

        classifiers = {name: each.model_dump() for name, each in learner.classifiers.items()}
        outcome = {"classifiers": fingerprint(classifiers), "names": list(classifiers)}
        learned = stored.results.within("learned").within(fingerprint(classifiers))
        await self._store_learned(job, stored, learner, learned, progress)
        outcomes = stored.results.within("outcomes")
        outcomes.put({self.workload.digest: json.dumps(outcome).encode()}, MONTH_S)
        rows = self.earlier_rows(stored)
        assert isinstance(rows, PartlyLearnedRows)

        def task(row: Row) -> Task[Cells]:
            known = rows.learned_cells(rows.key(row))
            if known is None:
                return (yield from job.task(row))
            return known | (yield from job.task(row._replace(answered=frozenset(classifiers))))

        return replace(job, task=task), rows

    def _unanswered(self, job: TableJob, stored: StoredRows[Row]) -> Iterator[Row]:
        """Yield the rows that can be asked about, and that the judge has never answered."""
        return (row for row in _usable_rows(self.table, job) if not stored.peek(stored.key(row)))

    async def _store_learned(
        self,
        job: TableJob,
        stored: StoredRows[Row],
        learner: "TableLearner",
        learned: Namespace,
        progress: Progress,
    ) -> None:
        """Have the classifiers answer every row that the judge has not, a batch at a time."""
        rows, done = self._unanswered(job, stored), 0
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            done += len(batch)
            batch = [row for row in batch if not learned.get(stored.key(row), MONTH_S)]
            answers = await learner.answers([checked_state(job.texts.of(row)) for row in batch])
            cells = {
                stored.key(row): stored_cells(given) | {f"{name}_by": LEARNED for name in given}
                for row, given in zip(batch, answers, strict=True)
                if given
            }
            learned.put({key: json.dumps(value).encode() for key, value in cells.items()}, MONTH_S)
            progress("Rows for the classifier", done, self.table.size)

    def _tell_time_left(
        self,
        job: TableJob,
        stored: StoredRows[Row],
        sample: JudgedSample,
        runner: Runner,
        n_learned: int,
    ) -> None:
        """Say how long the judge will take over what is left to it, if its pace is known."""
        requests = runner.shared_account.spent.requests
        share_left = 1 - n_learned / len(self.questions)
        if requests and share_left:
            rows = len({stored.key(row) for row in self._unanswered(job, stored)})
            seconds = rows * share_left * sample.seconds / requests
            self.tell(f"The model has {rows:,} more texts to read: about {duration(seconds)}.")


def _usable_rows(table: Table, job: TableJob) -> Iterator[Row]:
    """Yield the rows that the job would ask about, and not refuse as blank or damaged."""
    for row in table.rows():
        try:
            with closing(job.task(row)) as task:
                next(task, None)
        except DecidedlyError:
            continue
        yield row
