"""Writes a reply by adding one word after another, and tries again if it is graded poorly."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TypeAlias

from decidedly.lockstep import both
from decidedly.tasks.compose.composer import COMPLETE, Brief, Composed
from decidedly.tasks.compose.events import Word
from decidedly.tasks.compose.loops import would_loop
from decidedly.tasks.compose.reporting import frontier_of, report_draft
from decidedly.tasks.compose.word_by_word.dictionary import DictionaryPage
from decidedly.tasks.compose.word_by_word.finishing import finish
from decidedly.tasks.compose.word_by_word.lookup import WordLookup
from decidedly.tasks.compose.word_by_word.questions import END, NextWordQuestion, lean_divisors
from decidedly.tasks.compose.word_by_word.settings import WordByWordSettings
from decidedly.tasks.compose.words import folded
from decidedly.tasks.compose.yes_or_no import is_yes_or_no
from decidedly.tasks.rivals import rivals
from decidedly.tasks.task import Task, send

Draft: TypeAlias = tuple[str, ...]

# The share of a word that must be included is multiplied by this, and by as much again each time
# that the model would rather end the reply. So the word comes where it fits best, but it does come.
_OWED_WORD_BOOST = 4.0
# Its share counts as at least this, since no boost could lift one that was rounded to zero.
_LEAST_OWED_SHARE = 0.005


@dataclass
class WordByWordRun:
    """What all the tries and all the alternatives of one run share."""

    settings: WordByWordSettings
    front_page: DictionaryPage
    aim: str  # what the reply should be, in a sentence
    closing_mark: bool = True
    may_open_with_yes_or_no: bool = True
    # Folded words that a later alternative may not use.
    barred_words: set[str] = field(default_factory=set)
    # Folded beginnings that a later try may not repeat. One that ends in END is a whole reply.
    avoided_beginnings: set[Draft] = field(default_factory=set)
    # These are measured once, in the round of the run's first word.
    lean_divisors: dict[str, float] | None = None
    _attempts: Iterator[int] = field(default_factory=count)

    def write(self, brief: Brief) -> Task[Composed]:
        """Make tries until one has a passing grade or none is left, and return the best graded."""
        replies = []
        for _ in range(self.settings.tries):
            one_try = _WordByWordTry(self, brief, next(self._attempts))
            reply = yield from one_try.write()
            replies.append(reply)
            doubtful_beginning = one_try.up_to_least_probable_word()
            if _grade_of(reply) >= self.settings.pass_grade or doubtful_beginning is None:
                break
            self.avoided_beginnings.add(doubtful_beginning)
        return max(replies, key=_grade_of)

    def avoid_reply(self, reply: Composed) -> None:
        """Keep later tries from giving this reply again. They may still begin with its words."""
        self.avoided_beginnings.add((*(folded(word.text) for word in reply.words), END))


class _WordByWordTry:
    """One try of `say` or `title`: its words, and how near it came to ending after each."""

    def __init__(self, run: WordByWordRun, brief: Brief, attempt: int) -> None:
        self._run = run
        self._settings = run.settings
        self._brief = brief
        self._attempt = attempt
        self._words = brief.prefix_words()
        self._end_share_by_length: dict[int, float] = {}
        self._owed_word_boost = _OWED_WORD_BOOST

    @property
    def _draft(self) -> Draft:
        return tuple(word.text for word in self._words)

    def write(self) -> Task[Composed]:
        """Add words until the reply ends or cannot go on, and return it with its grade."""
        stop = None
        while stop is None:
            shares = yield from self._look_up_next_word()
            stop = self._add_word_or_stop(shares)
        reply = yield from finish(
            self._brief,
            self._settings,
            self._attempt,
            self._words,
            stop,
            closing_mark=self._run.closing_mark,
        )
        weak = _grade_of(reply) < self._settings.pass_grade or self._has_unsure_rare_word()
        return replace(reply, weak=weak)

    def _look_up_next_word(self) -> Task[dict[str, float]]:
        """Return the share of each candidate for the next word. END may be among them."""
        run, front_page = self._run, self._run.front_page
        if not front_page.words and not front_page.sections:
            return {}
        question = NextWordQuestion(self._brief, run.aim, self._draft)
        offering = send(question.request(front_page, is_front=True))
        if run.lean_divisors is None:
            measuring = lean_divisors(self._brief, front_page.words)
            response, run.lean_divisors = yield from both(offering, measuring)
        else:
            response = yield from offering
        lookup = WordLookup(question, self._settings, self._is_allowed)
        return (yield from lookup.run(front_page, response))

    def _is_allowed(self, word: str) -> bool:
        """Tell whether a word, or END, may come next. The word that is owed next always may."""
        draft, run = self._draft, self._run
        owed = self._settings.owed(draft)
        if owed and folded(word) == folded(owed[0]):
            return True
        if run.avoided_beginnings and _folded_draft((*draft, word)) in run.avoided_beginnings:
            return False
        if word == END:
            return True
        if not draft and not run.may_open_with_yes_or_no and is_yes_or_no(word):
            return False
        is_forbidden = self._settings.bans(word) or folded(word) in run.barred_words
        return not is_forbidden and not would_loop(draft, word)

    def _add_word_or_stop(self, candidates: Mapping[str, float]) -> str | None:
        """Add the best candidate that fits and return None, or else return why the reply stops."""
        settings, draft = self._settings, self._draft
        shares = {word: share for word, share in candidates.items() if word != END}
        divisors = self._run.lean_divisors or {}
        weights = {word: share / divisors.get(word, 1) for word, share in shares.items()}
        end_share = candidates.get(END, 0.0)
        wants_to_end = end_share > 0 and end_share >= max(weights.values(), default=0.0)

        owed = settings.owed(draft)
        if owed:  # the reply may not end yet
            if wants_to_end:
                self._owed_word_boost *= _OWED_WORD_BOOST
            weights |= self._boosted(owed[0], shares)
        elif END in candidates:
            self._end_share_by_length[len(draft)] = end_share
            if wants_to_end:
                return COMPLETE

        ranked = sorted(weights, key=lambda word: -weights[word])
        limit = settings.passed_limit([*draft, *ranked[:1]])
        if limit and draft and not owed:
            return self._cut_back(limit)
        # While a first word or an owed one is needed, a shorter word may stand in for the best.
        best = next((word for word in ranked if not settings.passed_limit([*draft, word])), None)
        if best is None or (draft and weights[best] == 0):
            return limit or "no_moves"
        self._add_word(best, shares)
        return None

    def _boosted(self, owed_word: str, shares: Mapping[str, float]) -> dict[str, float]:
        """Return the weight of the word that is owed next, under the spelling that was offered."""
        offered = next((word for word in shares if folded(word) == folded(owed_word)), owed_word)
        share = max(shares.get(offered, 0.0), _LEAST_OWED_SHARE)
        return {offered: share * self._owed_word_boost}

    def _add_word(self, text: str, shares: Mapping[str, float]) -> None:
        its_rivals = rivals((word, share) for word, share in shares.items() if word != text)
        self._words.append(Word(text=text, probability=shares.get(text, 0.0), rivals=its_rivals))
        frontier = frontier_of(shares.items())
        report_draft(self._brief, self._attempt, f"add {text}", self._words, frontier)

    def _cut_back(self, limit: str) -> str:
        """End a reply that is out of room where it came nearest to ending, and return COMPLETE.

        If it never came near enough, leave it as it is and return the name of the limit.
        """
        end_shares = self._end_share_by_length
        # Of lengths that tie, the longest wins.
        length = max(reversed(end_shares), key=lambda length: end_shares[length], default=0)
        if end_shares.get(length, 0) < self._settings.end_at:
            return limit
        del self._words[length:]
        return COMPLETE

    def _has_unsure_rare_word(self) -> bool:
        """Tell whether a word from behind the front page has a low share. It is often a guess."""
        return any(
            word.text not in self._run.front_page.words
            and word.probability < self._settings.sure_at
            for word in self._words[self._brief.prefix_length :]
        )

    def up_to_least_probable_word(self) -> Draft | None:
        """Return the folded draft through its least probable word, or None if it added no word."""
        added = range(self._brief.prefix_length, len(self._words))
        if not added:
            return None
        least_probable = min(added, key=lambda index: self._words[index].probability)
        return _folded_draft(self._draft[: least_probable + 1])


def _grade_of(reply: Composed) -> float:
    assert reply.grade is not None  # `finish` grades every try
    return reply.grade


def _folded_draft(draft: Draft) -> Draft:
    return tuple(map(folded, draft))
