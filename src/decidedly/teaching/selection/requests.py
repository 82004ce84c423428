"""What a search may ask for. It is sent an array in answer to each request."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.features.kinds import FeatureKind


@dataclass(frozen=True)
class FeatureRequest:
    """Asks for features of the first examples. Any but the judge's may be refused, by None."""

    kind: FeatureKind
    n_examples: int


@dataclass(frozen=True)
class UntaughtRequest:
    """Asks for the probabilities that the untaught model gives for the first examples."""

    n_examples: int


@dataclass(frozen=True)
class UnlabelledRequest:
    """Asks for an encoder's vectors of the texts that have no label. It may be refused, by None."""

    kind: FeatureKind


T = TypeVar("T")
ArrayRequest: TypeAlias = FeatureRequest | UntaughtRequest | UnlabelledRequest
Search: TypeAlias = Generator[ArrayRequest, FloatArray | None, T]
