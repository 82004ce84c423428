"""Judges a word that has unknown words on either side.

A causal model cannot look right, so we search for whole sentences that fit the draft: known words
in their order, each run of blanks taking up to that many words, and the closing mark last. Every
question about a place is then read off the sentences found, weighted by likelihood. A word is
thus judged by all that follows it, and one that leaves no room to finish gets no weight.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from decidedly.lockstep import together
from decidedly.protocol.drafts import BLANK
from decidedly.readouts.draft.words import ScoredWord, WordScorer
from decidedly.readouts.probes import Node, Probing
from decidedly.readouts.scorer import likeliest, softmax

_BEAM = 6
_GUESSES = 5
_GUESS_MARGIN = 3.5
# Sentences this much less likely than the best so far are dropped.
_MARGIN = 7.0
# Likelihood alone prefers the shortest sentence; a typical word's cost is given back.
_WORD_BONUS = 1.2
# With that bonus, a sentence that breaks off must pay more than its likelihood alone would charge.
_CLOSING_WEIGHT = 2.0
# Short of the right word, a model repeats itself, and is very sure of the repeat.
_LOOP_PENALTY = -2.0


@dataclass(frozen=True)
class DraftPattern:
    """A draft as its slots, each a word or None for a blank, and whether a closing mark follows."""

    slots: tuple[str | None, ...]
    closed: bool

    @classmethod
    def around_gap(cls, before: str, after: str) -> tuple["DraftPattern", int]:
        """Return the draft with a blank between `before` and `after`, and the blank's index."""
        closed = after.endswith((".", "!", "?"))
        return cls.of(f"{before} {BLANK} {after.rstrip('.!?')}", closed), len(before.split())

    @classmethod
    def of(cls, text: str, closed: bool) -> "DraftPattern":
        """Return the pattern of a text in which `BLANK` stands for each unknown word."""
        return cls(tuple(None if word == BLANK else word for word in text.split()), closed)

    def run_around(self, index: int) -> range:
        """Return the unbroken run of blanks that `index` is in."""
        start = end = index
        while start > 0 and self.slots[start - 1] is None:
            start -= 1
        while end < len(self.slots) and self.slots[end] is None:
            end += 1
        return range(start, end)


class Hypothesis(NamedTuple):
    """One entry of the search's beam, which says what the slots hold so far.

    A run of blanks fills from the left, and None is a blank that was left unused.
    """

    score: float
    node: Node
    words: tuple[str | None, ...]


# Each way to fill all of the slots, with its share of the probability.
Posterior: TypeAlias = list[tuple[tuple[str | None, ...], float]]


def fillings(
    word_scorer: WordScorer, pattern: DraftPattern, allowed: tuple[str, ...]
) -> Probing[Posterior]:
    """Return the likeliest ways to fill a pattern from `allowed`, or if that is empty, freely."""

    def search() -> Probing[Posterior]:
        beam = [Hypothesis(0.0, word_scorer.start, ())]
        finished: list[Hypothesis] = []
        while beam:
            steps = yield from together(
                _step(word_scorer, pattern, allowed, hypothesis) for hypothesis in beam
            )
            finished += [ending for endings, _ in steps for ending in endings]
            best = max((ending.score for ending in finished), default=-math.inf)
            grown = [hypothesis for _, longer in steps for hypothesis in longer]
            contending = [hypothesis for hypothesis in grown if hypothesis.score > best - _MARGIN]
            beam = _prune(contending, pattern)
        weights = softmax([ending.score for ending in finished])
        return [(ending.words, weight) for ending, weight in zip(finished, weights, strict=True)]

    return word_scorer.scorer.once(("fillings", word_scorer.start, pattern, allowed), search)


def share_placing(
    posterior: Posterior, pattern: DraftPattern, index: int, span: Sequence[str]
) -> float:
    """Return the weight of the fillings that stay possible if `span` takes the blank at `index`."""
    run = pattern.run_around(index)
    room_before, room_after = index - run.start, run.stop - index - 1
    wanted = [word.casefold() for word in span]

    def allows(words: Sequence[str | None]) -> bool:
        used = [word.casefold() for word in words[run.start : run.stop] if word is not None]
        if not wanted:
            return len(used) < len(run)
        return any(
            used[at : at + len(wanted)] == wanted and len(used) - at - len(wanted) <= room_after
            for at in range(room_before + 1)
        )

    return sum(weight for words, weight in posterior if allows(words))


def _step(
    word_scorer: WordScorer, pattern: DraftPattern, allowed: tuple[str, ...], hypothesis: Hypothesis
) -> Probing[tuple[list[Hypothesis], list[Hypothesis]]]:
    """Return the hypothesis as ended here, if it can be, and its continuations by one word."""
    index = len(hypothesis.words)
    in_blank = index < len(pattern.slots) and pattern.slots[index] is None
    next_known = pattern.run_around(index).stop if in_blank else index
    skipped = hypothesis.words + (None,) * (next_known - index)

    def extended(words: tuple[str | None, ...], word: str, scored: ScoredWord) -> Hypothesis:
        said = [earlier for earlier in words if earlier is not None]
        looping = bool(said) and (said[-1], word) in pairwise(said)
        score = hypothesis.score + scored.logprob + (_LOOP_PENALTY if looping else _WORD_BONUS)
        return Hypothesis(score, word_scorer.end_of(scored), (*words, word))

    endings, longer = [], []
    if in_blank:
        guesses = yield from _guesses(word_scorer, hypothesis.node, allowed)
        longer += [extended(hypothesis.words, word, scored) for word, scored in guesses]
    if next_known == len(pattern.slots):
        closing = (yield from word_scorer.closing(hypothesis.node)) if pattern.closed else 0.0
        endings.append(
            Hypothesis(hypothesis.score + _CLOSING_WEIGHT * closing, hypothesis.node, skipped)
        )
    else:
        known = pattern.slots[next_known]
        assert known is not None
        scored = yield from word_scorer.next_word(hypothesis.node, known, -_MARGIN)
        longer.append(extended(skipped, known, scored))
    return endings, longer


def _guesses(
    word_scorer: WordScorer, node: Node, allowed: tuple[str, ...]
) -> Probing[list[tuple[str, ScoredWord]]]:
    """Return the few words that are likeliest to fill a blank after `node`."""

    def guess() -> Probing[list[tuple[str, ScoredWord]]]:
        words = allowed
        if not words:
            [tokens] = yield [likeliest(node, 4 * _GUESSES)]
            texts = [word_scorer.scorer.tokens.spellings[token].strip() for token, _ in tokens]
            words = tuple(dict.fromkeys(text.decode().lower() for text in texts if text.isalnum()))
        if not words:
            return []
        scored = yield from word_scorer.next_words(node, words, _GUESS_MARGIN)
        return heapq.nlargest(
            _GUESSES, zip(words, scored, strict=True), key=lambda guess: guess[1].logprob
        )

    return word_scorer.scorer.once(("guesses", node, allowed), guess)


def _prune(grown: list[Hypothesis], pattern: DraftPattern) -> list[Hypothesis]:
    """Keep the best hypotheses for each number of known words that has been placed.

    They are not ranked as one, since putting off an awkward known word only looks cheap.
    """
    stages: dict[int, list[Hypothesis]] = defaultdict(list)
    for hypothesis in sorted(grown, key=lambda hypothesis: -hypothesis.score):
        known_words = sum(slot is not None for slot in pattern.slots[: len(hypothesis.words)])
        stages[known_words].append(hypothesis)
    kept: list[Hypothesis] = []
    bar = -math.inf
    for _, stage in sorted(stages.items(), reverse=True):
        bar = max(bar, stage[0].score - _MARGIN)
        kept += [hypothesis for hypothesis in stage[:_BEAM] if hypothesis.score > bar]
    return kept
