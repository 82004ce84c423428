"""Estimates what `teach` would take, without asking or fitting anything.

The search decides as it goes how much the judge reads, so the estimate lies between the least that
it surely reads and the most that it may. Features that are already stored are counted all the same.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from decidedly.models.resolving import ResolvedModel
from decidedly.models.versions import encoder_named
from decidedly.progress import Progress
from decidedly.protocol.questions import Choice, Question, Request
from decidedly.running.dry_run import START_S, DryRun, Estimate
from decidedly.tasks.task import send
from decidedly.teaching.examples import Examples, prepare_examples
from decidedly.teaching.features.kinds import FeatureKind
from decidedly.teaching.labels import Labelled
from decidedly.teaching.plan import Plan, plan_for
from decidedly.teaching.selection import thresholds
from decidedly.teaching.selection.scope import SearchScope

# Putting this to an encoder has it read a text.
_ANY_CHOICE = Choice(criteria={"one": None, "other": None})
# Loading scikit-learn and cross-validating take about this long.
_FITTING_S = 3.0


class _Cell(NamedTuple):
    text: str
    question: Question


async def estimate_teaching(
    labelled: Mapping[str, Labelled], model: ResolvedModel, judge_cells: int, progress: Progress
) -> Estimate:
    """Return the model's untaught requests, and the seconds of the whole run if they are known."""
    given = [prepare_examples(name, labels) for name, labels in labelled.items()]
    plan = plan_for(given, model, judge_cells)
    questions = [plan.within_bound(examples) for examples in given]
    first_sample = [
        _Cell(text, examples.question)
        for examples in questions
        for text in examples.texts[: plan.scope(examples).first_sample_size]
    ]
    untaught = await _dry_run(model, first_sample, progress)
    if untaught.seconds is None or not model.back_end.local:
        return untaught
    seconds = START_S + _FITTING_S + await _encoding_seconds(plan, questions, progress)
    if model.back_end.embedded and first_sample:
        scopes = [plan.scope(examples) for examples in questions]
        least, most = sum(map(_first_sample_tokens, scopes)), sum(map(_most_tokens, scopes))
        seconds += untaught.seconds * math.sqrt(most / least)
    return Estimate(untaught.spent, round(seconds, 1))


def _first_sample_tokens(scope: SearchScope) -> int:
    return sum(scope.tokens_to_read("untaught")[: scope.first_sample_size])


def _most_tokens(scope: SearchScope) -> int:
    """Return the judge's tokens if its untaught sample grows in full, and its features win."""
    untaught = sum(scope.tokens_to_read("untaught")[: scope.max_sample_size])
    features = sum(scope.tokens_to_read(FeatureKind.HIDDEN_STATE))
    return min(scope.judge_tokens, untaught + 2 * features)


async def _encoding_seconds(plan: Plan, questions: Sequence[Examples], progress: Progress) -> float:
    """Time the small encoder on some of the texts, and take the others' speeds from that."""
    texts = dict.fromkeys(text for examples in questions for text in examples.texts)
    small = plan.encoders.get(FeatureKind.EMBEDDING, encoder_named())
    timed = await _dry_run(small, [_Cell(text, _ANY_CHOICE) for text in texts], progress)
    speeds = thresholds.ENCODER_SPEEDS
    times_as_long = sum(speeds[FeatureKind.EMBEDDING] / speeds[kind] for kind in plan.encoders)
    return max(0, (timed.seconds or 0) - START_S) * times_as_long


async def _dry_run(model: ResolvedModel, cells: Sequence[_Cell], progress: Progress) -> Estimate:
    dry_run = DryRun[_Cell, object](
        model,
        lambda cell: send(Request(state=cell.text, questions={"question": cell.question})),
        lambda cell: len(cell.text) + 1,
        progress=progress,
    )
    return await dry_run.run(cells, lambda cell, result: None)
