"""Asking plain questions from Python."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from decidedly.errors import DecidedlyError
from decidedly.models.model import Model
from decidedly.protocol.questions import Content
from decidedly.running.blocking import blocking
from decidedly.running.budget import Budget
from decidedly.running.results import Answers
from decidedly.running.row_map import check_concurrency
from decidedly.running.runner import Runner
from decidedly.running.single import run_ask
from decidedly.running.task_files import QuestionsGiven, read_questions
from decidedly.tables.cases import TextColumns
from decidedly.tables.in_memory import table_of
from decidedly.tables.jobs import Cells, ask_job
from decidedly.tables.journal import TableJournal
from decidedly.tables.output import ERROR, check_free, joined
from decidedly.tables.table import Row
from decidedly.tasks.ask import answering
from decidedly.teaching.use import accuracy_target, read_taught, resolve_judge


async def ask_async(
    text: Content,
    questions: QuestionsGiven,
    *,
    model: str | Model | None = None,
    budget: Budget | None = None,
    taught: str | Path | None = None,
    accuracy: float | str | None = None,
) -> Answers:
    """Answer questions about a text or an object.

    `questions` is a file, or maps each name to a question: a mapping, or the official SDK's object.
    `taught` is a file that `teach` wrote. With it, an `accuracy` such as 0.95 sets each `sure`.
    """
    asked, state = read_questions(questions), answering.checked_state(text)
    lessons = read_taught(taught)
    judge = resolve_judge(model, asked, lessons)
    promise = accuracy_target(lessons, accuracy, asked)
    async with Runner.open(judge, budget) as runner:
        return await run_ask(state, asked, runner, promise)


async def ask_many_async(
    rows: Iterable[str | Mapping[str, Any]],
    questions: QuestionsGiven,
    *,
    text_column: str | Sequence[str] = (),
    model: str | Model | None = None,
    budget: Budget | None = None,
    concurrency: int | None = None,
    taught: str | Path | None = None,
    accuracy: float | str | None = None,
) -> list[dict[str, Any]]:
    """Each row with the columns that `decidedly ask` adds, ready for `pandas.DataFrame`.

    One budget covers all rows. If the run stops early, it warns and still returns every row; those
    without answers give the reason in `decidedly_error`.
    """
    check_concurrency(concurrency)
    asked, table = read_questions(questions), table_of(rows)
    texts = TextColumns(table, [text_column] if isinstance(text_column, str) else text_column)
    lessons = read_taught(taught)
    judge = resolve_judge(model, asked, lessons)
    promise = accuracy_target(lessons, accuracy, asked)
    job = ask_job(table, texts, asked, promise)
    check_free(table, job.columns)
    results: list[Cells] = []

    def deliver(row: Row, result: Cells | DecidedlyError) -> None:
        cells = {ERROR: str(result)} if isinstance(result, DecidedlyError) else result
        results.append(joined(row, dict.fromkeys(job.columns) | cells))

    with TableJournal.open(job, {}) as journal:
        async with Runner.open(judge, budget) as runner:
            try:
                await runner.map(job.task, table.rows(), deliver, journal, concurrency)
            except DecidedlyError as error:
                if all(result[ERROR] for result in results):
                    raise
                warnings.warn(f"Not every row was asked: {error}", stacklevel=1)
                for row in list(table.rows())[len(results) :]:
                    deliver(row, error)
    return results


ask = blocking(ask_async)
ask_many = blocking(ask_many_async)
