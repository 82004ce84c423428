"""The likelihood of token sequences, which every readout is made of."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from cachetools import LRUCache

from decidedly.readouts.probes import Floats, Node, Probe, Probing
from decidedly.readouts.tokens import TokenIds, Tokens, Turn

T = TypeVar("T")

IMPOSSIBLE = -80.0
# What a token, and an ending, are taken to cost on a branch that was too faint to expand.
_UNSEEN_TOKEN = -4.0
_UNSEEN_ENDING = -1.0


def log(probability: float) -> float:
    return math.log(probability) if probability > 1e-34 else IMPOSSIBLE


def log_sum(logprobs: Iterable[float]) -> float:
    return float(np.logaddexp.reduce(np.fromiter(logprobs, float), initial=2 * IMPOSSIBLE))


def softmax(logits: Sequence[float]) -> list[float]:
    top = max(logits)
    weights = [math.exp(logit - top) for logit in logits]
    total = math.fsum(weights)
    return [weight / total for weight in weights]


def mass(node: Node, tokens: TokenIds) -> Probe:
    """Asks for the log-probability that one of `tokens` comes next."""
    if len(tokens) == 1:
        return Probe(node, partial(_logprob, tokens[0]))
    return Probe(node, lambda row: log(float(row[tokens].sum())))


def likeliest(node: Node, count: int) -> Probe:
    """Asks for the `count` likeliest next tokens, each with its log-probability."""

    def read(row: Floats) -> list[tuple[int, float]]:
        top = np.argpartition(row, -count)[-count:]
        return sorted(((int(token), log(row[token])) for token in top), key=itemgetter(1))[::-1]

    return Probe(node, read)


class Branch(NamedTuple):
    """Tokens that may follow a node, which was itself reached with `logprob`."""

    node: Node
    tokens: Sequence[int]
    logprob: float = 0.0
    ending: TokenIds | None = None  # in place of the one that its rivals share


class Prefixes(Protocol):
    """Gives each token sequence one node."""

    root: Node

    def extend(self, node: Node, tokens: Sequence[int]) -> Node: ...

    def keep(self, node: Node) -> Node: ...


class Scorer:
    """It only asks. The embedded network answers its probes, or else a server does."""

    def __init__(self, tree: Prefixes, tokens: Tokens) -> None:
        self.tree = tree
        self.tokens = tokens
        self._results: LRUCache[Hashable, Any] = LRUCache(8192)
        self._bulky_results: LRUCache[Hashable, Any] = LRUCache(128)
        self._under_way: set[Hashable] = set()

    def ending_bar(self, best: float) -> float:
        """Only for a branch above this is it worth asking whether its word or line ends there."""
        return -math.inf

    def check_heard(self, start: Node, logprobs: Iterable[float]) -> None:
        """Raise if all these answers were only estimated. With whole rows, none is."""

    def once(
        self, key: Hashable, start: Callable[[], Probing[T]], *, bulky: bool = False
    ) -> Probing[T]:
        """Share a reading among the questions, and the later requests, that need the same one."""
        results = self._bulky_results if bulky else self._results
        while key in self._under_way:
            yield []
        if key not in results:
            self._under_way.add(key)
            try:
                results[key] = yield from start()
            finally:  # if this request fails or stops, one that was waiting takes over
                self._under_way.remove(key)
        result: T = results[key]
        return result

    def reply_start(self, turns: Sequence[Turn], fixed: int = 0) -> Node:
        """The first `fixed` turns are the engine's own, and are kept from command to command."""
        head, tail = self.tokens.chat_around(turns)
        start = self.tree.extend(self.tree.root, head + tail)
        if fixed:
            opening, _ = self.tokens.chat_around([*turns[:fixed], (turns[fixed][0], [])])
            self.tree.keep(self.tree.extend(self.tree.root, opening))
        return start

    def after(self, node: Node, text: str) -> Node:
        return self.tree.extend(node, self.tokens.encode(text))

    def exact(
        self, node: Node, tokens: Sequence[int], ending: TokenIds | None = None
    ) -> Probing[float]:
        """The log-probability of `tokens`, and then of an ending, in one step."""
        probes = []
        for token in tokens:
            probes.append(Probe(node, partial(_logprob, token)))
            node = self.tree.extend(node, [token])
        if ending is not None:
            probes.append(mass(node, ending))
        return math.fsum((yield probes))

    def best_first(
        self, branches: Sequence[Branch], ending: TokenIds, margin: float, floor: float = -math.inf
    ) -> Probing[list[float]]:
        """The log-probability of each branch followed by an ending.

        A branch is followed only while it is above `floor` and within `margin` of the best, and the
        rest of a fainter one is estimated. Cutting by probability, not by rank, keeps a one-token
        word that shares its token with hundreds of longer ones.
        """
        bounds = np.array([branch.logprob for branch in branches])
        left = np.array([len(branch.tokens) + 1 for branch in branches])
        reached = [branch.node for branch in branches]
        endings = [ending if branch.ending is None else branch.ending for branch in branches]
        shared = np.array([branch.ending is None for branch in branches])
        todo = list(range(len(branches)))
        while todo:
            by_node: dict[Node, list[int]] = {}
            ends: list[int] = []
            for i in todo:
                tokens = branches[i].tokens
                if done := len(tokens) + 1 - left[i]:
                    reached[i] = self.tree.extend(reached[i], [tokens[done - 1]])
                (by_node.setdefault(reached[i], []) if left[i] > 1 else ends).append(i)
            replies = yield [
                *(
                    Probe(node, itemgetter([branches[i].tokens[1 - left[i]] for i in members]))
                    for node, members in by_node.items()
                ),
                *(mass(reached[i], endings[i]) for i in ends),
            ]
            for members, probabilities in zip(by_node.values(), replies, strict=False):
                bounds[members] += np.log(np.maximum(probabilities, 1e-34))
            bounds[ends] += replies[len(by_node) :]
            left[todo] -= 1
            best = bounds.max()
            faint_ends = shared & (left == 1) & (bounds < self.ending_bar(best))
            in_play = (left > 0) & (bounds > max(floor, best - margin)) & ~faint_ends
            todo = np.flatnonzero(in_play).tolist()
        unseen = (left - 1) * _UNSEEN_TOKEN / self.tokens.grain + _UNSEEN_ENDING
        estimates = bounds + np.where(left > 0, unseen, 0)
        return [float(estimate) for estimate in estimates]


def _logprob(token: int, row: Floats) -> float:
    return log(row[token])
