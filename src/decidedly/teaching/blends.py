"""Weighs learners' held-out logits and the judge's probabilities into one calibrated head.

A blend has one weight for each of those, and a bias for each outcome. Priors hold them near their
starting values, so a handful of labels can move an answer only a little.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize

from decidedly.teaching.examples import Examples, Marks
from decidedly.teaching.heads import Evidence, Head, Matrix, softmax
from decidedly.teaching.learners import Learner

_LEAST_WEIGHT = 0.05  # of all the parts together; at none, every outcome would tie
_JUDGES_BIAS = 1.5  # the standard deviation of its prior
_LOWEST_THRESHOLD = 0.25


@dataclass(frozen=True, eq=False)
class Blend:
    """On the first `size` examples. Without `biased` it changes no answer, only how sure it is."""

    examples: Examples
    size: int
    learners: Sequence[Learner] = ()
    logprobs: Matrix | None = None
    biased: bool = True

    @property
    def evidence(self) -> set[Evidence]:
        kinds = {kind for learner in self.learners for kind in learner.evidence}
        return kinds if self.logprobs is None else kinds | {"probabilities"}

    @cached_property
    def held_out(self) -> Matrix:
        """Each example's probabilities, from a blend that was fitted without it."""
        return softmax(self._held_out_logits + self._lean)

    @cached_property
    def losses(self) -> Matrix:
        """Brier's score for each example, which ranks blends with less noise than accuracy."""
        shares, accepted = softmax(self._held_out_logits), self.examples.accepted[: self.size]
        return np.asarray((1 - (shares * accepted).sum(1)) ** 2 + (shares**2 * ~accepted).sum(1))

    def head(self) -> Head:
        scales, bias = self._fit(np.ones(self.size, bool))
        bias += self._lean
        weights: dict[Evidence, Matrix] = {}
        means: dict[Evidence, Matrix] = {}
        for learner, scale in zip(self.learners, scales, strict=False):
            own, at_mean = learner.final()
            bias += scale * at_mean
            for kind, part in own.items():
                weights[kind] = weights.get(kind, 0) + scale * part
                means[kind] = learner.mean(kind)
        trust = 0.0 if self.logprobs is None else float(scales[-1])
        # The bias is set once the weights are rounded, as the evidence can lie far from zero.
        head = Head(bias=tuple(bias), trust=trust, weights=weights)
        for kind, rounded in head.weights.items():
            bias -= rounded @ means[kind]
        return head.model_copy(update={"bias": tuple(bias.round(5).tolist())})

    @cached_property
    def _parts(self) -> Matrix:
        parts = [it.held_out for it in self.learners]
        parts += [] if self.logprobs is None else [self.logprobs]
        return np.stack([part[: self.size] for part in parts], axis=-1)

    @cached_property
    def _held_out_logits(self) -> Matrix:
        logits = np.zeros(self._parts.shape[:2])
        for out in self.examples.splits(self.size):
            scales, bias = self._fit(~out)
            logits[out] = self._parts[out] @ scales + bias
        return logits

    @cached_property
    def _lean(self) -> Matrix:
        """Towards a Noul's rare side: its F1 is highest at a threshold of half that F1."""
        lean = np.zeros(self._parts.shape[1])
        if self.biased and (side := self.examples.rare_side) is not None:
            tried = (lean + step * (np.arange(2) == side) for step in np.arange(0, 2.1, 0.25))
            best = max(self.examples.f1(self._held_out_logits + it, side) for it in tried)
            threshold = max(_LOWEST_THRESHOLD, best / 2)
            lean[side] = math.log((1 - threshold) / threshold)
        return lean

    def _fit(self, kept: Marks) -> tuple[Matrix, Matrix]:
        """An outcome with no label is left out, since nothing says how often it is right."""
        accepted = self.examples.accepted[: self.size][kept]
        seen = self.examples.accepted.any(0)
        accepted, parts = accepted[:, seen], self._parts[kept][:, seen]
        outcomes, count = parts.shape[1:]
        # Learners weigh all outcomes alike, so their bias starts from how common each one is.
        common = np.log(accepted.sum(0) + 2) * bool(self.learners) / 2
        start = np.append(np.full(count, 1 / count), common - common.mean())
        reach = 2 / math.sqrt(outcomes) if self.logprobs is None else _JUDGES_BIAS
        spread = np.append(np.ones(count), np.full(outcomes, reach))

        def loss(values: Matrix) -> tuple[float, Matrix]:
            shares = softmax(parts @ values[:count] + values[count:]) + 1e-30
            right = (shares * accepted).sum(1, keepdims=True)
            slope, strain = shares - shares * accepted / right, (values - start) / spread
            gradient = np.append(np.tensordot(slope, parts), slope.sum(0)) + strain / spread
            return float(strain @ strain / 2 - np.log(right).sum()), gradient

        bounds = [(_LEAST_WEIGHT / count, math.inf)] * count
        bounds += [(-math.inf, math.inf) if self.biased else (0, 0)] * outcomes
        values = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
        bias = np.zeros(self._parts.shape[1])
        bias[seen] = values[count:]
        return values[:count], bias
