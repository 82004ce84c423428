"""The array types of this package, and arithmetic on probabilities that its stages share."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

FloatArray: TypeAlias = NDArray[np.floating[Any]]
BoolArray: TypeAlias = NDArray[np.bool_]

# This is added to probabilities that are about to be rescaled, so that their sum is never zero.
EPSILON = 1e-12
# Jev rounds to two decimals, so its zero stands for anything under 0.005.
_PROBABILITY_FLOOR = 0.002


def softmax(logits: FloatArray) -> FloatArray:
    """Return the probabilities that the logits along the last axis stand for."""
    exponentials = np.exp(logits - logits.max(-1, keepdims=True))
    probabilities: FloatArray = exponentials / exponentials.sum(-1, keepdims=True)
    return probabilities


def floored_log(probabilities: FloatArray) -> FloatArray:
    """Return the logarithms of a model's probabilities, finite even where it reported zero."""
    return np.asarray(np.log(probabilities + _PROBABILITY_FLOOR))


def keep_untaught_outcomes(
    outcomes: Sequence[int], taught: FloatArray, untaught: FloatArray
) -> FloatArray:
    """Return probabilities in which the given outcomes are as in `untaught`.

    The other outcomes share what is left, in the proportions of `taught`.
    """
    kept = np.isin(np.arange(taught.shape[-1]), outcomes)
    left_over = np.where(kept, 0, untaught).sum(-1, keepdims=True)
    others = np.where(kept, 0, taught + EPSILON)
    others *= left_over / others.sum(-1, keepdims=True)
    return np.where(kept, untaught, others)
