"""`talk` writes a sentence from left to right, after the recipe of zie1ony/jev-talks.

1. Scout: ask which words of the vocabulary could come soon, and shortlist the best.
2. Judge: ask one Noul about each possible move. A move adds a shortlisted word or a pair of them,
   takes the last word back, or finishes the reply.
3. Make the most probable move, and go back to step 2. Every few rounds, the round that judges also
   scouts again, so that scouting never takes a round of its own.

Several tries run side by side, each with the vocabulary in its own order, and the best graded wins.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any, Literal, NamedTuple

from pydantic import Field

from decidedly.lockstep import together
from decidedly.protocol.drafts import Place
from decidedly.protocol.questions import Noul, Request
from decidedly.tasks.compose import prose
from decidedly.tasks.compose.composer import COMPLETE, Brief, Composed
from decidedly.tasks.compose.events import Scouted, Word
from decidedly.tasks.compose.grading import best_of
from decidedly.tasks.compose.loops import would_loop
from decidedly.tasks.compose.reporting import (
    frontier_of,
    report_discarded,
    report_draft,
    report_ending,
)
from decidedly.tasks.compose.scouting import ScoutingSettings, scouting_questions, shortlist
from decidedly.tasks.compose.yes_or_no import is_yes_or_no, may_answer_yes_or_no
from decidedly.tasks.rivals import Rival, rivals
from decidedly.tasks.task import Task, send

_RULES = (
    "The assistant's reply is being written word by word; the draft is what stands so far. It must "
    "become one short, whole, true sentence: a lone word will not do. Ignore letter case and "
    "punctuation."
)
_WRAP_UP = " The draft is already long, so bring it to an end now."


class TalkSettings(ScoutingSettings, frozen=True):
    """The settings of `talk`. The defaults are those of the published recipe."""

    horizon: int = Field(3, ge=1, le=16, description="how many words ahead scouting looks")
    shortlist: int = Field(30, ge=1, le=250, description="scouted words that are judged")
    paired: int = Field(15, ge=0, le=30, description="best words that are also judged in pairs")
    rounds_per_scout: int = Field(2, ge=1, description="rounds that one scouting serves")
    shown_words: int = Field(10, ge=2, description="words of the draft that a question quotes")
    history: int = Field(10, ge=0, description="past moves in the state")
    wrap_up_at: int = Field(15, ge=1, description="words from which an ending is asked for")
    max_rounds: int = Field(30, ge=1, le=200, description="the hard stop")


class _Move(NamedTuple):
    """One thing that a try can do next, with the words that it would add or take back."""

    action: Literal["add", "take back", "finish"]
    words: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([self.action, *self.words])


def talk(brief: Brief, settings: TalkSettings) -> Task[Composed]:
    """Write a reply from left to right in several tries, and return the best."""
    vocabulary = settings.vocabulary(brief.question)
    tries = [_TalkTry(brief, settings, attempt, vocabulary) for attempt in range(settings.tries)]

    # Every try starts from the same draft, so one first scouting serves them all.
    response = yield from send(tries[0].scouting_request())
    first_shortlist = shortlist(response, vocabulary, settings.shortlist)
    brief.emit(Scouted(attempt=None, words=first_shortlist))

    replies = yield from together(one_try.run(first_shortlist) for one_try in tries)
    return (yield from best_of(brief, replies, polish=settings.vocab is None))


class _TalkTry:
    """One try of `talk`: its draft, and the moves that led there."""

    def __init__(
        self, brief: Brief, settings: TalkSettings, attempt: int, vocabulary: tuple[str, ...]
    ) -> None:
        self._brief = brief
        self._settings = settings
        self._attempt = attempt
        self._vocabulary = vocabulary
        self._words = brief.prefix_words()
        self._may_open_with_yes_or_no = may_answer_yes_or_no(brief.question, settings.vocab or ())
        self._past_moves: list[_Move] = []
        # For each position, the words that were taken back there and so may not return to it.
        self._taken_back: dict[int, set[str]] = defaultdict(set)

    def run(self, scouted: Sequence[Rival]) -> Task[Composed]:
        """Make one move a round, until the best move is to finish or no round is left."""
        brief, settings, attempt = self._brief, self._settings, self._attempt
        for round_number in range(1, settings.max_rounds + 1):
            moves = self._possible_moves([word.text for word in scouted])
            if not moves:
                return report_ending(brief, attempt, self._words, "no_moves")

            requests = [self._judging_request(moves)]
            scouts_again = round_number % settings.rounds_per_scout == 0
            if scouts_again:
                requests.append(self.scouting_request())
            responses = yield requests

            fits = {move: responses[0].noul(str(number)) for number, move in enumerate(moves)}
            best = max(moves, key=lambda move: fits[move])
            frontier = frontier_of((str(move), fit) for move, fit in fits.items())
            if best.action == "finish":
                if scouts_again:
                    report_discarded(brief, attempt, requests[1])
                return report_ending(brief, attempt, self._words, COMPLETE, frontier=frontier)

            self._make_move(best, fits)
            report_draft(brief, attempt, str(best), self._words, frontier)
            if scouts_again:
                scouted = shortlist(responses[1], self._vocabulary, settings.shortlist)
                brief.emit(Scouted(attempt=attempt, words=scouted))
        return report_ending(brief, attempt, self._words, "max_rounds")

    def _possible_moves(self, scouted: list[str]) -> list[_Move]:
        """List the moves in order of preference, since Jev's two decimals leave many ties."""
        moves = []
        if self._words:
            moves.append(_Move("finish"))
        pairs = permutations(scouted[: self._settings.paired], 2)
        singles = [(word,) for word in scouted]
        moves += [_Move("add", words) for words in (*pairs, *singles) if self._may_add(words)]
        if len(self._words) > self._brief.prefix_length:
            moves.append(_Move("take back", (self._words[-1].text,)))
        return moves

    def _may_add(self, words: Sequence[str]) -> bool:
        """Tell whether words may come next: they were not taken back here, and make no loop."""
        draft = [word.text for word in self._words]
        if words[0] in self._taken_back[len(draft)]:
            return False
        if not draft and not self._may_open_with_yes_or_no and is_yes_or_no(words[0]):
            return False
        return not any(
            would_loop([*draft, *words[:position]], word) for position, word in enumerate(words)
        )

    def _make_move(self, move: _Move, fits: Mapping[_Move, float]) -> None:
        self._past_moves.append(move)
        if move.action == "take back":
            word = self._words.pop()
            self._taken_back[len(self._words)].add(word.text)
            return
        for position, text in enumerate(move.words):
            its_rivals = _rivals_of(move, position, fits)
            self._words.append(Word(text=text, probability=fits[move], rivals=its_rivals))

    def scouting_request(self) -> Request:
        """Build the request that asks which words could come soon after the draft."""
        horizon = self._settings.horizon
        place = Place(
            question=f"Which of these could be among the next {horizon} words of the reply?",
            kind="soon",
            within=horizon,
        )
        words = self._brief.shuffled(self._vocabulary, self._attempt)
        questions = scouting_questions(words, self._settings.group_size, place)
        return self._brief.request(questions, **self._state())

    def _judging_request(self, moves: list[_Move]) -> Request:
        """Build the request that has a Noul for each move, under the move's number.

        They are not options of one Choice, since words such as "finish" attract the model there.
        """
        questions = {
            str(number): Noul(instructions=self._instructions_for(move).content())
            for number, move in enumerate(moves)
        }
        return self._brief.request(questions, **self._state())

    def _instructions_for(self, move: _Move) -> Place:
        if move.action == "finish":
            question = f"Is '{prose.bare(self._words)}' a finished sentence that answers?"
            return Place(question=question, kind="complete")
        text = " ".join(move.words)
        if move.action == "take back":
            question = f"Is the last word of '{prose.bare(self._words)}' a mistake to take back?"
            before = prose.bare(self._words[:-1])
            return Place(question=question, kind="misfit", before=before, text=text)
        resulting_words = [*(word.text for word in self._words), *move.words]
        shown = " ".join(resulting_words[-self._settings.shown_words :])
        role = "continuation" if self._words else "opening"
        question = f"Is '{shown}' natural, correct and a good {role}?"
        return Place(question=question, kind="fits", text=text)

    def _state(self) -> dict[str, Any]:
        """Return what every request of this try shows beside the conversation."""
        rules = _RULES
        if len(self._words) >= self._settings.wrap_up_at:  # the model cannot count the words itself
            rules += _WRAP_UP
        first_shown = max(0, len(self._past_moves) - self._settings.history)
        return {
            "rules": rules,
            "draft": prose.bare(self._words),
            "moves": [str(move) for move in self._past_moves[first_shown:]],
        }


def _rivals_of(move: _Move, position: int, fits: Mapping[_Move, float]) -> tuple[Rival, ...]:
    """Return the words that other moves would have put in place of one word of this move.

    Only moves that agree with it up to that word count. Each rival has the fit of its best move.
    """
    best_fits: dict[str, float] = {}
    for other, fit in fits.items():
        reaches_position = other.action == "add" and len(other.words) > position
        if reaches_position and other.words[:position] == move.words[:position]:
            word = other.words[position]
            best_fits[word] = max(fit, best_fits.get(word, 0.0))
    del best_fits[move.words[position]]
    return rivals(best_fits.items())
