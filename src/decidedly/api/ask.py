"""Asks plain questions from Python, about one text or about many."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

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
from decidedly.tables.in_memory import fill_in_memory, table_of
from decidedly.tables.jobs import ask_job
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
    taught_file = read_taught(taught)
    judge = resolve_judge(model, asked, taught_file)
    target = accuracy_target(taught_file, accuracy, asked)
    async with Runner.open(judge, budget) as runner:
        return await run_ask(state, asked, runner, target)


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
    probabilities: bool = False,
    fresh: bool = False,
) -> list[dict[str, Any]]:
    """Return each row with the columns that `decidedly ask` adds, ready for `pandas.DataFrame`.

    Answers are stored as they come, so a call that is repeated asks only what is left. With
    `fresh`, every row is asked anew. `probabilities` adds a column for every option or tag.

    One budget covers all rows. If the run stops early, it warns and still returns every row; those
    without answers give the reason in `decidedly_error`.
    """
    check_concurrency(concurrency)
    asked, table = read_questions(questions), table_of(rows)
    texts = TextColumns(table, [text_column] if isinstance(text_column, str) else text_column)
    taught_file = read_taught(taught)
    judge = resolve_judge(model, asked, taught_file)
    target = accuracy_target(taught_file, accuracy, asked)
    job = ask_job(table, texts, asked, target, probabilities=probabilities)
    return await fill_in_memory(table, job, judge, budget, concurrency, fresh=fresh)


ask = blocking(ask_async)
ask_many = blocking(ask_many_async)
