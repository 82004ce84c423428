"""Steers a reply: keeps its start, swaps one word for a rival, and composes on from there."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Self

from pydantic import BaseModel, Field, model_validator

from decidedly.checks import quoted
from decidedly.running.events import Event, Finished
from decidedly.tasks.compose import prose
from decidedly.tasks.compose.events import Drafted, Word
from decidedly.tasks.rivals import Rival, rivals


class Steering(BaseModel, frozen=True, extra="forbid"):
    """A reply up to and including one word, and the index of the rival that replaces that word."""

    words: tuple[Word, ...] = Field(min_length=1)
    rival: int = Field(ge=0)

    @model_validator(mode="after")
    def _check_rival_exists(self) -> Self:
        if self.rival >= len(self.words[-1].rivals):
            raise ValueError(f"{quoted(self.words[-1].text)} has no rival number {self.rival}")
        return self

    def prefix(self, composer: str) -> "SteeredPrefix":
        """Return the start of the new reply. The word that is replaced becomes a rival in turn."""
        *earlier_words, replaced = self.words
        chosen = replaced.rivals[self.rival]
        candidates = [Rival(text=replaced.text, probability=replaced.probability), *replaced.rivals]
        others = [(rival.text, rival.probability) for rival in candidates if rival != chosen]
        new_word = Word(
            text=chosen.text,
            probability=chosen.probability,
            rivals=rivals(others),
            lead=replaced.lead,
        )
        words = (*(word for word in earlier_words if not word.blank), new_word)
        # spell chooses each character itself, capitals included.
        return SteeredPrefix(words if composer == "spell" else prose.capitalised(words))


@dataclass(frozen=True)
class SteeredPrefix:
    """The words that a steered reply must begin with, with their probabilities and rivals."""

    words: tuple[Word, ...]

    @property
    def text(self) -> str:
        return "".join(word.lead + word.text for word in self.words)

    def amend(self, event: Event) -> Event:
        """Give the prefix's words back their rivals, since a composer takes a prefix as certain."""
        match event:
            case Drafted():
                return event.model_copy(update={"words": self._with_rivals(event.words)})
            case Finished(result=result):
                words = self._with_rivals(result.words)
                return Finished(result=result.model_copy(update={"words": words}))
        return event

    def _with_rivals(self, draft: tuple[Word, ...]) -> tuple[Word, ...]:
        """Return a draft with this prefix's own words in place of those that spell the prefix."""
        # They are found by text and not by count, because a composer splits a prefix afresh:
        # "well", "-" and "known" become one word.
        starts = accumulate(word.lead + word.text for word in draft)
        for count, start in enumerate(starts, 1):
            if start.lower() == self.text.lower():
                *kept, chosen = self.words
                # The composer may have given the chosen word a capital.
                as_written = chosen.model_copy(update={"text": start[-len(chosen.text) :]})
                return (*kept, as_written, *draft[count:])
        return draft
