"""Judges a word that has unknown words on either side.

A causal model cannot look right, so we search for whole sentences that fit the draft: known words
in their order, each run of blanks taking up to that many words, and the closing mark last. Every
question about a place is then read off the sentences found, weighted by likelihood. A word is
thus judged by all that follows it, and one that leaves no room to finish gets no weight.
"""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from decidedly.lockstep import together
from decidedly.protocol.drafts import BLANK
from decidedly.readouts.draft.words import Reply, Spelled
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
class Pattern:
    """A draft's places: a word, or None for a blank."""

    slots: tuple[str | None, ...]
    closed: bool

    @classmethod
    def around_gap(cls, before: str, after: str) -> tuple["Pattern", int]:
        """The draft with a blank between `before` and `after`, and that blank's index."""
        closed = after.endswith((".", "!", "?"))
        return cls.of(f"{before} {BLANK} {after.rstrip('.!?')}", closed), len(before.split())

    @classmethod
    def of(cls, text: str, closed: bool) -> "Pattern":
        return cls(tuple(None if word == BLANK else word for word in text.split()), closed)

    def run_around(self, index: int) -> range:
        """The unbroken run of blanks that `index` is in."""
        start = end = index
        while start > 0 and self.slots[start - 1] is None:
            start -= 1
        while end < len(self.slots) and self.slots[end] is None:
            end += 1
        return range(start, end)


class Filling(NamedTuple):
    """What the slots hold so far. A run of blanks fills from the left; None is a blank unused."""

    score: float
    node: Node
    words: tuple[str | None, ...]


Posterior = list[tuple[tuple[str | None, ...], float]]


def fillings(reply: Reply, pattern: Pattern, allowed: tuple[str, ...]) -> Probing[Posterior]:
    """The likeliest ways to fill the pattern from `allowed` (if empty, any word), with weights."""

    def search() -> Probing[Posterior]:
        beam = [Filling(0.0, reply.start, ())]
        finished: list[Filling] = []
        while beam:
            steps = yield from together(_step(reply, pattern, allowed, each) for each in beam)
            finished += [ending for endings, _ in steps for ending in endings]
            best = max((ending.score for ending in finished), default=-float("inf"))
            grown = [each for _, longer in steps for each in longer if each.score > best - _MARGIN]
            beam = _prune(grown, pattern)
        weights = softmax([ending.score for ending in finished])
        return [(ending.words, weight) for ending, weight in zip(finished, weights, strict=True)]

    return reply.scorer.once(("fillings", reply.start, pattern, allowed), search)


def share_placing(posterior: Posterior, pattern: Pattern, index: int, span: Sequence[str]) -> float:
    """The weight of the fillings that stay possible if `span` takes the blank at `index`."""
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
    reply: Reply, pattern: Pattern, allowed: tuple[str, ...], filling: Filling
) -> Probing[tuple[list[Filling], list[Filling]]]:
    """The filling ended here, if it can be, and its continuations by one word."""
    index = len(filling.words)
    in_blank = index < len(pattern.slots) and pattern.slots[index] is None
    next_known = pattern.run_around(index).stop if in_blank else index
    skipped = filling.words + (None,) * (next_known - index)

    def extended(words: tuple[str | None, ...], word: str, spelled: Spelled) -> Filling:
        said = [each for each in words if each is not None]
        looping = bool(said) and (said[-1], word) in pairwise(said)
        score = filling.score + spelled.logprob + (_LOOP_PENALTY if looping else _WORD_BONUS)
        return Filling(score, reply.end_of(spelled), (*words, word))

    endings, longer = [], []
    if in_blank:
        guesses = yield from _guesses(reply, filling.node, allowed)
        longer += [extended(filling.words, word, spelled) for word, spelled in guesses]
    if next_known == len(pattern.slots):
        closing = (yield from reply.closing(filling.node)) if pattern.closed else 0.0
        endings.append(Filling(filling.score + _CLOSING_WEIGHT * closing, filling.node, skipped))
    else:
        known = pattern.slots[next_known]
        assert known is not None
        spelled = yield from reply.next_word(filling.node, known, -_MARGIN)
        longer.append(extended(skipped, known, spelled))
    return endings, longer


def _guesses(
    reply: Reply, node: Node, allowed: tuple[str, ...]
) -> Probing[list[tuple[str, Spelled]]]:
    def guess() -> Probing[list[tuple[str, Spelled]]]:
        words = allowed
        if not words:
            [tokens] = yield [likeliest(node, 4 * _GUESSES)]
            texts = [reply.scorer.tokens.spellings[token].strip() for token, _ in tokens]
            words = tuple(dict.fromkeys(text.decode().lower() for text in texts if text.isalnum()))
        if not words:
            return []
        spelled = yield from reply.next_words(node, words, _GUESS_MARGIN)
        return heapq.nlargest(
            _GUESSES, zip(words, spelled, strict=True), key=lambda guess: guess[1].logprob
        )

    return reply.scorer.once(("guesses", node, allowed), guess)


def _prune(grown: list[Filling], pattern: Pattern) -> list[Filling]:
    """Keep the best at each stage, since putting off an awkward known word only looks cheap."""
    stages: dict[int, list[Filling]] = defaultdict(list)
    for filling in sorted(grown, key=lambda filling: -filling.score):
        stages[sum(slot is not None for slot in pattern.slots[: len(filling.words)])].append(
            filling
        )
    kept: list[Filling] = []
    bar = -float("inf")
    for _, stage in sorted(stages.items(), reverse=True):
        bar = max(bar, stage[0].score - _MARGIN)
        kept += [filling for filling in stage[:_BEAM] if filling.score > bar]
    return kept
