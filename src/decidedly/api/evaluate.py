"""The `evaluate` function, which measures how often a model gives a user's labels."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from decidedly.errors import ModelError
from decidedly.evals.recording import RunOptions
from decidedly.evals.suites.questions.cases import evaluation_cases
from decidedly.evals.suites.questions.figures import Evaluation
from decidedly.evals.suites.questions.run import run_questions
from decidedly.evals.suites.questions.scores import score_questions
from decidedly.models.model import Model
from decidedly.running.blocking import blocking
from decidedly.running.budget import Budget
from decidedly.running.progress_bars import progress_bars
from decidedly.running.task_files import QuestionsGiven, read_questions
from decidedly.tables.cases import TextColumns
from decidedly.tables.in_memory import open_cases
from decidedly.tables.layout import LayoutSettings
from decidedly.teaching.use import read_taught, resolve_judge, warn_if_taught_on


async def evaluate_async(
    cases: str | Path | Iterable[Mapping[str, Any]],
    questions: QuestionsGiven | None = None,
    *,
    text_column: str | Sequence[str] = (),
    model: str | Model | Sequence[str | Model] | None = None,
    budget: Budget | None = None,
    concurrency: int | None = None,
    taught: str | Path | None = None,
    limit: int | None = None,
    **layout: Unpack[LayoutSettings],
) -> Evaluation:
    """Return the figures that `decidedly eval questions --json` prints, as attributes.

    `cases` is a table's path, a list of mappings or a DataFrame, with each question's labels under
    its name. `questions` may be left out if they come with `taught` or with each row. `model` may
    list several to compare, and `limit` takes a random sample of that many rows.
    `sheet`, `header_row`, `separator`, `encoding` and `quoting` settle how a file is read.

    A row whose call fails counts as wrong, and in `failed`. If all fail, this raises the reason.
    """
    taught_file = read_taught(taught)
    asked = taught_file.questions if taught_file else None
    if questions is not None:
        asked = read_questions(questions)
    named = [model] if isinstance(model, str) or not isinstance(model, Sequence) else model
    models = [resolve_judge(one, asked, taught_file) for one in dict.fromkeys(named or [None])]
    columns = [text_column] if isinstance(text_column, str) else text_column
    with open_cases(cases, columns, layout) as table:
        sample = evaluation_cases(table, TextColumns(table, columns), asked, limit)
    warn_if_taught_on(taught_file, [case.state for case in sample.values()])
    with progress_bars() as progress:
        options = RunOptions(concurrency=concurrency, progress=progress)
        record = await run_questions(sample, models, budget or Budget(), options)
    if all(row.failed for row in record.rows):
        raise ModelError(f"Every call failed. The first said: {record.rows[0].error}")
    return Evaluation.of([scores.figures for scores in score_questions(record)])


evaluate = blocking(evaluate_async)
