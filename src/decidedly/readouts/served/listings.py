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
# A token that is reported as certain has been rounded.
_LEAST_LEFT_OVER = 1e-6


class Call(NamedTuple):
    """A call asks what comes next in a reply that consists of `lead` and then `said`."""

    turns: tuple[tuple[str, str], ...]
    lead: str  # the end of a prompt, up to where its answer is due; a draft has none
    said: str
    # If this is set, the server writes a line of at most so many tokens, as its one listed token.
    write_tokens: int = 0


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
    reached: float  # the node's own
    best: float  # that of the likeliest token at the word's start
    answering: bool  # whether it is within the answer to a plain question, and not a draft

    def lists(self, byte: int) -> bool:
        """Tell whether a token that the server listed goes on with this byte."""
        return any(rest[0] == byte for rest, _ in self.rests if rest)

    @cached_property
    def row(self) -> Floats:
        """The probability of each byte token, and of each kind of token, coming next."""
        row = np.full(SIZE, self.unlisted * _EACH_BYTE)
        for rest, probability in self.rests:
            row[rest[0] if rest else TURN_END] += probability
            if len(rest) == 1:
                row[rest[0] + CLOSING] += probability
        for kind, pattern in KINDS.items():
            row[kind] += sum(share for rest, share in self.rests if pattern.match(rest))
        return np.asarray(np.minimum(row / self.reached, 1), np.float32)


class ByteTree(NodeTree):
    """A prefix tree over bytes, which remembers what may follow each node that is in use."""

    def __init__(self) -> None:
        super().__init__()
        self.continuations: WeakKeyDictionary[Node, Continuations] = WeakKeyDictionary()

    def keep(self, node: Node) -> Node:
        """Return the node as it is, since what is kept between commands is up to the server."""
        return node

    def row(self, node: Node) -> Calling[Floats]:
        """Return the probabilities of what follows a node, making only the calls still needed."""
        word = [node]
        while word[-1] not in self.continuations and word[-1].token < CLOSING and word[-1].parent:
            word.append(word[-1].parent)
        for step in reversed(word):
            if step not in self.continuations:
                found = self._narrowed(step) if step.token < CLOSING else _asked(step)
                self.continuations[step] = yield from found
        return self.continuations[node].row

    def _narrowed(self, node: Node) -> Calling[Continuations]:
        """Return what may follow within a word, from the parent's tokens that go on with it."""
        assert node.parent is not None
        before, byte = self.continuations[node.parent], bytes([node.token])
        matching = [(rest[1:], share) for rest, share in before.rests if rest[:1] == byte]
        rests = [(rest, share) for rest, share in matching if rest]
        ended = sum(share for rest, share in matching if not rest)
        unlisted = before.unlisted * _EACH_BYTE
        reached = ended + sum(share for _, share in rests) + unlisted
        telling = before.answering and ended > _OF_ITS_LIKE * reached
        onward = _UNFOLLOWED
        if telling or ended > _OF_THE_BEST * before.best:
            with suppress(UnicodeDecodeError):  # no call can end inside a character
                beyond = yield from _asked(node)
                rests += [(token, ended * share) for token, share in beyond.rests]
                onward = beyond.unlisted
        return Continuations(
            rests, unlisted + ended * onward, reached, before.best, before.answering
        )


def _asked(node: Node) -> Calling[Continuations]:
    """Return the continuations at the end of one of the model's tokens, which takes a call."""
    call = call_at(node)
    [listing] = yield [call]
    shares = [probability for _, probability in listing] or [_UNFOLLOWED]
    faintest = min(shares)
    if len(listing) == 1:  # Its rivals can have only what it leaves over.
        faintest = min(faintest, max(1 - faintest, _LEAST_LEFT_OVER))
    return Continuations(listing, _UNLISTED * faintest, 1.0, max(shares), bool(call.lead))


def call_at(node: Node) -> Call:
    """Turn the tokens that lead to a node back into a conversation."""
    turns: list[tuple[str, bytearray]] = []
    cue_at = 0
    for step in node.lineage():
        if step.token < TURN_END:
            turns[-1][1].append(step.token % CLOSING)
        elif step.token == CUE:
            cue_at = len(turns[-1][1])
        else:
            turns.append((ROLES[step.token], bytearray()))
    _, reply = turns.pop()
    conversation = tuple((role, text.decode()) for role, text in turns)
    return Call(conversation, reply[:cue_at].decode(), reply[cue_at:].decode())
