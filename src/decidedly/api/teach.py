"""Teaching from Python."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from decidedly.api.ask import QuestionsGiven, read_questions, table_of
from decidedly.errors import InputError
from decidedly.files.outputs import check_outputs
from decidedly.files.tables import open_table
from decidedly.models.model import Model, as_model
from decidedly.progress import Progress, quietly
from decidedly.protocol.questions import Content
from decidedly.running.blocking import blocking
from decidedly.running.budget import Budget
from decidedly.running.tables.cases import Texts, labelled_cases
from decidedly.teaching.labels import Labelled, labels_of_cases
from decidedly.teaching.reports import Teaching

if TYPE_CHECKING:
    from decidedly.teaching.taught import Taught

JUDGE_CELLS = 300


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
    files = [Path(it) for it in (cases, questions) if isinstance(it, str | PathLike)]
    check_outputs([Path(output)], files)
    asked = read_questions(questions)
    columns = [text_column] if isinstance(text_column, str) else text_column
    from_file = isinstance(cases, str | PathLike)
    with open_table(files[0], columns) if from_file else nullcontext(table_of(cases)) as table:
        labelled = labels_of_cases(labelled_cases(table, Texts(table, columns), asked), asked)
    teaching, _ = await run_teach(labelled, Path(output), as_model(model), budget, judge_cells)
    return teaching


teach = blocking(teach_async)


async def run_teach(
    labelled: Mapping[str, Labelled],
    output: Path,
    model: Model,
    budget: Budget | None,
    judge_cells: int,
    progress: Progress = quietly,
) -> tuple[Teaching, "Taught"]:
    from decidedly.teaching.taught import Taught
    from decidedly.teaching.taught_file import write_lessons
    from decidedly.teaching.teacher import teach_all

    if judge_cells < 1:
        raise InputError("--judge-cells must be at least 1; --model embed uses no judge.")
    course = await teach_all(labelled, pupil(model), judge_cells, budget, progress)
    taught = Taught(course.lessons, write_lessons(output, course.lessons), str(output))
    return Teaching(output=str(output), questions=course.learned, **vars(course.spent)), taught


async def suggest_rows(
    states: Sequence[Content],
    count: int,
    known: "Taught | Mapping[str, Labelled]",
    model: Model,
    budget: Budget,
    progress: Progress = quietly,
) -> list[int]:
    """Bare labels are first learned with embeddings alone, which takes seconds."""
    from decidedly.teaching.suggesting import worth_labelling
    from decidedly.teaching.taught import Taught
    from decidedly.teaching.teacher import teach_all

    if isinstance(known, Mapping):
        model = model if model.kind == "embed" else Model("embed")
        if not known:
            return await worth_labelling(states, count, model, budget, progress)
        course = await teach_all(known, model, JUDGE_CELLS, budget, progress)
        known = Taught(course.lessons, "", "The labels")
    return await worth_labelling(states, count, known.on(model, known.questions), budget, progress)


def pupil(model: Model) -> Model:
    """A key for Jev does not make it the default here, as the point is to do without it."""
    if model.like_jev:
        raise InputError("--like-jev goes with asking, not with teaching.")
    return model.or_default("judge", hosted=False).for_questions()
