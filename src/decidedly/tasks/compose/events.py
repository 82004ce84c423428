"""What a composer reports as it works. The terminal, the page and traces all draw on this."""

from typing import Literal, TypeAlias

from pydantic import BaseModel

from decidedly.tasks.rivals import Rival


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
