"""What a composer reports as it works. The terminal, the page and traces all draw on this."""

from typing import Literal, TypeAlias

from pydantic import BaseModel

from decidedly.tasks.rivals import Rival


class Word(BaseModel, frozen=True):
    """A word of a reply, or for `spell` a character. A reply is each `lead` and `text` in turn."""

    text: str
    probability: float = 1.0
    rivals: tuple[Rival, ...] = ()  # the best words that could have stood here instead
    lead: str = " "  # what separates it from the word before: a space, a comma or a hyphen
    blank: bool = False  # the place is not filled yet, and `text` is only its favourite so far


class Scouted(BaseModel, frozen=True):
    """Words were shortlisted for one try or, if `attempt` is None, for all tries."""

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
    """The model graded a try's reply, from 0 to 4."""

    type: Literal["graded"] = "graded"
    attempt: int
    grade: float


class Discarded(BaseModel, frozen=True):
    """A request was sent ahead to save a round, and its answer turned out not to be needed."""

    type: Literal["discarded"] = "discarded"
    attempt: int
    tokens: int


ComposerEvent: TypeAlias = Scouted | Drafted | Graded | Discarded
