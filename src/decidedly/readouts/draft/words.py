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

# A word with a lower log-probability than this is not worth a pass of its own.
FAINT_WORD = -9.0

# Each mark that may stand between two words, and the space that follows it.
_MARKS = {",": " ", "-": "", ' "': "", '"': " "}
_LIKELY_MARK = math.log(0.04)
# A spelling this far behind a word's best adds too little to be read to its end.
_SPELLING_MARGIN = 2.5
_LONGEST_ACRONYM = 4


class WordStart(NamedTuple):
    """A node at which the next word can begin, and the space that the word then needs."""

    node: Node
    space: str
    logprob: float


class ScoredWord(NamedTuple):
    """A word's log-probability, and its likeliest spelling."""

    logprob: float
    branch: Branch


class ScoredText(NamedTuple):
    """The node at which some words end, and the log-probability of each of them."""

    node: Node
    logprobs: tuple[float, ...] = ()


@lru_cache(50_000)
def letter_cases(word: str) -> tuple[str, ...]:
    """Return a word as it is given, in lower case, with a capital and, if short, as an acronym."""
    forms = [word, word.lower(), word[:1].upper() + word[1:]]
    if len(word) <= _LONGEST_ACRONYM:
        forms.append(word.upper())
    return tuple(dict.fromkeys(forms))


class WordScorer:
    """Scores whole words in a reply that begins at `start`."""

    def __init__(self, scorer: Scorer, start: Node) -> None:
        self.scorer = scorer
        self.start = start

    def word_starts(self, node: Node) -> Probing[list[WordStart]]:
        """Return where the next word may begin: right after `node`, or after a likely mark."""
        if node is self.start:
            return [WordStart(node, "", 0.0)]
        scorer = self.scorer
        logprobs = yield from scorer.once(
            ("marks", node),
            lambda: together(scorer.exact(node, scorer.tokens.encode(mark)) for mark in _MARKS),
        )
        return [WordStart(node, " ", 0.0)] + [
            WordStart(scorer.after(node, mark), space, logprob)
            for (mark, space), logprob in zip(_MARKS.items(), logprobs, strict=True)
            if logprob > _LIKELY_MARK
        ]

    def next_words(
        self, node: Node, words: Sequence[str], margin: float, floor: float = -math.inf
    ) -> Probing[list[ScoredWord]]:
        """Return how likely each word is to come next, whole. See `Scorer.best_first`."""
        starts = yield from self.word_starts(node)
        tokens = self.scorer.tokens
        spellings = [
            [
                Branch(start.node, tokens.encode(start.space + form), start.logprob)
                for start in starts
                for form in letter_cases(word)
            ]
            for word in words
        ]
        flat = [branch for branches in spellings for branch in branches]
        logprobs = iter((yield from self.scorer.best_first(flat, tokens.word_ends, margin, floor)))
        scored = []
        for branches in spellings:
            own = [next(logprobs) for _ in branches]
            scored.append(ScoredWord(log_sum(own), branches[own.index(max(own))]))

        likely_numbers = [
            index
            for index, word in enumerate(words)
            if word[-1:].isdigit() and scored[index].logprob > FAINT_WORD / 2
        ]
        wholes = yield from together(self._whole_number(scored[index]) for index in likely_numbers)
        for index, whole in zip(likely_numbers, wholes, strict=True):
            scored[index] = whole
        return scored

    def next_word(self, node: Node, word: str, floor: float = -math.inf) -> Probing[ScoredWord]:
        """Return how likely one word is to come next, whole."""
        [scored] = yield from self.scorer.once(
            ("word", node, word, floor),
            lambda: self.next_words(node, [word], _SPELLING_MARGIN, floor),
        )
        return scored

    def end_of(self, word: ScoredWord) -> Node:
        """Return the node at the end of a word's likeliest spelling."""
        return self.scorer.tree.extend(word.branch.node, word.branch.tokens)

    def score_text(self, text: str) -> Probing[ScoredText]:
        """Score each word of `text`, as the start of the reply."""

        def word_by_word() -> Probing[ScoredText]:
            self.scorer.after(self.start, text)  # This refuses an overlong draft before any work.
            node, logprobs = self.start, []
            for word in text.split():
                scored = yield from self.next_word(node, word)
                node = self.end_of(scored)
                logprobs.append(scored.logprob)
            return ScoredText(node, tuple(logprobs))

        return self.scorer.once(("text", self.start, text), word_by_word)

    def closing(self, node: Node) -> Probing[float]:
        """Return the log-probability that the sentence ends at `node`."""
        ends = self.scorer.tokens.sentence_ends
        return self.scorer.once(("closing", node), lambda: self.scorer.exact(node, [], ends))

    def _whole_number(self, number: ScoredWord) -> Probing[ScoredWord]:
        """Take away the chance that a number goes on past a comma or a point, as 8,848 does."""
        scorer, tokens, node = self.scorer, self.scorer.tokens, self.end_of(number)
        ends, *goes_on = yield from together(
            [
                scorer.exact(node, [], tokens.word_ends),
                *(scorer.exact(node, tokens.encode(mark), tokens.digits) for mark in ",."),
            ]
        )
        return number._replace(logprob=number.logprob + log(1 - math.exp(log_sum(goes_on) - ends)))
