"""The options that lost."""

from collections.abc import Iterable

from pydantic import BaseModel


class Rival(BaseModel, frozen=True):
    """Something that was on offer, and the probability that the model gave it."""

    text: str
    probability: float


def rivals(options: Iterable[tuple[str, float]], count: int = 5) -> tuple[Rival, ...]:
    """The most probable options, leaving out those with no chance."""
    ranked = sorted(options, key=lambda option: -option[1])[:count]
    return tuple(Rival(text=text, probability=p) for text, p in ranked if p > 0)
