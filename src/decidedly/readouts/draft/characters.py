"""Probabilities of text that may stop anywhere, also inside a token.

The text's last word can be spelled by many token sequences, and the last token of each may run
past the end of the text. All of them are summed (see Vieira et al. 2024, "From Language Models over
Tokens to Language Models over Characters"). Earlier words keep their usual tokens.
"""

import re
from functools import lru_cache

from decidedly.lockstep import together
from decidedly.readouts.probes import Node, Probing
from decidedly.readouts.scorer import Scorer, log_sum, mass
from decidedly.readouts.tokens import TokenIds, Tokens

_FAINT_SPELLING = -13.0
_LAST_WORD = re.compile(r"\s?\S{0,24}\Z")


def begins(
    scorer: Scorer, node: Node, text: bytes, floor: float = _FAINT_SPELLING, *, insist: bool = True
) -> Probing[float]:
    """Return the log-probability that what follows `node` begins with `text`.

    A spelling is dropped under `floor`, but with `insist` not the best that is left.
    """
    if not text:
        return 0.0
    pieces, whole = _spellings(scorer.tokens, text)
    covering, *logprobs = yield [mass(node, whole), *(mass(node, ids) for _, ids in pieces)]
    followed = []
    for logprob, (length, ids) in zip(logprobs, pieces, strict=True):
        best_way_left = covering < logprob == max(logprobs) and floor < 0
        if logprob > floor or (insist and best_way_left):
            followed.append((logprob, length, int(ids[-1])))
    if not followed:
        return float(covering)
    rests = yield from together(
        begins(
            scorer, scorer.tree.extend(node, [token]), text[length:], floor - logprob, insist=insist
        )
        for logprob, length, token in followed
    )
    longer_ways = [logprob + rest for (logprob, _, _), rest in zip(followed, rests, strict=True)]
    return log_sum([covering, *longer_ways])


@lru_cache(10_000)
def _spellings(tokens: Tokens, text: bytes) -> tuple[list[tuple[int, TokenIds]], TokenIds]:
    """Return the tokens that spell each shorter start of `text`, and those that cover it all."""
    pieces = [(length, tokens.spelling_exactly(text[:length])) for length in range(1, len(text))]
    return [(length, ids) for length, ids in pieces if len(ids)], tokens.starting_with(text)


def written(scorer: Scorer, start: Node, text: str, stem: int) -> Probing[tuple[float, float]]:
    """Return the log-probabilities of `text` up to its last word, and of that, as a reply's start.

    The last word is the one that `text[:stem]` ends in. Texts that share a stem are then cut at the
    same place, and their probabilities are comparable.
    """
    last_word = _LAST_WORD.search(text[:stem])
    assert last_word is not None
    settled, open_end = text[: last_word.start()], text[last_word.start() :]
    node = scorer.after(start, settled)
    [head, tail] = yield from together(
        [
            scorer.once(
                ("exact", node, start), lambda: scorer.exact(start, scorer.tokens.encode(settled))
            ),
            begins(scorer, node, open_end.encode(errors="replace")),
        ]
    )
    return head, tail


def ended(scorer: Scorer, start: Node, text: str) -> Probing[float]:
    """Return the log-probability that the reply is `text` and no more."""
    return scorer.exact(start, scorer.tokens.encode(text), scorer.tokens.turn_ends)
