"""The two jobs of `teach`, for every front door: teaching, and suggesting rows to label.

The modules that do the work are imported late, since they load numpy and scikit-learn.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from decidedly.errors import InputError, Setting
from decidedly.models.model import Model
from decidedly.models.resolving import resolve
from decidedly.progress import Progress, quietly
from decidedly.protocol.questions import Content
from decidedly.running.budget import Budget
from decidedly.teaching.labels import Labelled
from decidedly.teaching.reports import Teaching
from decidedly.teaching.use import resolve_judge

if TYPE_CHECKING:
    from decidedly.teaching.taught import Taught

# The default budget for the judge's trial. A cell is one question about one short text.
JUDGE_CELLS = 300


async def run_teach(
    labelled: Mapping[str, Labelled],
    output: Path,
    model: Model,
    budget: Budget | None,
    judge_cells: int,
    progress: Progress = quietly,
) -> tuple[Teaching, "Taught"]:
    """Teach the questions and write the taught file. Return its figures, and the file for use."""
    from decidedly.teaching.taught import Taught
    from decidedly.teaching.taught_file import write_taught_file
    from decidedly.teaching.training import train

    if judge_cells < 1:
        raise InputError(
            Setting("judge_cells"),
            " must be at least 1; ",
            Setting("model", "embed"),
            " uses no judge.",
        )
    if model.like_jev:
        raise InputError(Setting("like_jev"), " goes with asking, not with teaching.")
    # A key for Jev does not make it the default here, as the point is to do without it.
    resolved = resolve(model, needs="choices", hosted=False)
    trained = await train(labelled, resolved, judge_cells, budget, progress)
    checksum = write_taught_file(output, trained.file)
    teaching = Teaching(output=str(output), questions=trained.reports, **vars(trained.spent))
    return teaching, Taught(trained.file, checksum, str(output))


async def suggest_rows(
    states: Sequence[Content],
    count: int,
    known: "Taught | Mapping[str, Labelled]",
    model: Model,
    budget: Budget,
    progress: Progress = quietly,
) -> list[int]:
    """Return the indices of up to `count` states that are worth labelling, the most useful first.

    `known` is a taught file, or the labels so far, which may be none. Labels are first learned with
    an encoder alone, which takes seconds.
    """
    from decidedly.teaching.suggestions import most_worth_labelling
    from decidedly.teaching.taught import Taught
    from decidedly.teaching.training import train

    if isinstance(known, Mapping):
        model = resolve(model if model.kind == "embed" else "embed", needs="choices")
        if not known:
            return await most_worth_labelling(states, count, model, budget, progress)
        trained = await train(known, model, JUDGE_CELLS, budget, progress)
        known = Taught(trained.file, fingerprint="", source="The labels")
    judge = resolve_judge(model, known.questions, known)
    return await most_worth_labelling(states, count, judge, budget, progress)
