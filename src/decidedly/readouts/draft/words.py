"""Reads drafts that are bare words, supplying the capitals and punctuation they leave out.

A language model finds "yes a hot dog" far less likely than "Yes, a hot dog". So a word's
probability is summed over its letter cases and the marks that could precede it, and the draft goes
on from the likeliest of those spellings.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from decidedly.lockstep import together
from decidedly.readouts.probes import Node, Probing
from decidedly.readouts.scorer import Branch, Scorer, log, log_sum

# Each mark that may stand between two words, and the space that follows it.
_MARKS = {",": " ", "-": "", ' "': "", '"': " "}
_LIKELY_MARK = math.log(0.04)
# A word fainter than this is not worth a pass of its own.
FAINT = -9.0


class Opening(NamedTuple):
    """A place where the next word can begin."""

    node: Node
    space: str
    logprob: float


class Spelled(NamedTuple):
    """A word's log-probability, and its likeliest spelling."""

    logprob: float
    branch: Branch


class Passage(NamedTuple):
    """Some words, read: where they end, and the log-probability of each."""

    node: Node
    logprobs: tuple[float, ...] = ()


@lru_cache(50_000)
def cases(word: str) -> tuple[str, ...]:
    acronym = [word.upper()] if len(word) <= 4 else []
    return tuple(dict.fromkeys([word, word.lower(), word[:1].upper() + word[1:], *acronym]))


class Reply:
    """A reply in the making, which begins at `start`."""

    def __init__(self, scorer: Scorer, start: Node) -> None:
        self.scorer = scorer
        self.start = start

    def openings(self, node: Node) -> Probing[list[Opening]]:
        if node is self.start:
            return [Opening(node, "", 0.0)]
        scorer = self.scorer
        logprobs = yield from scorer.once(
            ("marks", node),
            lambda: together(scorer.exact(node, scorer.tokens.encode(mark)) for mark in _MARKS),
        )
        return [Opening(node, " ", 0.0)] + [
            Opening(scorer.after(node, mark), space, logprob)
            for (mark, space), logprob in zip(_MARKS.items(), logprobs, strict=True)
            if logprob > _LIKELY_MARK
        ]

    def next_words(
        self, node: Node, words: Sequence[str], margin: float, floor: float = -math.inf
    ) -> Probing[list[Spelled]]:
        """How likely each word is to come next, whole."""
        openings = yield from self.openings(node)
        tokens = self.scorer.tokens
        spellings = [
            [
                Branch(opening.node, tokens.encode(opening.space + form), opening.logprob)
                for opening in openings
                for form in cases(word)
            ]
            for word in words
        ]
        flat = [branch for branches in spellings for branch in branches]
        logprobs = iter((yield from self.scorer.best_first(flat, tokens.word_ends, margin, floor)))
        spelled = []
        for branches in spellings:
            own = [next(logprobs) for _ in branches]
            spelled.append(Spelled(log_sum(own), branches[own.index(max(own))]))
        numbers = [
            i
            for i, word in enumerate(words)
            if word[-1:].isdigit() and spelled[i].logprob > FAINT / 2
        ]
        for i, whole in zip(
            numbers,
            (yield from together(self._whole_number(spelled[i]) for i in numbers)),
            strict=True,
        ):
            spelled[i] = whole
        return spelled

    def _whole_number(self, number: Spelled) -> Probing[Spelled]:
        """A comma or a point ends a word, but not the 8 of 8,848."""
        scorer, node = self.scorer, self.end_of(number)
        ends, *goes_on = yield from together(
            [
                scorer.exact(node, [], scorer.tokens.word_ends),
                *(
                    scorer.exact(node, scorer.tokens.encode(mark), scorer.tokens.digits)
                    for mark in ",."
                ),
            ]
        )
        return number._replace(logprob=number.logprob + log(1 - math.exp(log_sum(goes_on) - ends)))

    def next_word(self, node: Node, word: str, floor: float = -math.inf) -> Probing[Spelled]:
        [spelled] = yield from self.scorer.once(
            ("word", node, word, floor), lambda: self.next_words(node, [word], 2.5, floor)
        )
        return spelled

    def end_of(self, spelled: Spelled) -> Node:
        return self.scorer.tree.extend(spelled.branch.node, spelled.branch.tokens)

    def passage(self, text: str) -> Probing[Passage]:
        """Read `text` from the start of the reply."""

        def read() -> Probing[Passage]:
            self.scorer.after(self.start, text)  # refuses an over-long draft before any work
            node, logprobs = self.start, []
            for word in text.split():
                spelled = yield from self.next_word(node, word)
                node = self.end_of(spelled)
                logprobs.append(spelled.logprob)
            return Passage(node, tuple(logprobs))

        return self.scorer.once(("passage", self.start, text), read)

    def closing(self, node: Node) -> Probing[float]:
        """The log-probability that the sentence ends here."""
        ends = self.scorer.tokens.sentence_ends
        return self.scorer.once(("closing", node), lambda: self.scorer.exact(node, [], ends))
