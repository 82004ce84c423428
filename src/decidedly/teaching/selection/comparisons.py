"""Compares cross-validated candidates with each other, and with the model's untaught answers."""

import math
from collections.abc import Sequence

from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.selection import thresholds
from decidedly.teaching.selection.stacking import StackedEstimator


def best_for_its_price(candidates: Sequence[StackedEstimator]) -> StackedEstimator:
    """Return the candidate with the lowest loss, once each has paid for its slow features.

    All must cover the same examples. Of equals, the first is returned.
    """
    tolerance = _tolerance(min(candidate.loss for candidate in candidates))

    def priced_loss(candidate: StackedEstimator) -> float:
        price = sum(thresholds.FEATURE_PRICES[kind] for kind in candidate.feature_kinds)
        return candidate.loss + tolerance * price

    return min(candidates, key=priced_loss)


def is_ahead(challenger: StackedEstimator, leader: StackedEstimator) -> bool:
    """Return whether a challenger beats the leader by more than the tolerance, if only by luck.

    They are compared on the challenger's examples, which may be only the first few.
    """
    gain = leader.losses[: challenger.n_examples].mean() - challenger.loss
    return bool(gain > _tolerance(challenger.loss))


def is_clearly_ahead(challenger: StackedEstimator, leader: StackedEstimator) -> bool:
    """Return whether a challenger is ahead of the leader, and by more than luck would explain."""
    gains = leader.losses[: challenger.n_examples] - challenger.losses
    standard_error = gains.std() / math.sqrt(len(gains))
    beyond_luck = bool(gains.mean() > thresholds.WINNING_Z * standard_error)
    return beyond_luck and is_ahead(challenger, leader)


def is_no_worse(
    candidate: StackedEstimator, untaught: FloatArray, *, cautious: bool = False
) -> bool:
    """Return whether a candidate is shown to be about as accurate as the untaught answers.

    The burden of proof is on the candidate, so a tie on a few examples is not enough. For a
    lopsided Noul it must also find the rare side at least as well.
    """
    targets = candidate.targets
    rare_side = targets.rare_side
    if rare_side is not None:
        taught = candidate.held_out_probabilities[: len(untaught)]
        if targets.f1(taught, rare_side) < targets.f1(untaught, rare_side):
            return False
    lead, standard_error = _lead_over_untaught(candidate, untaught)
    z = thresholds.CAUTIOUS_NO_WORSE_Z if cautious else thresholds.NO_WORSE_Z
    return lead - z * standard_error >= -thresholds.HARMLESS_ACCURACY_LOSS * len(untaught)


def is_clearly_worse(candidate: StackedEstimator, untaught: FloatArray) -> bool:
    """Return whether a candidate is less accurate than the untaught answers, beyond doubt."""
    lead, standard_error = _lead_over_untaught(candidate, untaught)
    return lead < -thresholds.CLEARLY_WORSE_Z * standard_error


def _lead_over_untaught(candidate: StackedEstimator, untaught: FloatArray) -> tuple[int, float]:
    """Return how many more examples the candidate gets right, and the standard error of that.

    As in McNemar's test, only the examples on which just one of the two is right add to the error.
    """
    taught_right = candidate.targets.correct(candidate.held_out_probabilities[: len(untaught)])
    untaught_right = candidate.targets.correct(untaught)
    lead = int(taught_right.sum() - untaught_right.sum())
    disagreements = (taught_right != untaught_right).sum()
    return lead, math.sqrt(disagreements + thresholds.DISAGREEMENT_PADDING)


def _tolerance(loss: float) -> float:
    """Return how far another loss may be from this one and still count as about equal."""
    growing = thresholds.MIN_TOLERANCE + thresholds.TOLERANCE_PER_LOSS * loss
    return min(thresholds.MAX_TOLERANCE, growing)
