"""Linear models on one kind of evidence, each with its logits for labels that it did not see."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge

from decidedly.protocol.questions import Score
from decidedly.teaching.examples import Examples
from decidedly.teaching.heads import Evidence, Matrix

# From features and how much each row counts for each outcome, to weights and a bias.
_Fit: TypeAlias = Callable[[Any, Matrix], tuple[Matrix, Matrix]]

# scikit-learn's C: for vectors of unit length, and for each standardised dimension's worth of them.
_C = 20.0
# In labels, and fading as they grow: one odd label must not outweigh what the question says.
_DESCRIPTION_BONUS = 2


@dataclass(frozen=True, eq=False)
class Learner:
    """Fitted on the first `size` examples, and on any rows of `evidence` past those."""

    examples: Examples
    size: int
    evidence: Mapping[Evidence, Matrix]
    shares: Matrix
    fit: _Fit

    @cached_property
    def held_out(self) -> Matrix:
        logits = np.zeros((self.size, self.shares.shape[1]))
        for out in self.examples.splits(self.size):
            kept = np.append(~out, np.ones(len(self.shares) - self.size, bool))
            weights, bias = self.fit(self._features[kept], self.shares[kept])
            logits[out] = self._features[: self.size][out] @ weights.T + bias
        return logits

    def final(self) -> tuple[dict[Evidence, Matrix], Matrix]:
        """Weights on the evidence as it is read, and the logits at its mean."""
        weights, bias = self.fit(self._features, self.shares)
        at_mean = np.asarray(self._features.mean(0)).ravel() @ weights.T + bias
        ends = np.cumsum([rows.shape[1] for rows in self.evidence.values()])
        parts = zip(self.evidence, np.split(weights, ends[:-1], 1), strict=True)
        return {kind: part / self._spread(kind) for kind, part in parts}, at_mean

    def mean(self, kind: Evidence) -> Matrix:
        mean: Matrix = self.evidence[kind].mean(0, dtype=float)
        return mean

    @cached_property
    def _features(self) -> Any:
        blocks = [
            rows if kind == "wording" else (rows - self.mean(kind)) / self._spread(kind)
            for kind, rows in self.evidence.items()
        ]
        joined = np.hstack(blocks, dtype=np.float32)
        return sparse.csr_array(joined) if "wording" in self.evidence else joined

    def _spread(self, kind: Evidence) -> Matrix:
        """A few dimensions of a hidden state dwarf the rest, so each is scaled by its own."""
        if kind != "hidden state":
            return np.ones(1)
        variance = self.evidence[kind].var(0)
        steadied = variance + np.median(variance) * 10 / self.size + 1e-9
        return np.asarray(np.sqrt(steadied * len(variance)))


def learners(
    examples: Examples, size: int, evidence: Mapping[Evidence, Matrix], extra: list[int]
) -> list[Learner]:
    """`extra` holds the outcome of each row of the evidence that follows the examples."""
    accepted = examples.accepted[:size]
    worth = 1 + _DESCRIPTION_BONUS * min(1, accepted.shape[1] / size)
    described = np.eye(accepted.shape[1])[extra] * worth
    shares = np.vstack([accepted / accepted.sum(1, keepdims=True), described])
    learner = partial(Learner, examples, size, evidence, shares)
    ordered = isinstance(examples.question, Score) and accepted.shape[1] > 2
    return [learner(_logistic), learner(_ordinal)] if ordered else [learner(_logistic)]


def _logistic(features: Any, shares: Matrix) -> tuple[Matrix, Matrix]:
    """Every outcome weighs the same, so that a rare one is learned at all."""
    weights, bias = np.zeros((shares.shape[1], features.shape[1])), np.zeros(shares.shape[1])
    rows, outcomes = np.nonzero(shares)
    if len(seen := np.unique(outcomes)) < 2:
        return weights, bias
    importance = shares[rows, outcomes] / shares.sum(0)[outcomes] * len(shares) / len(seen)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        model = LogisticRegression(C=_C).fit(features[rows], outcomes, importance)
    sides = np.array([[-0.5], [0.5]]) if len(seen) == 2 else np.ones((1, 1))
    weights[seen], bias[seen] = sides * model.coef_, sides[:, 0] * model.intercept_
    return weights, bias


def _ordinal(features: Any, shares: Matrix) -> tuple[Matrix, Matrix]:
    """Predicts the level as a number. Minus half the squared distance to it is linear too."""
    levels = np.arange(shares.shape[1]) - (shares.shape[1] - 1) / 2
    if not len(shares):
        return np.zeros((len(levels), features.shape[1])), np.zeros(len(levels))
    worth = shares.sum(1)
    model = Ridge(alpha=1.0).fit(features, shares @ levels / worth, worth)
    return np.outer(levels, model.coef_), levels * model.intercept_ - levels**2 / 2
