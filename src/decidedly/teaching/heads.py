"""A head: a linear map from evidence about a text to the probabilities of a question's outcomes."""

from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, FiniteFloat, PlainSerializer, PlainValidator

Matrix: TypeAlias = NDArray[np.floating[Any]]
Evidence: TypeAlias = Literal[
    "embedding", "wording", "large embedding", "hidden state", "probabilities"
]

EMBEDDINGS: tuple[Evidence, ...] = ("embedding", "large embedding")
FROM_THE_JUDGE = frozenset[Evidence]({"hidden state", "probabilities"})


def _unpacked(given: object) -> Matrix:
    if isinstance(given, list):
        given = np.array([np.frombuffer(b64decode(str(row)), "<f2") for row in given])
    if not isinstance(given, np.ndarray) or given.ndim != 2 or not np.isfinite(given).all():
        raise ValueError("expected rows of finite numbers")
    return given.astype(np.float16).astype(np.float32)


def _packed(weights: Matrix) -> list[str]:
    return [b64encode(row.astype("<f2").tobytes()).decode() for row in weights]


Weights: TypeAlias = Annotated[Matrix, PlainValidator(_unpacked), PlainSerializer(_packed)]


class Head(BaseModel, frozen=True):
    """`weights` have a row for each outcome. `trust` multiplies the judge's log-probabilities."""

    bias: tuple[FiniteFloat, ...]
    trust: FiniteFloat = 0.0
    weights: dict[Evidence, Weights] = {}

    @property
    def evidence(self) -> list[Evidence]:
        return [*self.weights, "probabilities"] if self.trust else list(self.weights)

    def logits(self, evidence: Mapping[Evidence, Matrix]) -> Matrix:
        """For one text."""
        total = np.array(self.bias)
        for kind, weights in self.weights.items():
            total += weights @ evidence[kind]
        return total + self.trust * evidence["probabilities"] if self.trust else total


def softmax(logits: Matrix) -> Matrix:
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    shares: Matrix = weights / weights.sum(-1, keepdims=True)
    return shares


def leaving(outcomes: Sequence[int], taught: Matrix, plain: Matrix) -> Matrix:
    """`outcomes` keep their plain probabilities, and the others share the rest as taught."""
    left = np.isin(np.arange(taught.shape[-1]), outcomes)
    rest = np.where(left, 0, taught + 1e-12)
    rest *= np.where(left, 0, plain).sum(-1, keepdims=True) / rest.sum(-1, keepdims=True)
    return np.where(left, plain, rest)
