"""What a composer reports as it works. The terminal, the page and traces all draw on this."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from pydantic import BaseModel


class Rival(BaseModel, frozen=True):
    """Something that was on offer, and the probability that the model gave it."""

    text: str
    probability: float


class Word(BaseModel, frozen=True):
    """A word of a reply, or for `spell` a character. A reply is each `lead` and `text` in turn."""

    text: str
    probability: float = 1.0
    rivals: tuple[Rival, ...] = ()
    lead: str = " "
    blank: bool = False  # an unfilled place, whose `text` is only its favourite so far


class Scouted(BaseModel, frozen=True):
    """Words were shortlisted, for one try or (None) for all."""

    type: Literal["scouted"] = "scouted"
    attempt: int | None
    words: tuple[Rival, ...]


class Drafted(BaseModel, frozen=True):
    """A try made a move. `text` is the reply that it would give if it were stopped now."""

    type: Literal["drafted"] = "drafted"
    attempt: int
    move: str
    text: str
    words: tuple[Word, ...]
    frontier: tuple[Rival, ...] = ()  # the best moves or prefixes that were weighed
    stop: str | None = None  # set once the try has ended


class Graded(BaseModel, frozen=True):
    type: Literal["graded"] = "graded"
    attempt: int
    grade: float


class Discarded(BaseModel, frozen=True):
    """A request was sent ahead of need, and then not needed."""

    type: Literal["discarded"] = "discarded"
    attempt: int
    tokens: int


ComposerEvent: TypeAlias = Scouted | Drafted | Graded | Discarded


def rivals(options: Iterable[tuple[str, float]], count: int = 5) -> tuple[Rival, ...]:
    """The most probable options, leaving out those with no chance."""
    ranked = sorted(options, key=lambda option: -option[1])[:count]
    return tuple(Rival(text=text, probability=p) for text, p in ranked if p > 0)
