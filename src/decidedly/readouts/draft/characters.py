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

FAINT = -13.0
_LAST_WORD = re.compile(r"\s?\S{0,24}\Z")


def begins(
    scorer: Scorer, node: Node, text: bytes, floor: float = FAINT, *, insist: bool = True
) -> Probing[float]:
    """The log-probability that what follows `node` begins with `text`.

    A spelling is dropped under `floor`, but with `insist` not the best that is left.
    """
    if not text:
        return 0.0
    pieces, whole = _spellings(scorer.tokens, text)
    covering, *logprobs = yield [mass(node, whole), *(mass(node, ids) for _, ids in pieces)]
    followed = [
        (logprob, length, int(ids[-1]))
        for logprob, (length, ids) in zip(logprobs, pieces, strict=True)
        if logprob > floor or (insist and covering < logprob == max(logprobs) and floor < 0)
    ]
    if not followed:
        return float(covering)
    rests = yield from together(
        begins(
            scorer, scorer.tree.extend(node, [token]), text[length:], floor - logprob, insist=insist
        )
        for logprob, length, token in followed
    )
    return log_sum([covering, *(way[0] + rest for way, rest in zip(followed, rests, strict=True))])


@lru_cache(10_000)
def _spellings(tokens: Tokens, text: bytes) -> tuple[list[tuple[int, TokenIds]], TokenIds]:
    """The tokens that spell the first so many bytes of `text`, and those that cover it all."""
    pieces = [(length, tokens.spelling_exactly(text[:length])) for length in range(1, len(text))]
    return [(length, ids) for length, ids in pieces if len(ids)], tokens.starting_with(text)


def written(scorer: Scorer, start: Node, text: str, stem: int) -> Probing[tuple[float, float]]:
    """The log-probability of a reply that begins with `text`: before its last word, and of it.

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
    """The log-probability that the reply is `text` and no more."""
    return scorer.exact(start, scorer.tokens.encode(text), scorer.tokens.turn_ends)
