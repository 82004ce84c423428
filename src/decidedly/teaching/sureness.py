"""The probability from which answers are right as often as the user demands.

Cuts are tested in a fixed order, each by its exact binomial lower bound on the held-out answers,
and testing stops at the first failure (Learn then Test, by fixed sequence). So trying many cuts
costs no confidence, provided that the order does not depend on which answers were right.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from decidedly.teaching.heads import Matrix
from decidedly.teaching.lessons import HeldOut

CONFIDENCE = 0.9

_STEPS = 50


@dataclass(frozen=True)
class Cut:
    least: float  # probability
    share: float  # of the held-out answers that reach it


def labels_needed(accuracy: float) -> int:
    """To promise it even if every held-out answer were right."""
    return math.ceil(math.log(1 - CONFIDENCE) / math.log(accuracy))


def cut_for(held_out: HeldOut, accuracy: float) -> Cut | None:
    stated = np.array(held_out.right + held_out.wrong)
    if len(stated) < labels_needed(accuracy):
        return None
    cuts = np.unique(np.quantile(stated, np.linspace(0, 1, _STEPS + 1), method="lower"))[::-1]
    reached = stated >= cuts[:, None]
    sizes = reached.sum(1)
    # The first test is where it is likeliest to pass, by the stated probabilities alone.
    first = int(_lower_bound(reached @ stated, sizes).argmax())
    passed = _lower_bound(reached[:, : len(held_out.right)].sum(1), sizes) >= accuracy
    run = int(np.append(passed[first:], False).argmin())
    last = first + run - 1
    return Cut(float(cuts[last]), float(sizes[last] / len(stated))) if run else None


def _lower_bound(right: NDArray[Any], sizes: NDArray[Any]) -> Matrix:
    """Clopper and Pearson's, one-sided."""
    from scipy.special import betaincinv

    bound: Matrix = np.nan_to_num(betaincinv(right, sizes - right + 1, 1 - CONFIDENCE))
    return bound
