"""Next-byte probabilities, made of the few likeliest tokens that a server lists.

The server is asked wherever one of its tokens is known to end. Within a word, its list is narrowed
a byte at a time, and it is asked again only where a likely token runs out, as ` Kath` does in
` Kathmandu`. Whatever it did not list gets an estimate below all that it did.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from decidedly.lockstep import Steps
from decidedly.readouts.probes import Floats, Node, NodeTree
from decidedly.readouts.served.byte_tokens import CLOSING, CUE, KINDS, ROLES, SIZE, TURN_END

# An unlisted text is taken to have this share of the faintest listed token's probability, and
# then this much less for each of its bytes.
_UNLISTED = 0.3
_EACH_BYTE = 0.75
# A token that runs out is worth a call at this share of the likeliest. In an answer, where every
# option needs its number, it is also worth one at this share of all that spell the same so far.
_SHARE_OF_BEST = 0.03
_SHARE_OF_ALIKE = 0.1
# What goes on from a token that was not followed, as a share of it.
_UNFOLLOWED = 0.1


class Call(NamedTuple):
    """A question to the server: what comes next in a reply of `lead` and then `said`?"""

    turns: tuple[tuple[str, str], ...]
    lead: str  # the end of a prompt, up to where its answer is due; a draft has none
    said: str


# Tokens, each with its probability. One with no bytes ends the turn. It is empty where a server
# that cannot continue a text did not come by itself.
Listing: TypeAlias = Sequence[tuple[bytes, float]]

T = TypeVar("T")
Calling: TypeAlias = Steps[Call, Listing, T]


@dataclass(frozen=True)
class Continuations:
    """What may follow a node. Probabilities count from the last end of a word."""

    rests: Listing  # what is left of each token that is still possible
    unlisted: float  # the estimate for any other text
    reached: float  # the probability of the node itself
    best: float  # that of the likeliest token at the word's start
    answering: bool  # whether the text is an answer to a question, and not a draft

    @cached_property
    def row(self) -> Floats:
        """The probability of each byte token coming next."""
        row = np.full(SIZE, self.unlisted * _EACH_BYTE)
        for rest, probability in self.rests:
            row[rest[0] if rest else TURN_END] += probability
            if len(rest) == 1:
                row[rest[0] + CLOSING] += probability
        for kind, pattern in KINDS.items():
            row[kind] += sum(share for rest, share in self.rests if pattern.match(rest))
        return np.asarray(np.minimum(row / self.reached, 1), np.float32)


class ByteTree(NodeTree):
    """A tree of byte tokens, whose next-token probabilities come from a server's listings."""

    def __init__(self) -> None:
        super().__init__()
        self.continuations: WeakKeyDictionary[Node, Continuations] = WeakKeyDictionary()

    def row(self, node: Node) -> Calling[Floats]:
        """Return the probability of each byte token after a node, with the calls that it takes."""
        # Go back to the start of the word, or as far as the part of it that is known.
        word = [node]
        while word[-1] not in self.continuations and word[-1].token < CLOSING and word[-1].parent:
            word.append(word[-1].parent)
        for prefix in reversed(word):
            if prefix not in self.continuations:
                finding = self._narrowed(prefix) if prefix.token < CLOSING else _listed(prefix)
                self.continuations[prefix] = yield from finding
        return self.continuations[node].row

    def _narrowed(self, node: Node) -> Calling[Continuations]:
        """Keep those of the parent's continuations that go on with the node's byte."""
        assert node.parent is not None
        before, byte = self.continuations[node.parent], bytes([node.token])
        rests = [
            (rest[1:], share) for rest, share in before.rests if rest[:1] == byte and rest != byte
        ]
        ended = sum(share for rest, share in before.rests if rest == byte)
        unlisted = before.unlisted * _EACH_BYTE
        reached = ended + sum(share for _, share in rests) + unlisted
        decides_an_option = before.answering and ended > _SHARE_OF_ALIKE * reached
        onward = _UNFOLLOWED
        if decides_an_option or ended > _SHARE_OF_BEST * before.best:
            with suppress(UnicodeDecodeError):  # No call can end inside a character.
                beyond = yield from _listed(node)
                rests += [(token, ended * share) for token, share in beyond.rests]
                onward = beyond.unlisted
        return Continuations(
            rests, unlisted + ended * onward, reached, before.best, before.answering
        )


def _listed(node: Node) -> Calling[Continuations]:
    """Ask the server what may follow a node."""
    call = call_at(node)
    [listing] = yield [call]
    shares = [probability for _, probability in listing] or [_UNFOLLOWED]
    return Continuations(listing, _UNLISTED * min(shares), 1.0, max(shares), bool(call.lead))


def call_at(node: Node) -> Call:
    """Turn a node's byte tokens back into the conversation and the reply that they spell."""
    turns: list[tuple[str, bytearray]] = []
    cue_at = 0
    for prefix in node.lineage():
        if prefix.token < TURN_END:
            turns[-1][1].append(prefix.token % CLOSING)
        elif prefix.token == CUE:
            cue_at = len(turns[-1][1])
        else:
            turns.append((ROLES[prefix.token], bytearray()))
    _, reply = turns.pop()
    conversation = tuple((role, text.decode()) for role, text in turns)
    return Call(conversation, reply[:cue_at].decode(), reply[cue_at:].decode())
