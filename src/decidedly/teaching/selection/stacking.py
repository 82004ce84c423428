"""A candidate classifier: linear estimators and the judge's probabilities, stacked and calibrated.

Its logits are a weighted sum of its inputs' logits, plus a bias for each outcome. Those few numbers
are fitted on the inputs' held-out logits, which also calibrates the probabilities. Gaussian priors
hold them near their starting values, so a handful of labels can move an answer only a little.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize

from decidedly.teaching.arrays import BoolArray, FloatArray, softmax
from decidedly.teaching.classifier import LinearClassifier
from decidedly.teaching.features.kinds import FeatureKind
from decidedly.teaching.selection import thresholds
from decidedly.teaching.selection.linear import LinearEstimator
from decidedly.teaching.selection.targets import Targets

# The inputs' weights add up to this at least, since at zero every outcome would tie.
_MIN_TOTAL_WEIGHT = 0.05
# These are the priors' standard deviations. A judge may favour an outcome for no reason, so its
# biases get more room. Without one, the room is divided by the root of the number of outcomes.
_WEIGHT_PRIOR_STD = 1.0
_BIAS_PRIOR_STD = 2.0
_BIAS_PRIOR_STD_WITH_JUDGE = 1.5
# Linear estimators are fitted with balanced classes, so each bias starts part of the way towards
# the logarithm of how often its outcome occurs, counted with a few added labels.
_FREQUENCY_WEIGHT = 0.5
_ADDED_LABELS = 2
# These shifts of the rare side's logit are tried, to find the best F1 that it can reach.
_RARE_SIDE_SHIFTS = np.linspace(0, 2, 9)
_MIN_PROBABILITY = 1e-30  # keeps the log loss finite
_BIAS_DECIMALS = 5


@dataclass(frozen=True, eq=False)
class StackedEstimator:
    """A candidate on the first `n_examples`, which is cross-validated when its scores are read."""

    targets: Targets
    n_examples: int
    estimators: Sequence[LinearEstimator] = ()
    logprobs: FloatArray | None = None  # the judge's, with a row for each example
    fit_bias: bool = True  # without a bias, one input's answers stay and only their odds change

    @property
    def feature_kinds(self) -> set[FeatureKind]:
        """The kinds of features that a prediction would need."""
        kinds = {kind for estimator in self.estimators for kind in estimator.features}
        if self.logprobs is not None:
            kinds.add(FeatureKind.PROBABILITIES)
        return kinds

    @cached_property
    def held_out_probabilities(self) -> FloatArray:
        """Each example's probabilities from a fit on the other folds."""
        return softmax(self._held_out_logits + self._rare_side_bias)

    @cached_property
    def losses(self) -> FloatArray:
        """Each held-out example's Brier score, which ranks with less noise than accuracy does.

        The outcomes that an example accepts count as one.
        """
        probabilities = softmax(self._held_out_logits)
        accepted = self.targets.accepted[: self.n_examples]
        shortfall = 1 - (probabilities * accepted).sum(axis=1)
        return np.asarray(shortfall**2 + (probabilities**2 * ~accepted).sum(axis=1))

    @property
    def loss(self) -> float:
        """The mean Brier score of the held-out examples."""
        return self.targets.mean(self.losses)

    @property
    def accuracy(self) -> float:
        """The share of the held-out examples that it gets right."""
        return self.targets.mean(self.targets.correct(self.held_out_probabilities))

    def refit(self) -> LinearClassifier:
        """Fit on all the examples, and collapse the stack into the one linear map that it is."""
        input_weights, bias = self._fit(np.ones(self.n_examples, bool))
        bias += self._rare_side_bias
        weights: dict[FeatureKind, FloatArray] = {}
        means: dict[FeatureKind, FloatArray] = {}
        for index, estimator in enumerate(self.estimators):
            own_weights, logits_at_mean = estimator.refit()
            bias += input_weights[index] * logits_at_mean
            for kind, block in own_weights.items():
                weights[kind] = weights.get(kind, 0) + input_weights[index] * block
                means[kind] = estimator.mean(kind)
        judge_weight = 0.0 if self.logprobs is None else float(input_weights[-1])
        classifier = LinearClassifier(bias=tuple(bias), judge_weight=judge_weight, weights=weights)
        # The bias makes up for the features' mean only now, with the weights as they were rounded,
        # because a mean far from zero would magnify the rounding.
        for kind, rounded_weights in classifier.weights.items():
            bias -= rounded_weights @ means[kind]
        return classifier.model_copy(update={"bias": tuple(bias.round(_BIAS_DECIMALS).tolist())})

    @cached_property
    def _inputs(self) -> FloatArray:
        """The logits to be weighed, indexed by example, outcome and input. The judge's are last."""
        inputs = [estimator.held_out_logits for estimator in self.estimators]
        if self.logprobs is not None:
            inputs.append(self.logprobs)
        return np.stack([logits[: self.n_examples] for logits in inputs], axis=-1)

    @cached_property
    def _held_out_logits(self) -> FloatArray:
        logits = np.zeros((self.n_examples, self.targets.n_outcomes))
        for held_out in self.targets.held_out_masks(self.n_examples):
            input_weights, bias = self._fit(~held_out)
            logits[held_out] = self._inputs[held_out] @ input_weights + bias
        return logits

    @cached_property
    def _rare_side_bias(self) -> FloatArray:
        """A bias that makes a lopsided Noul give its rare side at less than even odds.

        With calibrated probabilities, F1 is highest when the threshold is half of that F1.
        """
        bias = np.zeros(self.targets.n_outcomes)
        side = self.targets.rare_side
        if side is None or not self.fit_bias:
            return bias
        towards_side = np.eye(self.targets.n_outcomes)[side]
        best_f1 = max(
            self.targets.f1(self._held_out_logits + shift * towards_side, side)
            for shift in _RARE_SIDE_SHIFTS
        )
        threshold = max(thresholds.MIN_RARE_SIDE_PROBABILITY, best_f1 / 2)
        bias[side] = math.log((1 - threshold) / threshold)
        return bias

    def _fit(self, training: BoolArray) -> tuple[FloatArray, FloatArray]:
        """Return the inputs' weights and the outcomes' biases that best fit the marked examples.

        An outcome with no label at all is left out, since nothing says how often it is right.
        """
        labelled = self.targets.accepted.any(axis=0)
        accepted = self.targets.accepted[: self.n_examples][training][:, labelled]
        inputs = self._inputs[training][:, labelled]
        row_weights = self.targets.weights[: self.n_examples][training]
        _, n_outcomes, n_inputs = inputs.shape

        prior_mean, prior_std = self._prior(row_weights @ accepted, n_inputs)
        weight_bounds = (_MIN_TOTAL_WEIGHT / n_inputs, math.inf)
        bias_bounds = (-math.inf, math.inf) if self.fit_bias else (0, 0)
        parameters = minimize(
            _penalised_log_loss,
            prior_mean,
            args=(inputs, accepted, row_weights, prior_mean, prior_std),
            jac=True,
            method="L-BFGS-B",
            bounds=[weight_bounds] * n_inputs + [bias_bounds] * n_outcomes,
        ).x
        bias = np.zeros(self.targets.n_outcomes)
        bias[labelled] = parameters[n_inputs:]
        return parameters[:n_inputs], bias

    def _prior(self, label_counts: FloatArray, n_inputs: int) -> tuple[FloatArray, FloatArray]:
        """Return the mean and the standard deviation of each weight, and then of each bias."""
        n_outcomes = len(label_counts)
        bias_mean = np.zeros(n_outcomes)
        if self.estimators:
            bias_mean = np.log(label_counts + _ADDED_LABELS) * _FREQUENCY_WEIGHT
            bias_mean -= bias_mean.mean()
        bias_std = _BIAS_PRIOR_STD_WITH_JUDGE
        if self.logprobs is None:
            bias_std = _BIAS_PRIOR_STD / math.sqrt(n_outcomes)
        mean = np.append(np.full(n_inputs, 1 / n_inputs), bias_mean)
        std = np.append(np.full(n_inputs, _WEIGHT_PRIOR_STD), np.full(n_outcomes, bias_std))
        return mean, std


def _penalised_log_loss(
    parameters: FloatArray,
    inputs: FloatArray,
    accepted: BoolArray,
    row_weights: FloatArray,
    prior_mean: FloatArray,
    prior_std: FloatArray,
) -> tuple[float, FloatArray]:
    """Return the negative log posterior of the weights and biases, and its gradient."""
    n_inputs = inputs.shape[-1]
    logits = inputs @ parameters[:n_inputs] + parameters[n_inputs:]
    probabilities = softmax(logits) + _MIN_PROBABILITY
    likelihoods = (probabilities * accepted).sum(axis=1, keepdims=True)
    z_scores = (parameters - prior_mean) / prior_std
    loss = float(z_scores @ z_scores / 2 - row_weights @ np.log(likelihoods[:, 0]))

    logit_gradient = row_weights[:, None] * (probabilities - probabilities * accepted / likelihoods)
    gradient = np.append(np.tensordot(logit_gradient, inputs), logit_gradient.sum(axis=0))
    return loss, gradient + z_scores / prior_std
