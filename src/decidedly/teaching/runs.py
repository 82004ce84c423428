"""The two jobs of `teach`, for every front door: teaching, and suggesting rows to label.

The modules that do the work are imported late, since they load numpy and scikit-learn.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from decidedly.errors import InputError, Setting
from decidedly.files.outputs import check_replaceable
from decidedly.files.permissions import Sources
from decidedly.models.model import Model
from decidedly.models.resolving import ResolvedModel, resolve
from decidedly.progress import Progress, quietly
from decidedly.protocol.questions import Content
from decidedly.running.budget import Budget
from decidedly.tables.cases import TextColumns
from decidedly.tables.table import Table
from decidedly.tasks.ask.question_set import Questions
from decidedly.teaching.labels import Labelled
from decidedly.teaching.reports import Teaching
from decidedly.teaching.selection.thresholds import DEFAULT_JUDGE_CELLS
from decidedly.teaching.unlabelled.policy import fitting_sample
from decidedly.teaching.use import resolve_judge

if TYPE_CHECKING:
    from decidedly.teaching.suggestions import Suggestion
    from decidedly.teaching.taught import Taught

# The default bound on the work of teaching. A cell is one question about one short text.
JUDGE_CELLS = DEFAULT_JUDGE_CELLS


class UnlabelledTable(NamedTuple):
    """A table of texts that have no labels, and the questions to learn about them."""

    table: Table
    texts: TextColumns
    questions: Questions

    def sample(self) -> list[Content]:
        """Return the distinct texts, or a random sample if they are very many."""
        states = (state for row in self.table.rows() if (state := self.texts.of(row)))
        return fitting_sample(states, lambda state: state)


def check_taught_output(output: Path | None) -> None:
    """Refuse to write a taught file over anything but an earlier one."""
    from decidedly.teaching.taught_file import FORMAT

    check_replaceable(output, FORMAT)


def model_to_teach(model: Model, judge_cells: int) -> ResolvedModel:
    """Resolve the model that is to be taught, or refuse settings that teaching cannot use."""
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
    return resolve(model, needs="choices", hosted=False)


async def run_teach(
    labelled: Mapping[str, Labelled],
    output: Path,
    model: Model,
    budget: Budget | None,
    judge_cells: int,
    progress: Progress = quietly,
    *,
    learn: bool = False,
    sources: Sources = (),
    unlabelled: UnlabelledTable | None = None,
) -> tuple[Teaching, "Taught"]:
    """Teach the questions and write the taught file. Return its figures, and the file for use.

    `learn` says that a server's model may be learned from. `sources` are the files of the texts.
    With an `unlabelled` table, `labelled` may be empty.
    """
    from decidedly.teaching.features.texts import canonical_text
    from decidedly.teaching.label_digests import remember_labels
    from decidedly.teaching.taught import Taught
    from decidedly.teaching.taught_file import write_taught_file
    from decidedly.teaching.training import train
    from decidedly.teaching.unlabelled.saving import train_without_labels

    resolved = model_to_teach(model, judge_cells)
    if unlabelled and not labelled:
        trained = await train_without_labels(*unlabelled, resolved, budget, progress, learn=learn)
    else:
        texts = list(map(canonical_text, unlabelled.sample())) if unlabelled else []
        trained = await train(
            labelled, resolved, judge_cells, budget, progress, learn=learn, unlabelled=texts
        )
    checksum = write_taught_file(output, trained.file, sources)
    remember_labels(checksum, map(canonical_text, _labelled_states(labelled)))
    teaching = Teaching(output=str(output), questions=trained.reports, **vars(trained.spent))
    return teaching, Taught(trained.file, checksum, str(output))


async def suggest_rows(
    states: Sequence[Content],
    count: int,
    labelled: Mapping[str, Labelled],
    taught: "Taught | None",
    model: Model,
    budget: Budget,
    progress: Progress = quietly,
) -> list["Suggestion"]:
    """Return up to `count` states that have no label yet: hard ones and random ones in turn.

    `labelled` holds the labels so far, which may be none. With no taught file they are first
    learned with an encoder alone, which takes seconds.
    """
    from decidedly.teaching.suggestions import suggest, unlabelled_indices
    from decidedly.teaching.taught import Taught
    from decidedly.teaching.training import train

    pool = unlabelled_indices(states, _labelled_states(labelled), taught)
    if taught is None:
        model = resolve(model if model.kind == "embed" else "embed", needs="choices")
        if not labelled:
            return await suggest(states, pool, count, model, budget, progress)
        trained = await train(labelled, model, JUDGE_CELLS, budget, progress)
        taught = Taught(trained.file, fingerprint="", source="The labels")
    judge = resolve_judge(model, taught.questions, taught)
    return await suggest(states, pool, count, judge, budget, progress)


def _labelled_states(labelled: Mapping[str, Labelled]) -> list[Content]:
    return [label.state for question in labelled.values() for label in question.labels]
