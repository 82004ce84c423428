"""diffuse's canvas, and the questions that are asked about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from decidedly.protocol.drafts import BLANK, Option, Place, PlaceKind
from decidedly.protocol.questions import Choice, Noul, Question, Request
from decidedly.tasks.compose import prose
from decidedly.tasks.compose.composer import Brief
from decidedly.tasks.compose.events import Word

NO_WORD = "(no word)"
EMPTY = Word(text="", probability=0, blank=True)

_RULES = (
    f"The assistant's reply is a sentence with blanks ({BLANK}), which are filled in any order or "
    "dropped. It must become one whole, true sentence, made only of the words listed in `words`. "
    "Ignore letter case and punctuation."
)


class Placement(NamedTuple):
    place: int
    text: str  # a word, or NO_WORD
    share: float  # in its blank's Choice
    fit: float  # by its own Noul

    @property
    def merit(self) -> float:
        return float(self.fit * self.share**0.5)


@dataclass(frozen=True)
class Canvas:
    places: tuple[Word, ...]

    @property
    def pattern(self) -> tuple[str, ...]:
        return tuple(BLANK if word.blank else word.text for word in self.places)

    @property
    def blanks(self) -> list[int]:
        return [index for index, word in enumerate(self.places) if word.blank]

    @property
    def words(self) -> list[Word]:
        return [word for word in self.places if not word.blank]

    def changed(self, changes: dict[int, Word]) -> "Canvas":
        """With some places replaced. NO_WORD drops its place."""
        places = (changes.get(index, word) for index, word in enumerate(self.places))
        return Canvas(tuple(word for word in places if word.blank or word.text != NO_WORD))

    def proposing(self, brief: Brief, pool: Sequence[str], doubted: Sequence[int]) -> Request:
        """A Choice for each blank, a doubt for some words, and whether it is complete already."""
        options = dict.fromkeys(pool) | {
            NO_WORD: Option(
                role="skip", meaning="The sentence is better without a word here"
            ).content()
        }
        questions: dict[str, Question] = {}
        for index in self.blanks:
            fill = f"Which word belongs at [?] in '{self._with(index, '[?]')}'?"
            questions[f"fill {index}"] = Choice(
                instructions=self._around(index, fill, "fill"), criteria=options
            )
        for index in doubted:
            text = self.places[index].text
            doubt = f"Is the word in brackets wrong in '{self._with(index, f'[{text}]')}'?"
            questions[f"doubt {index}"] = Noul(
                instructions=self._around(index, doubt, "misfit", text)
            )
        if self.words:
            complete = f"Is '{prose.bare(self.places)}' already a finished sentence that answers?"
            questions["complete"] = Noul(
                instructions=Place(question=complete, kind="complete").content()
            )
        return self._request(brief, pool, questions)

    def verifying(
        self, brief: Brief, pool: Sequence[str], offers: Sequence[tuple[int, str]]
    ) -> Request:
        questions: dict[str, Question] = {}
        for number, (index, text) in enumerate(offers):
            word = "" if text == NO_WORD else text
            question = f"Can '{self._with(index, text)}' become a natural, correct reply?"
            questions[str(number)] = Noul(instructions=self._around(index, question, "fits", word))
        return self._request(brief, pool, questions)

    def _with(self, index: int, text: str) -> str:
        return " ".join(self.changed({index: Word(text=text)}).pattern) + "."

    def _around(
        self, index: int, question: str, kind: PlaceKind, text: str = ""
    ) -> dict[str, object]:
        before, after = " ".join(self.pattern[:index]), " ".join(self.pattern[index + 1 :])
        return Place(
            question=question, kind=kind, before=before, text=text, after=f"{after}."
        ).content()

    def _request(
        self, brief: Brief, pool: Sequence[str], questions: dict[str, Question]
    ) -> Request:
        draft = " ".join(self.pattern) + "."
        return brief.request(questions, rules=_RULES, draft=draft, words=list(pool))
