"""A canvas is a sentence as a row of places, each of which holds a word or is still blank."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from decidedly.protocol.drafts import BLANK
from decidedly.tasks.compose.events import Word
from decidedly.tasks.rivals import rivals

# The name of the option that drops a blank.
NO_WORD = "(no word)"
EMPTY_PLACE = Word(text="", probability=0, blank=True)

# A blank shows this many options. Once one is placed, the other five are its rivals.
_PREVIEWED_OPTIONS = 6


@dataclass(frozen=True)
class Placement:
    """A proposal to fill one blank, and what the model thinks of it."""

    index: int  # of the blank, among the canvas's places
    text: str  # a word, or NO_WORD
    share: float  # its probability in the blank's Choice
    fit: float  # its probability by a Noul of its own, or its share until that has been asked

    @property
    def merit(self) -> float:
        """The figure by which the published recipe ranks placements."""
        return self.fit * math.sqrt(self.share)


@dataclass(frozen=True)
class Canvas:
    """The places of a sentence, in order. Every change gives a new canvas."""

    places: tuple[Word, ...]

    @property
    def pattern(self) -> tuple[str, ...]:
        """Each place as the model sees it, which is its word or the mark of a blank."""
        return tuple(BLANK if word.blank else word.text for word in self.places)

    @property
    def text(self) -> str:
        """The pattern as a sentence."""
        return " ".join(self.pattern) + "."

    @property
    def blanks(self) -> list[int]:
        """The indices of the places that are still blank."""
        return [index for index, word in enumerate(self.places) if word.blank]

    @property
    def words(self) -> list[Word]:
        """The words that have been placed."""
        return [word for word in self.places if not word.blank]

    def replacing(self, changes: Mapping[int, Word]) -> "Canvas":
        """Return the canvas with some places replaced. A place that gets NO_WORD is dropped."""
        places = (changes.get(index, word) for index, word in enumerate(self.places))
        return Canvas(tuple(word for word in places if word.blank or word.text != NO_WORD))

    def with_previews(self, options: Mapping[int, Sequence[tuple[str, float]]]) -> "Canvas":
        """Return the canvas with each blank showing its options, which are given best first."""
        previews = {}
        for index, ranked in options.items():
            favourite, share = ranked[0]
            words = [(text, share) for text, share in ranked if text != NO_WORD]
            previews[index] = Word(
                text="" if favourite == NO_WORD else favourite,
                probability=share,
                rivals=rivals(words, _PREVIEWED_OPTIONS),
                blank=True,
            )
        return self.replacing(previews)

    def with_placements(self, placements: Iterable[Placement]) -> "Canvas":
        """Return the canvas with the placements made. A word's rivals come from its preview."""
        placed = {}
        for placement in placements:
            previewed = self.places[placement.index].rivals
            placed[placement.index] = Word(
                text=placement.text,
                probability=placement.fit,
                rivals=tuple(rival for rival in previewed if rival.text != placement.text),
            )
        return self.replacing(placed)
