"""Which words lie ahead: token probabilities summed along the model's likeliest continuations."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from decidedly.readouts.draft.words import letter_cases
from decidedly.readouts.probes import Floats, Node, Probe, Probing
from decidedly.readouts.scorer import Scorer, likeliest, softmax

_BEAM = 4
_MAX_REMEMBERED_WORDS = 4000
_WHOLE_REPLY_TOKENS = 16
# The question is about a range of places, so the model's favourite for one must not silence the
# rest. Every option also gets a little for nothing, which flattens a list with no good word in it.
_FLATTENING = 0.5
_BASE_WEIGHT = 0.004


class _Forecast(NamedTuple):
    """How often each token is expected ahead of a node, and the weights that this gives words."""

    token_counts: Floats
    word_weights: dict[str, float]  # worked out as words are asked about


class _Path(NamedTuple):
    """One continuation in the search's beam."""

    logprob: float
    node: Node


def word_shares(
    scorer: Scorer, node: Node, words: Sequence[str], within: int | None, *, opening: bool
) -> Probing[list[float]]:
    """Divide probability among `words` for coming within some words of `node`, or at all.

    With `opening`, the node starts the reply, so a word may also come with no space before it.
    """
    expected, known = yield from _expected_tokens(scorer, node, within)
    for word in set(words) - known.keys():
        spellings = [f" {form}" for form in letter_cases(word)]
        if opening:
            spellings += letter_cases(word)
        # A word can be no more frequent than its rarest token.
        count = sum(
            min(map(expected.item, scorer.tokens.encode(text)), default=0.0) for text in spellings
        )
        known[word] = count**_FLATTENING + _BASE_WEIGHT
    weights = [known[word] for word in words]
    if len(known) > _MAX_REMEMBERED_WORDS:
        known.clear()
    total = math.fsum(weights)
    return [weight / total for weight in weights]


def _expected_tokens(scorer: Scorer, node: Node, within: int | None) -> Probing[_Forecast]:
    """Sum next-token probabilities along a beam of continuations, up to the sentence's end."""
    # Tokens outnumber words, and the edge of "the next few" is soft.
    depth = _WHOLE_REPLY_TOKENS if within is None else 2 * within + 1

    def search() -> Probing[_Forecast]:
        beam = [_Path(0.0, node)]
        expected = np.zeros(len(scorer.tokens.spellings), np.float32)
        for _ in range(depth):
            shares = softmax([path.logprob * _FLATTENING for path in beam])
            replies = yield [
                probe
                for path in beam
                for probe in (Probe(path.node, np.copy), likeliest(path.node, _BEAM + 1))
            ]
            for share, row in zip(shares, replies[::2], strict=True):
                expected += share * row
            grown = [
                _Path(path.logprob + logprob, scorer.tree.extend(path.node, [token]))
                for path, tokens in zip(beam, replies[1::2], strict=True)
                for token, logprob in tokens
                if token not in scorer.tokens.sentence_ends
            ]
            beam = sorted(grown, key=lambda path: -path.logprob)[:_BEAM]
            if not beam:
                break
        return _Forecast(expected, {})

    return scorer.once(("ahead", node, depth), search, bulky=True)
