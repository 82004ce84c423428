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
_OF_THE_BEST = 0.03
_OF_ITS_LIKE = 0.1
# What goes on from a token that was not followed, as a share of it.
_UNFOLLOWED = 0.1


class Call(NamedTuple):
    """Asks what comes next in a reply that consists of `lead` and then `said`."""

    turns: tuple[tuple[str, str], ...]
    lead: str  # the end of a prompt, up to where its answer is due; a draft has none
    said: str


# Tokens, each with its probability. One with no bytes ends the turn. It is empty where a server
# that cannot continue a text did not come by itself.
Listing: TypeAlias = Sequence[tuple[bytes, float]]

T = TypeVar("T")
Calling: TypeAlias = Steps[Call, Listing, T]


@dataclass(frozen=True)
class Outlook:
    """What may follow a node. Probabilities count from the last end of a word."""

    rests: Listing  # what is left of each token that is still possible
    unlisted: float  # the estimate for any other text
    reached: float  # the node's own
    best: float  # that of the likeliest token at the word's start
    answering: bool

    @cached_property
    def row(self) -> Floats:
        row = np.full(SIZE, self.unlisted * _EACH_BYTE)
        for rest, probability in self.rests:
            row[rest[0] if rest else TURN_END] += probability
            if len(rest) == 1:
                row[rest[0] + CLOSING] += probability
        for kind, pattern in KINDS.items():
            row[kind] += sum(p for rest, p in self.rests if pattern.match(rest))
        return np.asarray(np.minimum(row / self.reached, 1), np.float32)


class ByteTree(NodeTree):
    def __init__(self) -> None:
        super().__init__()
        self.outlooks: WeakKeyDictionary[Node, Outlook] = WeakKeyDictionary()

    def keep(self, node: Node) -> Node:
        """What is kept between commands is up to the server."""
        return node

    def row(self, node: Node) -> Calling[Floats]:
        word = [node]
        while word[-1] not in self.outlooks and word[-1].token < CLOSING and word[-1].parent:
            word.append(word[-1].parent)
        for each in reversed(word):
            if each not in self.outlooks:
                found = self._narrowed(each) if each.token < CLOSING else _asked(each)
                self.outlooks[each] = yield from found
        return self.outlooks[node].row

    def _narrowed(self, node: Node) -> Calling[Outlook]:
        assert node.parent is not None
        before, byte = self.outlooks[node.parent], bytes([node.token])
        rests = [(rest[1:], p) for rest, p in before.rests if rest[:1] == byte and rest != byte]
        ended = sum(p for rest, p in before.rests if rest == byte)
        unlisted = before.unlisted * _EACH_BYTE
        reached = ended + sum(p for _, p in rests) + unlisted
        telling = before.answering and ended > _OF_ITS_LIKE * reached
        onward = _UNFOLLOWED
        if telling or ended > _OF_THE_BEST * before.best:
            with suppress(UnicodeDecodeError):  # no call can end inside a character
                beyond = yield from _asked(node)
                rests += [(token, ended * p) for token, p in beyond.rests]
                onward = beyond.unlisted
        return Outlook(rests, unlisted + ended * onward, reached, before.best, before.answering)


def _asked(node: Node) -> Calling[Outlook]:
    call = _call_at(node)
    [listing] = yield [call]
    shares = [probability for _, probability in listing] or [_UNFOLLOWED]
    return Outlook(listing, _UNLISTED * min(shares), 1.0, max(shares), bool(call.lead))


def _call_at(node: Node) -> Call:
    turns: list[tuple[str, bytearray]] = []
    cue_at = 0
    for each in node.lineage():
        if each.token < TURN_END:
            turns[-1][1].append(each.token % CLOSING)
        elif each.token == CUE:
            cue_at = len(turns[-1][1])
        else:
            turns.append((ROLES[each.token], bytearray()))
    _, reply = turns.pop()
    conversation = tuple((role, text.decode()) for role, text in turns)
    return Call(conversation, reply[:cue_at].decode(), reply[cue_at:].decode())
