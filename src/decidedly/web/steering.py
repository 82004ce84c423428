"""Turns a reply down another road: keep its start, swap one word for a rival, and go on."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Self

from pydantic import BaseModel, Field, model_validator

from decidedly.checks import quoted
from decidedly.running.events import Event, Finished
from decidedly.tasks.compose import prose
from decidedly.tasks.compose.events import Drafted, Word
from decidedly.tasks.rivals import Rival, rivals


class Turning(BaseModel, frozen=True, extra="forbid"):
    """A reply up to and including a word, and which of that word's rivals takes its place."""

    words: tuple[Word, ...] = Field(min_length=1)
    rival: int = Field(ge=0)

    @model_validator(mode="after")
    def _names_a_rival(self) -> Self:
        if self.rival >= len(self.words[-1].rivals):
            raise ValueError(f"{quoted(self.words[-1].text)} has no rival number {self.rival}")
        return self

    def opening(self, composer: str) -> "Opening":
        *before, old = self.words
        new = old.rivals[self.rival]
        others = [Rival(text=old.text, probability=old.probability), *old.rivals]
        swapped = Word(
            text=new.text,
            probability=new.probability,
            rivals=rivals((each.text, each.probability) for each in others if each != new),
            lead=old.lead,
        )
        words = (*(word for word in before if not word.blank), swapped)
        return Opening(words if composer == "spell" else prose.capitalised(words))


@dataclass(frozen=True)
class Opening:
    """The words that a reply must begin with."""

    words: tuple[Word, ...] = ()

    @property
    def text(self) -> str:
        return "".join(word.lead + word.text for word in self.words)

    def restored(self, event: Event) -> Event:
        """A composer takes its prefix as certain. This gives those words back their rivals."""
        match event:
            case Drafted():
                return event.model_copy(update={"words": self._opening(event.words)})
            case Finished(result=result):
                words = self._opening(result.words)
                return Finished(result=result.model_copy(update={"words": words}))
        return event

    def _opening(self, words: tuple[Word, ...]) -> tuple[Word, ...]:
        # By text and not by count, as a prefix is split afresh: "well-known" becomes one word.
        starts = list(accumulate((word.lead + word.text for word in words), initial=""))
        count = next((n for n, start in enumerate(starts) if start.lower() == self.text.lower()), 0)
        if not count:
            return words
        *kept, rival = self.words
        written = rival.model_copy(update={"text": starts[count][-len(rival.text) :]})
        return (*kept, written, *words[count:])
