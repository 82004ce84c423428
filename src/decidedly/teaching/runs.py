"""Runs a teaching, or a search for the rows that are most worth labelling."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from decidedly.errors import InputError, Setting
from decidedly.models.model import Model
from decidedly.models.resolving import ResolvedModel, resolve
from decidedly.progress import Progress, quietly
from decidedly.protocol.questions import Content
from decidedly.running.budget import Budget
from decidedly.teaching.labels import Labelled
from decidedly.teaching.reports import Teaching
from decidedly.teaching.use import resolve_judge

if TYPE_CHECKING:
    from decidedly.teaching.taught import Taught


JUDGE_CELLS = 300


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
        raise InputError(
            Setting("judge_cells"),
            " must be at least 1; ",
            Setting("model", "embed"),
            " uses no judge.",
        )
    course = await teach_all(labelled, _model_to_teach(model), judge_cells, budget, progress)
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
        model = resolve(model if model.kind == "embed" else "embed", needs="choices")
        if not known:
            return await worth_labelling(states, count, model, budget, progress)
        course = await teach_all(known, model, JUDGE_CELLS, budget, progress)
        known = Taught(course.lessons, "", "The labels")
    judge = resolve_judge(model, known.questions, known)
    return await worth_labelling(states, count, judge, budget, progress)


def _model_to_teach(model: Model) -> ResolvedModel:
    """A key for Jev does not make it the default here, as the point is to do without it."""
    if model.like_jev:
        raise InputError(Setting("like_jev"), " goes with asking, not with teaching.")
    return resolve(model, needs="choices", hosted=False)
