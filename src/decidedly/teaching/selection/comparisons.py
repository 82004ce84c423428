"""Compares cross-validated candidates with each other, and with the model's untaught answers."""

import math
from collections.abc import Sequence

from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.selection import thresholds
from decidedly.teaching.selection.stacking import StackedEstimator


def best_for_its_price(candidates: Sequence[StackedEstimator]) -> StackedEstimator:
    """Return the candidate with the lowest loss, once each has paid for its slow features.

    They are compared on the examples that all of them cover. Of equals, the first is returned.
    """
    n_shared = min(candidate.n_examples for candidate in candidates)
    tolerance = _tolerance(min(_loss(candidate, n_shared) for candidate in candidates))

    def priced_loss(candidate: StackedEstimator) -> float:
        price = sum(thresholds.FEATURE_PRICES[kind] for kind in candidate.feature_kinds)
        return _loss(candidate, n_shared) + tolerance * price

    return min(candidates, key=priced_loss)


def is_ahead(challenger: StackedEstimator, leader: StackedEstimator) -> bool:
    """Return whether a challenger beats the leader by more than the tolerance, if only by luck.

    They are compared on the examples that both cover, which may be only the first few.
    """
    n_shared = min(challenger.n_examples, leader.n_examples)
    loss = _loss(challenger, n_shared)
    return _loss(leader, n_shared) - loss > _tolerance(loss)


def is_clearly_ahead(challenger: StackedEstimator, leader: StackedEstimator) -> bool:
    """Return whether a challenger is ahead of the leader, and by more than luck would explain."""
    n_shared = min(challenger.n_examples, leader.n_examples, leader.targets.n_originals)
    gains = leader.losses[:n_shared] - challenger.losses[:n_shared]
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
    untaught = _comparable(untaught, candidate)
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
    lead, standard_error = _lead_over_untaught(candidate, _comparable(untaught, candidate))
    return lead < -thresholds.CLEARLY_WORSE_Z * standard_error


def seems_no_worse(candidate: StackedEstimator, untaught: FloatArray) -> bool:
    """Return whether a candidate is the better guess, where the budget allows no proof.

    Its accuracy on all its examples is set against that of the untaught answers on their few.
    """
    targets = candidate.targets
    if is_clearly_worse(candidate, untaught):
        return False
    if targets.rare_side is not None:
        taught_f1 = targets.f1(candidate.held_out_probabilities, targets.rare_side)
        return taught_f1 > targets.f1(untaught, targets.rare_side)
    # One right and one wrong answer are added, so that ten right of ten is not taken for certainty.
    untaught_accuracy = (targets.correct(untaught).sum() + 1) / (len(untaught) + 2)
    return bool(candidate.accuracy >= untaught_accuracy)


def has_learned_something(candidate: StackedEstimator) -> bool:
    """Return whether a candidate clearly beats giving every text the commonest label."""
    targets = candidate.targets
    if targets.rare_side is not None:
        f1 = targets.f1(candidate.held_out_probabilities, targets.rare_side)
        return f1 >= thresholds.USEFUL_F1
    commonest = max(targets.mean(is_accepted) for is_accepted in targets.accepted.T)
    standard_error = math.sqrt(commonest * (1 - commonest) / targets.n_originals)
    return candidate.accuracy > commonest + thresholds.CLEARLY_WORSE_Z * standard_error


def _loss(candidate: StackedEstimator, n_examples: int) -> float:
    return candidate.targets.mean(candidate.losses[:n_examples])


def _comparable(untaught: FloatArray, candidate: StackedEstimator) -> FloatArray:
    """Return the untaught answers to those examples that a candidate covers, less near copies."""
    return untaught[: min(candidate.n_examples, candidate.targets.n_originals)]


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
