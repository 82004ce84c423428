"""talk: a sentence from left to right. Scout for words, judge each move, make the best one.

After the recipe of zie1ony/jev-talks.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any, Literal, NamedTuple

from pydantic import Field

from decidedly.lockstep import together
from decidedly.protocol.drafts import Place
from decidedly.protocol.limits import modelled_tokens
from decidedly.protocol.questions import Noul, Request
from decidedly.tasks.compose import prose
from decidedly.tasks.compose.composer import COMPLETE, Brief, Composed
from decidedly.tasks.compose.events import Discarded, Scouted, Word
from decidedly.tasks.compose.grading import best_of, report
from decidedly.tasks.compose.scouting import ScoutingSettings, scouting_questions, shortlist
from decidedly.tasks.rivals import Rival, rivals
from decidedly.tasks.task import Task, send

_RULES = (
    "The assistant's reply is being written word by word; the draft is what stands so far. It must "
    "become one short, whole, true sentence: a lone word will not do. Ignore letter case and "
    "punctuation."
)
_WRAP_UP = " The draft is already long, so bring it to an end now."


class TalkSettings(ScoutingSettings, frozen=True):
    horizon: int = Field(3, ge=1, le=16, description="how many words ahead scouting looks")
    shortlist: int = Field(30, ge=1, le=250, description="scouted words that are judged")
    paired: int = Field(15, ge=0, le=30, description="best words that are also judged in pairs")
    rounds_per_scout: int = Field(2, ge=1, description="rounds that one scouting serves")
    shown_words: int = Field(10, ge=2, description="words of the draft that a question quotes")
    history: int = Field(10, ge=0, description="past moves in the state")
    wrap_up_at: int = Field(15, ge=1, description="words from which an ending is asked for")
    max_rounds: int = Field(30, ge=1, le=200, description="the hard stop")


class _Move(NamedTuple):
    kind: Literal["add", "take back", "finish"]
    words: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([self.kind, *self.words])


def talk(brief: Brief, settings: TalkSettings) -> Task[Composed]:
    vocabulary = settings.vocabulary(brief.question)
    tries = [_Try(brief, settings, attempt, vocabulary) for attempt in range(settings.tries)]
    # Every try starts from the same draft, so one first scouting serves them all.
    opening = shortlist((yield from send(tries[0].scouting())), vocabulary, settings.shortlist)
    brief.emit(Scouted(attempt=None, words=opening))
    outcomes = yield from together(each.run(opening) for each in tries)
    return (yield from best_of(brief, outcomes, polish=settings.vocab is None))


@dataclass
class _Try:
    brief: Brief
    settings: TalkSettings
    attempt: int
    vocabulary: tuple[str, ...]
    words: list[Word] = field(init=False)
    moves: list[_Move] = field(default_factory=list)
    withdrawn: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))

    def __post_init__(self) -> None:
        self.words = prose.given(self.brief.prefix)

    def run(self, scouted: tuple[Rival, ...]) -> Task[Composed]:
        brief, settings = self.brief, self.settings
        for round_number in range(1, settings.max_rounds + 1):
            moves = self.possible_moves([word.text for word in scouted])
            if not moves:
                return report(brief, self.attempt, "stop", self.words, stop="no_moves")
            scouting = [self.scouting()] if round_number % settings.rounds_per_scout == 0 else []
            judged, *ahead = yield [self.judging(moves), *scouting]

            weighed = [(move, judged.noul(str(number))) for number, move in enumerate(moves)]
            best, probability = max(weighed, key=lambda pair: pair[1])
            frontier = rivals(((str(move), p) for move, p in weighed), 8)
            if best.kind == "finish":
                for request in scouting:
                    brief.emit(Discarded(attempt=self.attempt, tokens=modelled_tokens(request)))
                return report(brief, self.attempt, "finish", self.words, frontier, COMPLETE)
            self.apply(best, probability, weighed)
            report(brief, self.attempt, str(best), self.words, frontier)
            for response in ahead:
                scouted = shortlist(response, self.vocabulary, settings.shortlist)
                brief.emit(Scouted(attempt=self.attempt, words=scouted))
        return report(brief, self.attempt, "stop", self.words, stop="max_rounds")

    def possible_moves(self, scouted: list[str]) -> list[_Move]:
        """In order of preference, since two decimals leave many ties."""
        additions = [*permutations(scouted[: self.settings.paired], 2), *zip(scouted)]
        banned = self.withdrawn[len(self.words)]
        moves = [_Move("add", words) for words in additions if words[0] not in banned]
        if len(self.words) > len(prose.given(self.brief.prefix)):
            moves.append(_Move("take back", (self.words[-1].text,)))
        return [_Move("finish"), *moves] if self.words else moves

    def apply(self, move: _Move, probability: float, weighed: list[tuple[_Move, float]]) -> None:
        self.moves.append(move)
        if move.kind == "take back":
            taken = self.words.pop()
            self.withdrawn[len(self.words)].add(taken.text)
            return
        for place, text in enumerate(move.words):
            # A word's rivals are the other words that could have followed the same text.
            others: dict[str, float] = {}
            for other, p in weighed:
                if other.kind == "add" and other.words[:place] == move.words[:place]:
                    for word in other.words[place : place + 1]:
                        others[word] = max(p, others.get(word, 0.0))
            del others[text]
            self.words.append(
                Word(text=text, probability=probability, rivals=rivals(others.items()))
            )

    def scouting(self) -> Request:
        horizon = self.settings.horizon
        place = Place(
            question=f"Which of these could be among the next {horizon} words of the reply?",
            kind="soon",
            within=horizon,
        )
        words = self.brief.shuffled(self.vocabulary, self.attempt)
        return self.brief.request(
            scouting_questions(words, self.settings.group_size, place), **self.state()
        )

    def judging(self, moves: list[_Move]) -> Request:
        questions = {
            str(number): Noul(instructions=self.place(move).content())
            for number, move in enumerate(moves)
        }
        return self.brief.request(questions, **self.state())

    def place(self, move: _Move) -> Place:
        """Finishing and taking back are Nouls, never options: such words attract the model."""
        if move.kind == "finish":
            question = f"Is '{prose.bare(self.words)}' a finished sentence that answers?"
            return Place(question=question, kind="complete")
        text = " ".join(move.words)
        if move.kind == "take back":
            question = f"Is the last word of '{prose.bare(self.words)}' a mistake to take back?"
            return Place(
                question=question, kind="misfit", before=prose.bare(self.words[:-1]), text=text
            )
        resulting = [*(word.text for word in self.words), *move.words]
        shown = " ".join(resulting[-self.settings.shown_words :])
        role = "continuation" if self.words else "opening"
        return Place(
            question=f"Is '{shown}' natural, correct and a good {role}?", kind="fits", text=text
        )

    def state(self) -> dict[str, Any]:
        recent = self.moves[max(0, len(self.moves) - self.settings.history) :]
        long = len(self.words) >= self.settings.wrap_up_at  # the model cannot count
        return {
            "rules": _RULES + (_WRAP_UP if long else ""),
            "draft": prose.bare(self.words),
            "moves": [str(move) for move in recent],
        }
