"""Asks plain questions from Python, about one text or about many."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from decidedly.errors import InputError, Setting
from decidedly.models.model import Model
from decidedly.protocol.questions import Content
from decidedly.running.blocking import blocking
from decidedly.running.budget import Budget
from decidedly.running.progress_bars import progress_bars
from decidedly.running.results import Answers
from decidedly.running.row_map import check_concurrency
from decidedly.running.runner import Runner
from decidedly.running.single import run_ask
from decidedly.running.task_files import QuestionsGiven, read_questions
from decidedly.tables.cases import TextColumns
from decidedly.tables.in_memory import fill_in_memory, table_of
from decidedly.tables.jobs import ask_job
from decidedly.tasks.ask import answering
from decidedly.tasks.ask.question_set import Questions
from decidedly.teaching.unlabelled.table_job import with_learning
from decidedly.teaching.use import accuracy_target, read_taught, resolve_judge

if TYPE_CHECKING:
    from decidedly.teaching.taught import Taught

_log = logging.getLogger(__name__)


async def ask_async(
    text: Content,
    questions: QuestionsGiven | None = None,
    *,
    model: str | Model | None = None,
    budget: Budget | None = None,
    taught: str | Path | None = None,
    accuracy: float | str | None = None,
    think: bool = False,
) -> Answers:
    """Answer questions about a text or an object.

    `questions` is a file, or maps each name to a question: a mapping, or the official SDK's object.
    `taught` is a file that `teach` wrote. With it, `questions` may be left out, and an `accuracy`
    such as 0.95 sets each `sure`. With `think`, the model reasons briefly first, and each answer
    has its `reason`.
    """
    taught_file = read_taught(taught)
    asked, state = _questions(questions, taught_file), answering.checked_state(text)
    judge = resolve_judge(model, asked, taught_file, think=think)
    target = accuracy_target(taught_file, accuracy, asked)
    with progress_bars() as progress:
        async with Runner.open(judge, budget, progress) as runner:
            return await run_ask(state, asked, runner, target)


async def ask_many_async(
    rows: Iterable[Any],
    questions: QuestionsGiven | None = None,
    *,
    text_column: str | Sequence[str] = (),
    model: str | Model | None = None,
    budget: Budget | None = None,
    concurrency: int | None = None,
    taught: str | Path | None = None,
    accuracy: float | str | None = None,
    think: bool = False,
    learn: bool | None = None,
    probabilities: bool = False,
    truncate: bool = False,
    fresh: bool = False,
) -> Any:
    """Return each row with the columns that `decidedly ask` adds.

    Strings or mappings give a list of dicts. A DataFrame or a Series, of pandas or Polars, gives a
    new DataFrame of the same library, with the same index.

    On a large table, a classifier that learns from the rows themselves answers a Choice in place of
    the embedded judge, if it passes a test against it. `learn` tries that on any table, or on none.

    With `truncate`, the start and the end of a text that is too long are read, and the column
    `decidedly_truncated` says so. Without it, such a row gets an error.

    Answers are stored as they come, so a call that is repeated asks only what is left. With
    `fresh`, every row is asked anew. `probabilities` adds a column for every option or tag.

    One budget covers all rows. If the run stops early, it warns and still returns every row; those
    without answers give the reason in `decidedly_error`.
    """
    check_concurrency(concurrency)
    taught_file = read_taught(taught)
    asked, table = _questions(questions, taught_file), table_of(rows)
    texts = TextColumns(table, [text_column] if isinstance(text_column, str) else text_column)
    judge = resolve_judge(model, asked, taught_file, think=think)
    target = accuracy_target(taught_file, accuracy, asked)
    job = ask_job(table, texts, asked, target, probabilities=probabilities, reasons=judge.think)
    job = with_learning(job, table, judge, questions=asked, learn=learn, tell=_log.warning)
    return await fill_in_memory(
        table, job, judge, budget, concurrency, fresh=fresh, truncate=truncate
    )


def _questions(given: QuestionsGiven | None, taught: "Taught | None") -> Questions:
    """Return the questions that were given, or else those that were taught."""
    if given is not None:
        return read_questions(given)
    if taught is None:
        raise InputError("Give ", Setting("questions"), ", or a file as ", Setting("taught"), ".")
    return taught.questions


ask = blocking(ask_async)
ask_many = blocking(ask_many_async)
