"""The options that a model weighed beside the one that it picked."""

from collections.abc import Iterable

from pydantic import BaseModel


class Rival(BaseModel, frozen=True):
    """Something that was on offer, and the probability that the model gave it."""

    text: str
    probability: float


def rivals(options: Iterable[tuple[str, float]], count: int = 5) -> tuple[Rival, ...]:
    """Return the `count` most probable options, best first, less those with no chance."""
    best = sorted(options, key=lambda option: -option[1])[:count]
    return tuple(
        Rival(text=text, probability=probability) for text, probability in best if probability > 0
    )
