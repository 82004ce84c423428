"""Asking plain questions from Python."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from decidedly.api.taught import promise_of, read_taught, taught_model
from decidedly.errors import DecidedlyError, InputError
from decidedly.files.documents import read_document
from decidedly.files.table_output import ERROR, check_free, joined
from decidedly.files.tables import TEXT, Row, Table
from decidedly.models.model import Model, as_model
from decidedly.protocol.questions import Choice, Content
from decidedly.running.blocking import blocking
from decidedly.running.budget import Budget
from decidedly.running.results import Answers
from decidedly.running.runner import Runner
from decidedly.running.side_by_side import check_concurrency
from decidedly.running.tables.cases import Texts
from decidedly.running.tables.jobs import Cells, ask_job
from decidedly.running.tables.journal import TableJournal
from decidedly.tasks.ask import answering
from decidedly.tasks.ask.answering import Promise
from decidedly.tasks.ask.question_set import Questions, parse_questions

QuestionsGiven: TypeAlias = str | Path | Mapping[str, Any]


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
    judge, promise = _prepared(model, asked, taught, accuracy)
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
    texts = Texts(table, [text_column] if isinstance(text_column, str) else text_column)
    judge, promise = _prepared(model, asked, taught, accuracy)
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


def read_questions(questions: QuestionsGiven) -> Questions:
    if isinstance(questions, str | PathLike):
        return parse_questions(read_document(questions), str(questions))
    return parse_questions(questions)


def judge_for(model: Model, questions: Questions | None) -> Model:
    """The model, or the default one, if it can answer such questions."""
    judge = model.or_default("judge").for_questions()
    choices = all(isinstance(it, Choice) for it in (questions or {}).values())
    return judge if choices else judge.for_any_question()


def _prepared(
    model: str | Model | None, asked: Questions, path: str | Path | None, level: float | str | None
) -> tuple[Model, Promise | None]:
    taught = read_taught(path)
    judge = judge_for(taught_model(as_model(model), taught, asked), asked)
    return judge, promise_of(taught, level, asked)


async def run_ask(
    state: Content, questions: Questions, runner: Runner, promise: Promise | None = None
) -> Answers:
    answers, spent = await runner.run(answering.ask(state, questions, promise))
    return Answers(answers=answers, **vars(spent))


def table_of(rows: Any) -> Table:
    """Strings, mappings or a DataFrame. No row is skipped, so that results line up with them."""
    if isinstance(rows, str | bytes | PathLike | Mapping) or not isinstance(rows, Iterable):
        raise InputError("The rows must be a list of strings or of mappings, or a DataFrame.")
    if hasattr(rows, "columns") and hasattr(rows, "to_dict"):
        rows = rows.to_dict(orient="records")
    listed = [
        Row(
            f"row {n}",
            {str(k): v for k, v in it.items()} if isinstance(it, Mapping) else {TEXT: it},
        )
        for n, it in enumerate(rows, 1)
    ]
    return Table.of("The table", lambda: iter(listed))
