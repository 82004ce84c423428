"""Scores a selected classifier for the user, and finds what to warn of in it or in the labels."""

from collections.abc import Iterator

import numpy as np

from decidedly.checks import quoted
from decidedly.errors import shortened
from decidedly.tasks.ask.question_set import YES, outcomes
from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.examples import Examples, contradictions
from decidedly.teaching.reports import Learned, Tally, Unread
from decidedly.teaching.selection import thresholds
from decidedly.teaching.selection.search import SearchResult
from decidedly.teaching.selection.targets import Targets

# A label looks wrong when a fit that has not seen it gives it less than this, divided by the number
# of other outcomes, and gives one of those more than the second figure.
_UNLIKELY_LABEL = 0.08
_LIKELY_ALTERNATIVE = 0.5
_F1_DECIMALS = 4
_SHOWN_CHARS = 100
_SHOWN_OUTCOMES = 5


def report_on(
    examples: Examples, result: SearchResult, baseline: FloatArray, unread: Unread | None
) -> Learned:
    """Return one question's figures and warnings. `baseline` has the predictions of TF-IDF."""
    targets = examples.targets
    kinds = result.classifier.feature_kinds if result.classifier else []
    warnings = [
        *_unlabelled_outcome_warnings(examples, result),
        *_baseline_warnings(targets, result),
        *_contradiction_warnings(examples),
        *_wrong_label_warnings(examples, result),
    ]
    return Learned(
        evidence=[kind.value for kind in kinds],
        labels=len(examples),
        near_copies=len(examples) - targets.n_originals,
        hard=targets.n_originals - targets.n_counted,
        counted=targets.n_counted,
        majority=int(targets.accepted[: targets.n_counted].sum(axis=0).max()),
        tfidf=_tally(examples, baseline),
        before=_tally(examples, result.untaught),
        after=_tally(examples, result.held_out),
        unread=unread,
        warnings=warnings,
        unlabelled=len(examples.unlabelled),
    )


def _tally(examples: Examples, probabilities: FloatArray | None) -> Tally | None:
    """Score the answers to those examples that count, or return None if there are none."""
    targets = examples.targets
    if probabilities is None or min(len(probabilities), targets.n_counted) == 0:
        return None
    probabilities = probabilities[: targets.n_counted]
    f1 = None
    if targets.question_type == "noul":
        yes = outcomes(examples.question).index(YES)
        f1 = round(targets.f1(probabilities, yes), _F1_DECIMALS)
    return Tally(n=len(probabilities), correct=int(targets.correct(probabilities).sum()), f1=f1)


def _unlabelled_outcome_warnings(examples: Examples, result: SearchResult) -> Iterator[str]:
    outcome_names = outcomes(examples.question)
    names = [quoted(outcome_names[outcome]) for outcome in examples.targets.unlabelled_outcomes]
    if not names:
        return
    warning = f"no label is {', '.join(names[:_SHOWN_OUTCOMES])}"
    if len(names) > _SHOWN_OUTCOMES:
        warning += " and more"
    if result.untaught_outcomes:
        warning += ", so the untaught model is still asked"
    yield f"{warning}."


def _baseline_warnings(targets: Targets, result: SearchResult) -> Iterator[str]:
    baseline = _unbeaten_baseline(targets, result) if result.classifier else None
    if baseline:
        yield f"it scores below {baseline}. Cross-validation is harsh on few labels, so add more."


def _unbeaten_baseline(targets: Targets, result: SearchResult) -> str | None:
    """Return the name of a baseline that gets more examples right than the classifier does."""
    rare_side = targets.rare_side
    if rare_side is not None and targets.f1(result.held_out, rare_side) >= thresholds.USEFUL_F1:
        return None
    is_right = targets.correct(result.held_out[: targets.n_counted])
    if result.untaught is not None:
        was_right = targets.correct(result.untaught[: len(is_right)])
        if is_right[: len(was_right)].sum() < was_right.sum():
            return "the untaught model"
    commonest = targets.accepted[: len(is_right)].sum(axis=0).max()
    return "always giving the commonest label" if is_right.sum() < commonest else None


def _contradiction_warnings(examples: Examples) -> Iterator[str]:
    for group in contradictions(examples):
        listed = ", ".join(f"{label.place} has {quoted(label.accepted[0])}" for label in group)
        yield f"equal texts have different labels: {listed}."


def _wrong_label_warnings(examples: Examples, result: SearchResult) -> Iterator[str]:
    """Yield a warning for each label that cross-validation finds unlikely, the worst first."""
    if result.classifier is None:
        return
    outcome_names = outcomes(examples.question)
    held_out = result.held_out
    of_label = (held_out * examples.targets.accepted[: len(held_out)]).sum(axis=1)
    is_unlikely = of_label < _UNLIKELY_LABEL / (len(outcome_names) - 1)
    suspects = np.flatnonzero(is_unlikely & (held_out.max(axis=1) > _LIKELY_ALTERNATIVE))
    for row in sorted(suspects.tolist(), key=lambda row: of_label[row]):
        label = examples.labels[row]
        predicted = outcome_names[held_out[row].argmax()]
        one_line = " ".join(examples.texts[row].split())
        yield (
            f"{label.place} is labelled {quoted(label.accepted[0])} but looks like "
            f"{quoted(predicted)} ({held_out[row].max():.0%}): {shortened(one_line, _SHOWN_CHARS)}"
        )
