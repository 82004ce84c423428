"""The likelihood of token sequences, which every readout is made of."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np
from cachetools import LRUCache

from decidedly.readouts.probes import Floats, Node, NodeTree, Probe, Probing
from decidedly.readouts.tokens import TokenIds, Tokens, Turn

T = TypeVar("T")

# The log-probability that stands for 0, so that sums and differences stay finite.
IMPOSSIBLE = -80.0
_LEAST_PROBABILITY = 1e-34
# What a token, and an ending, are taken to cost on a branch that was too faint to expand.
_UNSEEN_TOKEN = -4.0
_UNSEEN_ENDING = -1.0
_KEPT_RESULTS = 8192
_KEPT_BULKY_RESULTS = 128


def log(probability: float) -> float:
    """Return the logarithm of a probability, which is `IMPOSSIBLE` for next to nothing."""
    return math.log(probability) if probability > _LEAST_PROBABILITY else IMPOSSIBLE


def log_sum(logprobs: Iterable[float]) -> float:
    """Return the logarithm of the sum of some probabilities, given their logarithms."""
    return float(np.logaddexp.reduce(np.fromiter(logprobs, float), initial=2 * IMPOSSIBLE))


def softmax(logits: Sequence[float]) -> list[float]:
    """Turn logits into probabilities that sum to 1."""
    top = max(logits)
    weights = [math.exp(logit - top) for logit in logits]
    total = math.fsum(weights)
    return [weight / total for weight in weights]


def mass(node: Node, tokens: TokenIds) -> Probe:
    """Return a probe for the log-probability that one of `tokens` comes next."""
    if len(tokens) == 1:
        return Probe(node, partial(_logprob, tokens[0]))
    return Probe(node, lambda row: log(float(row[tokens].sum())))


def likeliest(node: Node, count: int) -> Probe:
    """Return a probe for the `count` likeliest next tokens, each with its log-probability."""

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


class Scorer:
    """Works out the likelihood of token sequences by yielding probes.

    It computes nothing itself: the embedded network answers the probes, or else a server does.
    """

    def __init__(self, tree: NodeTree, tokens: Tokens) -> None:
        self.tree = tree
        self.tokens = tokens
        self._results: LRUCache[Hashable, Any] = LRUCache(_KEPT_RESULTS)
        self._bulky_results: LRUCache[Hashable, Any] = LRUCache(_KEPT_BULKY_RESULTS)
        self._under_way: set[Hashable] = set()

    def ending_bar(self, best: float) -> float:
        """Return the log-probability below which a branch's ending is estimated, not probed."""
        return -math.inf

    def is_heard(self, start: Node, logprobs: Iterable[float]) -> bool:
        """Tell whether any of these answers was given by the model, and not only estimated."""
        return True

    def check_heard(self, start: Node, logprobs: Iterable[float]) -> None:
        """Raise if all these answers were only estimated, as they may be from a server's list."""

    def once(
        self, key: Hashable, start: Callable[[], Probing[T]], *, bulky: bool = False
    ) -> Probing[T]:
        """Run `start()` once for a key, and share its result with other questions and requests.

        Fewer results are remembered of those that are `bulky`.
        """
        results = self._bulky_results if bulky else self._results
        while key in self._under_way:
            yield []
        if key not in results:
            self._under_way.add(key)
            try:
                results[key] = yield from start()
            finally:  # If this request fails or stops, one that was waiting takes over.
                self._under_way.remove(key)
        result: T = results[key]
        return result

    def reply_start(self, turns: Sequence[Turn], fixed: int = 0) -> Node:
        """Return the node at which the reply to a conversation begins.

        The first `fixed` turns hold nothing of the user's, and are kept from command to command.
        """
        conversation, reply_header = self.tokens.chat_around(turns)
        start = self.tree.extend(self.tree.root, conversation + reply_header)
        if fixed:
            opening, _ = self.tokens.chat_around([*turns[:fixed], (turns[fixed][0], [])])
            self.tree.keep(self.tree.extend(self.tree.root, opening))
        return start

    def after(self, node: Node, text: str) -> Node:
        """Return the node for `text` after `node`."""
        return self.tree.extend(node, self.tokens.encode(text))

    def exact(
        self, node: Node, tokens: Sequence[int], ending: TokenIds | None = None
    ) -> Probing[float]:
        """Return the log-probability of `tokens`, and then of an ending, in one step."""
        probes = []
        for token in tokens:
            probes.append(Probe(node, partial(_logprob, token)))
            node = self.tree.extend(node, [token])
        if ending is not None:
            probes.append(mass(node, ending))
        return math.fsum((yield probes))

    def write_line(self, node: Node, max_tokens: int) -> Probing[str]:
        """Return what the model writes after a node if it always takes its likeliest token.

        It stops at the end of the first line that holds any text, or after `max_tokens`.
        """
        written = b""
        for _ in range(max_tokens):
            [token] = yield [Probe(node, lambda row: int(row.argmax()))]
            if token in self.tokens.turn_ends:
                break
            written = (written + self.tokens.spellings[token]).lstrip()
            if b"\n" in written:
                break
            node = self.tree.extend(node, [token])
        return written.decode(errors="ignore").partition("\n")[0]

    def best_first(
        self, branches: Sequence[Branch], ending: TokenIds, margin: float, floor: float = -math.inf
    ) -> Probing[list[float]]:
        """Return the log-probability of each branch followed by an ending.

        A branch is followed only while it is above `floor` and within `margin` of the best, and the
        rest of a fainter one is estimated. Cutting by probability, not by rank, keeps a one-token
        word that shares its token with hundreds of longer ones.
        """
        logprobs = np.array([branch.logprob for branch in branches])
        # The ending counts as a branch's last step.
        steps_left = np.array([len(branch.tokens) + 1 for branch in branches])
        reached = [branch.node for branch in branches]
        endings = [ending if branch.ending is None else branch.ending for branch in branches]
        has_usual_ending = np.array([branch.ending is None for branch in branches])
        followed = list(range(len(branches)))
        while followed:
            # Branches that stand at the same node share one probe.
            continuing: dict[Node, list[int]] = {}
            ending_now: list[int] = []
            for i in followed:
                tokens = branches[i].tokens
                steps_done = len(tokens) + 1 - steps_left[i]
                if steps_done:
                    reached[i] = self.tree.extend(reached[i], [tokens[steps_done - 1]])
                if steps_left[i] > 1:
                    continuing.setdefault(reached[i], []).append(i)
                else:
                    ending_now.append(i)

            probes = []
            for node, members in continuing.items():
                next_tokens = [branches[i].tokens[1 - steps_left[i]] for i in members]
                probes.append(Probe(node, itemgetter(next_tokens)))
            replies = yield probes + [mass(reached[i], endings[i]) for i in ending_now]
            for members, probabilities in zip(continuing.values(), replies, strict=False):
                logprobs[members] += np.log(np.maximum(probabilities, _LEAST_PROBABILITY))
            logprobs[ending_now] += replies[len(continuing) :]
            steps_left[followed] -= 1

            best = logprobs.max()
            contending = (steps_left > 0) & (logprobs > max(floor, best - margin))
            faint_ending = has_usual_ending & (steps_left == 1) & (logprobs < self.ending_bar(best))
            followed = np.flatnonzero(contending & ~faint_ending).tolist()
        unseen = (steps_left - 1) * _UNSEEN_TOKEN / self.tokens.grain + _UNSEEN_ENDING
        estimates = logprobs + np.where(steps_left > 0, unseen, 0)
        return [float(estimate) for estimate in estimates]


def _logprob(token: int, row: Floats) -> float:
    return log(row[token])
