"""Finds the probability from which taught answers are right as often as the user demands.

Thresholds are tested in a fixed order, each by its exact binomial lower bound on the held-out
answers, and testing stops at the first failure (Learn then Test, by fixed sequence). So trying many
costs no confidence, provided that the order does not depend on which answers were right.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.taught_file import HeldOutAnswers, TaughtQuestion

CONFIDENCE = 0.9

# The thresholds that are tested are these quantiles of the held-out probabilities.
_QUANTILES = np.linspace(0, 1, 51)


@dataclass(frozen=True)
class SureThreshold:
    """The point from which answers are marked sure. `teach --json` prints these fields."""

    least: float  # the lowest probability that is sure
    share: float  # the share of the held-out answers that reach it


class ExplainedThreshold(NamedTuple):
    """A question's threshold, and a line for the user on what it means or why there is none."""

    threshold: SureThreshold | None
    message: str


def sure_threshold(held_out: HeldOutAnswers, accuracy: float) -> SureThreshold | None:
    """Return the lowest threshold that is shown to give this accuracy, if any is."""
    if held_out.count < _labels_needed(accuracy):
        return None
    probabilities = np.array(held_out.right + held_out.wrong)
    descending = np.unique(np.quantile(probabilities, _QUANTILES, method="lower"))[::-1]
    is_sure = probabilities >= descending[:, None]  # a row for each threshold
    n_sure = is_sure.sum(axis=1)
    n_right = is_sure[:, : len(held_out.right)].sum(axis=1)
    bounds = _lower_bound(n_right, n_sure)

    # The highest thresholds admit too few answers to pass. So testing starts where it is likeliest
    # to succeed, judging by the probabilities alone and not by which answers were right.
    expected_right = is_sure @ probabilities
    start = int(_lower_bound(expected_right, n_sure).argmax())
    lowest_passed = None
    for index in range(start, len(descending)):
        if bounds[index] < accuracy:
            break
        share = float(n_sure[index] / (held_out.count + held_out.strangers))
        lowest_passed = SureThreshold(least=float(descending[index]), share=share)
    return lowest_passed


def explain_threshold(
    name: str, taught: TaughtQuestion | None, accuracy: float
) -> ExplainedThreshold:
    """Return a question's threshold with its explanation. `taught` is None if it was not."""
    percent = f"{accuracy * 100:g}%"
    threshold = None if taught is None else sure_threshold(taught.held_out, accuracy)
    if threshold is None:
        reason = _why_no_threshold(taught, accuracy)
        message = f"{name}: cannot promise {percent}, as {reason}. No answer is marked sure."
    else:
        to_which = " to texts like the labelled ones" if taught and taught.region else ""
        message = (
            f"{name}: answers{to_which} with a probability of {threshold.least:g} or more, about "
            f"{threshold.share:.0%} of rows, are at least {percent} right, "
            f"with {CONFIDENCE:.0%} confidence."
        )
    return ExplainedThreshold(threshold, message)


def _why_no_threshold(taught: TaughtQuestion | None, accuracy: float) -> str:
    if taught is None:
        return "it was not taught"
    if taught.none_at_random:
        return "none of its labels was drawn at random"
    held_out = taught.held_out
    if held_out.count == 0 and taught.classifier and not taught.untaught_outcomes:
        return "it was learned from too few labels, or none"
    if held_out.count == 0:
        return "there are too few labels to do without the untaught answer"
    needed = _labels_needed(accuracy)
    n_labels = held_out.count + held_out.strangers
    if n_labels < needed:
        return f"{n_labels:,} labels are too few; it takes at least {needed:,}"
    return f"{n_labels:,} labels are too few to show it, even for the surest answers"


def _labels_needed(accuracy: float) -> int:
    """Return how many labels it takes to show this accuracy, even if every answer is right."""
    return math.ceil(math.log(1 - CONFIDENCE) / math.log(accuracy))


def _lower_bound(n_right: NDArray[Any], n_answers: NDArray[Any]) -> FloatArray:
    """Return Clopper and Pearson's one-sided lower bound on each accuracy."""
    from scipy.special import betaincinv

    bounds = betaincinv(n_right, n_answers - n_right + 1, 1 - CONFIDENCE)
    return np.asarray(np.nan_to_num(bounds))  # it is undefined where none was right
