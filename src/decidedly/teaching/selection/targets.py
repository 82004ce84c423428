"""One question's labels as arrays, and the scores of predictions against them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from decidedly.teaching.arrays import BoolArray, FloatArray
from decidedly.teaching.selection import thresholds


def fold_count(n_examples: int) -> int:
    """Return how many folds so many examples are dealt into."""
    if n_examples <= thresholds.FEW_EXAMPLES:
        return thresholds.FOLDS_FOR_FEW_EXAMPLES
    return thresholds.FOLDS


@dataclass(frozen=True, eq=False)
class Targets:
    """What is right for each example, and which fold it is in: scikit-learn's `y` and `cv`.

    Any leading part of the examples is a fair sample, so a sample is always "the first n". An
    array of predictions with n rows is about those examples.
    """

    question_type: Literal["choice", "noul", "score"]
    accepted: BoolArray  # a row for each example, true for each outcome that is right
    folds: NDArray[np.intp]  # near copies share one, or each would give the others away
    weights: FloatArray  # those of a text and its near copies add up to one
    n_originals: int  # every example after these is a near copy of one of them
    n_counted: int  # these first ones were drawn at random, and only they estimate accuracy
    # The outcomes that the question describes. Each description serves as one more example, which
    # is never held out, and whose cheap features follow those of the labelled examples.
    described: Sequence[int] = ()

    @property
    def n_examples(self) -> int:
        return len(self.accepted)

    @property
    def n_outcomes(self) -> int:
        return int(self.accepted.shape[1])

    @property
    def unlabelled_outcomes(self) -> tuple[int, ...]:
        """The outcomes that no example has."""
        return tuple(np.flatnonzero(~self.accepted.any(axis=0)).tolist())

    @property
    def are_all_alike(self) -> bool:
        """Whether every example has the same outcome, which leaves nothing to tell apart."""
        return bool(self.accepted.any(axis=0).sum() < 2)

    @property
    def rare_side(self) -> int | None:
        """The rarer outcome of a lopsided Noul, or None for any other question."""
        frequencies = self.accepted.mean(axis=0)
        if self.question_type == "noul" and frequencies.min() < thresholds.RARE_SIDE_SHARE:
            return int(frequencies.argmin())
        return None

    def first(self, count: int) -> "Targets":
        """Return the targets of only the first examples."""
        return replace(
            self,
            accepted=self.accepted[:count],
            folds=self.folds[:count],
            weights=self.weights[:count],
            n_originals=min(count, self.n_originals),
            n_counted=min(count, self.n_counted),
        )

    def mean(self, values: FloatArray | BoolArray) -> float:
        """Return the mean of a value for each of the first examples, counting near copies once."""
        return float(np.average(values, weights=self.weights[: len(values)]))

    def held_out_masks(self, n_examples: int) -> Iterator[BoolArray]:
        """Yield, fold by fold, which of the first examples are held out."""
        folds = self.folds[:n_examples]
        for fold in np.unique(folds):
            yield folds == fold

    def correct(self, predictions: FloatArray) -> BoolArray:
        """Return, for each row of probabilities or logits, whether its best outcome is right."""
        is_right: BoolArray = self.accepted[np.arange(len(predictions)), predictions.argmax(axis=1)]
        return is_right

    def f1(self, predictions: FloatArray, outcome: int) -> float:
        """Return the F1 score of one outcome, given rows of probabilities or logits."""
        predicted = predictions.argmax(axis=1) == outcome
        actual = self.accepted[: len(predictions), outcome]
        return float(2 * (predicted & actual).sum() / max(1, predicted.sum() + actual.sum()))
