"""Linear estimators on features, which are the base estimators that a candidate stacks."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge

from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.features.kinds import JUDGE_KINDS, FeatureKind
from decidedly.teaching.selection.self_training import SelfTrainer
from decidedly.teaching.selection.targets import Targets

_DesignMatrix: TypeAlias = Any  # a numpy array or a scipy sparse array, with a row for each text
# It is given a design matrix and soft labels, and returns a row of weights and a bias an outcome.
_FitFunction: TypeAlias = Callable[[_DesignMatrix, FloatArray], tuple[FloatArray, FloatArray]]

# Each kind of features is scaled to about unit length, so one regularisation serves for all.
_LOGISTIC_C = 20.0
_RIDGE_ALPHA = 1.0
# A description counts as up to so many labels more than one, and less as labels grow in number,
# since a single odd label must not outweigh what the question says.
_DESCRIPTION_BONUS = 2
# A dimension's variance is poorly known from few examples, so it is raised by the median variance
# times this number over the number of examples.
_VARIANCE_PRIOR_EXAMPLES = 10
_MIN_VARIANCE = 1e-9
_SPARSE_KINDS = frozenset({FeatureKind.NGRAMS, FeatureKind.TFIDF})


@dataclass(frozen=True, eq=False)
class LinearEstimator:
    """One linear model on one or more kinds of features, joined end to end.

    The first `n_examples` rows are labelled examples. Any further rows are descriptions of
    outcomes, which every fit includes.
    """

    targets: Targets
    n_examples: int
    features: Mapping[FeatureKind, FloatArray]
    soft_labels: FloatArray  # how much each row counts as an example of each outcome
    fit: _FitFunction

    @cached_property
    def held_out_logits(self) -> FloatArray:
        """Each example's logits from a fit on the other folds."""
        logits = np.zeros((self.n_examples, self.targets.n_outcomes))
        descriptions = np.ones(len(self.soft_labels) - self.n_examples, bool)
        for held_out in self.targets.held_out_masks(self.n_examples):
            training = np.append(~held_out, descriptions)
            weights, bias = self.fit(self._design[training], self.soft_labels[training])
            logits[held_out] = self._design[: self.n_examples][held_out] @ weights.T + bias
        return logits

    def refit(self) -> tuple[dict[FeatureKind, FloatArray], FloatArray]:
        """Fit on every row, and return weights for the raw features and the logits at their mean.

        The caller makes a bias of those logits, once it has rounded the weights.
        """
        weights, bias = self.fit(self._design, self.soft_labels)
        logits_at_mean = np.asarray(self._design.mean(0)).ravel() @ weights.T + bias
        ends = np.cumsum([rows.shape[1] for rows in self.features.values()])
        blocks = zip(self.features, np.split(weights, ends[:-1], axis=1), strict=True)
        return {kind: block / self._scale(kind) for kind, block in blocks}, logits_at_mean

    def mean(self, kind: FeatureKind) -> FloatArray:
        """Return the mean vector of one kind of features."""
        mean: FloatArray = self.features[kind].mean(axis=0, dtype=float)
        return mean

    @cached_property
    def _design(self) -> _DesignMatrix:
        """The features, centred, scaled and joined. Sparse ones stay as they are, to stay so."""
        blocks = []
        for kind, rows in self.features.items():
            if kind in _SPARSE_KINDS:
                blocks.append(rows)
            else:
                blocks.append((rows - self.mean(kind)) / self._scale(kind))
        if _SPARSE_KINDS.isdisjoint(self.features):
            return np.hstack(blocks, dtype=np.float32)
        return sparse.hstack(list(map(sparse.csr_array, blocks)), "csr", np.float32)

    def _scale(self, kind: FeatureKind) -> FloatArray:
        """Return what each dimension is divided by.

        A few dimensions of a hidden state dwarf the rest, so each is standardised, and the whole
        is brought back to about unit length. Other features need no scaling.
        """
        if kind is not FeatureKind.HIDDEN_STATE:
            return np.ones(1)
        variance = self.features[kind].var(axis=0)
        prior = np.median(variance) * _VARIANCE_PRIOR_EXAMPLES / self.n_examples
        return np.asarray(np.sqrt((variance + prior + _MIN_VARIANCE) * len(variance)))


def linear_estimators(
    targets: Targets, features: Mapping[FeatureKind, FloatArray]
) -> list[LinearEstimator]:
    """Return a logistic regression on the features and, for a Score, a ridge regression too."""
    described = list(targets.described) if JUDGE_KINDS.isdisjoint(features) else []
    n_rows = len(next(iter(features.values())))
    n_examples = n_rows - len(described)

    accepted = targets.accepted[:n_examples]
    of_examples = accepted / accepted.sum(axis=1, keepdims=True)
    of_examples *= targets.weights[:n_examples, None]
    description_weight = 1 + _DESCRIPTION_BONUS * min(1, targets.n_outcomes / n_examples)
    of_descriptions = np.eye(targets.n_outcomes)[described] * description_weight
    soft_labels = np.vstack([of_examples, of_descriptions])

    fits: list[_FitFunction] = [_fit_logistic]
    if targets.question_type == "score" and targets.n_outcomes > 2:
        fits.append(_fit_ordinal)
    return [LinearEstimator(targets, n_examples, features, soft_labels, fit) for fit in fits]


def self_trained_estimator(
    targets: Targets,
    features: Mapping[FeatureKind, FloatArray],
    unlabelled: Mapping[FeatureKind, FloatArray],
) -> LinearEstimator:
    """Return an estimator for a Choice that also trains itself on the `unlabelled` vectors."""
    [supervised] = linear_estimators(targets, features)
    centred = [unlabelled[kind] - supervised.mean(kind) for kind in features]
    trainer = SelfTrainer(np.hstack(centred, dtype=np.float32), len(features))

    def fit(design: FloatArray, soft_labels: FloatArray) -> tuple[FloatArray, FloatArray]:
        labelled = slice(-targets.n_outcomes)  # The last rows are the options' descriptions.
        return trainer.fit(design[-targets.n_outcomes :], design[labelled], soft_labels[labelled])

    return replace(supervised, fit=fit)


def _fit_logistic(design: _DesignMatrix, soft_labels: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Fit a logistic regression with balanced classes, so that a rare outcome is learned at all."""
    n_outcomes = soft_labels.shape[1]
    weights = np.zeros((n_outcomes, design.shape[1]))
    bias = np.zeros(n_outcomes)
    rows, outcomes = np.nonzero(soft_labels)  # a row is repeated for each outcome that it accepts
    seen = np.unique(outcomes)
    if len(seen) < 2:
        return weights, bias
    share_of_outcome = soft_labels[rows, outcomes] / soft_labels.sum(axis=0)[outcomes]
    sample_weight = share_of_outcome * soft_labels.sum(axis=1).clip(max=1).sum() / len(seen)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        # With one or two labels an outcome, scikit-learn suspects a regression problem.
        warnings.filterwarnings("ignore", "The number of unique classes")
        fitted = LogisticRegression(C=_LOGISTIC_C).fit(design[rows], outcomes, sample_weight)
    if len(seen) == 2:  # scikit-learn gives one row, for the difference between the two logits
        halves = np.array([-0.5, 0.5])
        weights[seen] = halves[:, None] * fitted.coef_
        bias[seen] = halves * fitted.intercept_
    else:
        weights[seen] = fitted.coef_
        bias[seen] = fitted.intercept_
    return weights, bias


def _fit_ordinal(design: _DesignMatrix, soft_labels: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Fit a ridge regression to the level as a number, so that near levels inform each other.

    The logit of level k, given the prediction p, is -(k - p)²/2. The term in p² is the same for
    every level and drops out, which leaves k·p - k²/2, and that is linear in the features.
    """
    n_rows, n_levels = soft_labels.shape
    if n_rows == 0:
        return np.zeros((n_levels, design.shape[1])), np.zeros(n_levels)
    levels = np.arange(n_levels) - (n_levels - 1) / 2
    sample_weight = soft_labels.sum(axis=1)
    mean_level = soft_labels @ levels / sample_weight
    fitted = Ridge(alpha=_RIDGE_ALPHA).fit(design, mean_level, sample_weight)
    return np.outer(levels, fitted.coef_), levels * fitted.intercept_ - levels**2 / 2
