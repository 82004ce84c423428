"""The `teach` function, which learns questions from labels and writes a taught file."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any

from decidedly.files.outputs import check_outputs
from decidedly.models.model import Model, as_model
from decidedly.running.blocking import blocking
from decidedly.running.budget import Budget
from decidedly.running.task_files import QuestionsGiven, read_questions
from decidedly.tables.cases import TextColumns, labelled_cases
from decidedly.tables.in_memory import table_of
from decidedly.tables.reading import open_table
from decidedly.tables.table import Table
from decidedly.teaching.labels import labels_of_cases
from decidedly.teaching.reports import Teaching
from decidedly.teaching.runs import JUDGE_CELLS, run_teach


async def teach_async(
    cases: str | Path | Iterable[Mapping[str, Any]],
    questions: QuestionsGiven,
    *,
    output: str | Path,
    text_column: str | Sequence[str] = (),
    model: str | Model | None = None,
    budget: Budget | None = None,
    judge_cells: int = JUDGE_CELLS,
) -> Teaching:
    """Learn from labels, and write the file that `ask(..., taught=output)` answers with.

    `cases` is a table's path, a list of mappings or a DataFrame, with each question's labels under
    its name. The model is local unless another is named; `"embed"` needs no judge at all.
    """
    files = [Path(given) for given in (cases, questions) if isinstance(given, str | PathLike)]
    check_outputs([Path(output)], files)
    asked = read_questions(questions)
    columns = [text_column] if isinstance(text_column, str) else text_column
    with _open_cases(cases, columns) as table:
        rows = labelled_cases(table, TextColumns(table, columns), asked)
    labelled = labels_of_cases(rows, asked)
    teaching, _ = await run_teach(labelled, Path(output), as_model(model), budget, judge_cells)
    return teaching


teach = blocking(teach_async)


def _open_cases(
    cases: str | Path | Iterable[Mapping[str, Any]], text_columns: Sequence[str]
) -> AbstractContextManager[Table]:
    if isinstance(cases, str | PathLike):
        return open_table(Path(cases), text_columns)
    return nullcontext(table_of(cases))
