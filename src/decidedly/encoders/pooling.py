"""Turns the vectors of a text's tokens into one vector, as sentence-transformers' modules do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Vector: TypeAlias = NDArray[np.float32]
Vectors: TypeAlias = NDArray[np.float32]  # a row for each token, piece or text
VectorFunction: TypeAlias = Callable[[Vector], Vector]


def _weighted_by_position(tokens: Vectors) -> Vector:
    weights = np.arange(1, len(tokens) + 1, dtype=np.float32)
    return np.average(tokens, axis=0, weights=weights)


# By their names in sentence-transformers.
POOLING_MODES: dict[str, Callable[[Vectors], Vector]] = {
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens: tokens.sum(axis=0) / len(tokens) ** 0.5,
    "weightedmean": _weighted_by_position,
    "lasttoken": lambda tokens: tokens[-1],
}

# By the names of their classes in torch.
ACTIVATIONS: dict[str, VectorFunction] = {
    "Identity": lambda vector: vector,
    "ReLU": lambda vector: np.maximum(vector, 0),
    "Tanh": np.tanh,
}


def unit_length(vector: Vector) -> Vector:
    """Return the vector scaled to a length of 1. A vector of zeros stays as it is."""
    length = np.linalg.norm(vector, axis=-1)
    return np.asarray(vector / length, np.float32) if length else vector


@dataclass(frozen=True)
class DenseLayer:
    """A fully connected layer that follows the pooling."""

    weights: NDArray[np.float32]  # a row for each output
    bias: Vector
    activation: VectorFunction

    def __call__(self, vector: Vector) -> Vector:
        return self.activation(self.weights @ vector + self.bias)


@dataclass(frozen=True)
class Pooling:
    """The modes whose results are joined end to end, and the layers that are then applied."""

    modes: tuple[str, ...] = ("mean",)
    layers: tuple[VectorFunction, ...] = ()
    dimensions: int | None = None  # how many of the result's leading dimensions to keep

    def __call__(self, tokens: Vectors) -> Vector:
        """Return the unit vector for the tokens of one piece of text."""
        vector = np.concatenate([POOLING_MODES[mode](tokens) for mode in self.modes])
        for layer in self.layers:
            vector = layer(vector)
        return unit_length(vector[: self.dimensions])
