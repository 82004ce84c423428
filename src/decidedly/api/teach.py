"""The `teach` function, which learns questions from labels and writes a taught file."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from decidedly.errors import InputError, Setting
from decidedly.files.outputs import check_outputs
from decidedly.models.model import Model, as_model
from decidedly.running.blocking import blocking
from decidedly.running.budget import Budget
from decidedly.running.progress_bars import progress_bars
from decidedly.running.task_files import QuestionsGiven, read_questions
from decidedly.tables.cases import TextColumns, labelled_cases
from decidedly.tables.in_memory import open_cases
from decidedly.tables.layout import LayoutSettings
from decidedly.teaching.labels import labels_of_cases
from decidedly.teaching.reports import Teaching
from decidedly.teaching.runs import JUDGE_CELLS, UnlabelledTable, check_taught_output, run_teach


async def teach_async(
    cases: str | Path | Iterable[Mapping[str, Any]] | None,
    questions: QuestionsGiven,
    *,
    output: str | Path,
    unlabelled: str | Path | Iterable[Any] | None = None,
    text_column: str | Sequence[str] = (),
    model: str | Model | None = None,
    budget: Budget | None = None,
    judge_cells: int = JUDGE_CELLS,
    learn: bool = False,
    **layout: Unpack[LayoutSettings],
) -> Teaching:
    """Learn from labels, and write the file that `ask(..., taught=output)` answers with.

    `cases` is a table's path, a list of mappings or a DataFrame, with each question's labels under
    its name. The model is local unless another is named; `"embed"` needs no judge at all.
    `unlabelled` is another table, whose texts are learned from too. With it, `cases` may be None.
    `learn` says that a server's model may be learned from, which Jev never is.
    `sheet`, `header_row`, `separator`, `encoding` and `quoting` settle how a file is read.
    """
    if cases is None and unlabelled is None:
        raise InputError("Give ", Setting("cases"), ", ", Setting("unlabelled"), " or both.")
    sources = [Path(given) for given in (cases, unlabelled) if isinstance(given, str | PathLike)]
    questions_file = Path(questions) if isinstance(questions, str | PathLike) else None
    check_outputs([Path(output)], [*sources, questions_file])
    check_taught_output(Path(output))
    asked = read_questions(questions)
    columns = [text_column] if isinstance(text_column, str) else text_column
    with ExitStack() as opened:
        labelled, pool = {}, None
        if cases is not None:
            table = opened.enter_context(open_cases(cases, columns, layout))
            labelled = labels_of_cases(
                labelled_cases(table, TextColumns(table, columns), asked), asked
            )
        if unlabelled is not None:
            table = opened.enter_context(open_cases(unlabelled, columns, layout))
            pool = UnlabelledTable(table, TextColumns(table, columns), asked)
        teaching, _ = await run_teach(
            labelled,
            Path(output),
            as_model(model),
            budget,
            judge_cells,
            opened.enter_context(progress_bars()),
            learn=learn,
            sources=sources,
            unlabelled=pool,
        )
    return teaching


teach = blocking(teach_async)
