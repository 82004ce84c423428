"""Decides, with no labels, whether a classifier may answer in the judge's place.

The judge is often wrong itself, so plain agreement with it says little. But it is seldom wrong on
the half of its answers that it is surer of, and a classifier that is as good agrees with nearly all
of those.

The classifier is tested before it is told any of the judge's answers. One that needs those to agree
only imitates the judge, and on public tasks such a one stayed several points behind it.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from decidedly.teaching.arrays import FloatArray

# On public tasks, agreement was 92% or more where the classifier was as good, and else under 80%.
NEEDED_AGREEMENT = 0.88

# A classifier passes if its agreement is this likely to be enough, and fails if it is this unlikely
# to be more than barely enough. In between, the judge is asked about more rows.
_PASSING_CONFIDENCE = 0.8
_FAILING_CONFIDENCE = 0.1
_BARELY = 0.02
# A judge that is sure of nearly all its answers is nearly always right, and then 88% is too few.
# So over all rows, the two may differ only so many times as often as the judge expects to err.
_DISAGREEMENTS_PER_ERROR = 1.5
_SPARE_DISAGREEMENT = 0.02


class JudgedRows(NamedTuple):
    """The vectors of the texts that the judge has read, and its answers to them."""

    vectors: FloatArray
    answers: NDArray[np.intp]  # the index of an option
    probabilities: FloatArray  # of those answers

    def soft_labels(self, n_options: int) -> FloatArray:
        """Return the answers as labels, of which a doubtful one counts for little."""
        return np.asarray(np.eye(n_options)[self.answers] * self.probabilities[:, None] ** 2)


class Agreement(NamedTuple):
    """How often a classifier gave the judge's answer, on the surer half of its rows and on all."""

    surer_agreed: int
    surer_rows: int
    agreed: int
    rows: int
    expected_errors: float  # of the judge, going by its probabilities

    @property
    def differs_too_often(self) -> bool:
        """Whether they differ on more rows than the judge's own errors could explain."""
        allowed = _DISAGREEMENTS_PER_ERROR * self.expected_errors + _SPARE_DISAGREEMENT * self.rows
        return self.rows - self.agreed > allowed

    @property
    def result(self) -> Literal["passed", "failed", "open"]:
        """What the test has shown so far."""
        if self._reached_with(_FAILING_CONFIDENCE) < NEEDED_AGREEMENT + _BARELY:
            return "failed"
        if self._reached_with(_PASSING_CONFIDENCE) < NEEDED_AGREEMENT or self.differs_too_often:
            return "open"
        return "passed"

    def _reached_with(self, confidence: float) -> float:
        """Return the agreement on surer rows that the true one reaches with this confidence."""
        missed = self.surer_rows - self.surer_agreed
        return float(betaincinv(self.surer_agreed + 0.5, missed + 0.5, 1 - confidence))


def agreement_with(judged: JudgedRows, weights: FloatArray, bias: FloatArray) -> Agreement:
    """Compare the judge's answers with those of a linear classifier that was fitted on none."""
    agrees = (judged.vectors @ weights.T + bias).argmax(axis=1) == judged.answers
    surer = np.argsort(-judged.probabilities, kind="stable")[: len(agrees) // 2]
    expected_errors = float((1 - judged.probabilities).sum())
    return Agreement(
        int(agrees[surer].sum()), len(surer), int(agrees.sum()), len(agrees), expected_errors
    )
