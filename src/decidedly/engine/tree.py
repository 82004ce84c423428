"""The prefix tree: every token sequence the engine looks at, each prefix computed once.

Rules:
- A node is a token sequence. It lives while something refers to it or to a descendant.
- A node is cached when it holds a slot of keys and values. Slots are bounded; the least recently
  used go first, and a node goes before its ancestors.
- A node enters the cache only after its pass has succeeded, so a failed or cancelled pass cannot
  poison later answers.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from cachetools import LRUCache

from decidedly.engine.checkpoint import Floats
from decidedly.engine.network import Halt, Network
from decidedly.errors import TooLongError
from decidedly.lockstep import Steps

# Attention's time and memory grow with the square of a pass, and past this nothing is gained.
PASS_TOKENS = 256
# Next-token probabilities take 0.2 MB a node, so few are held at once.
_HEAD_ROWS = 64
_KEPT_ROWS = 256


class Node:
    __slots__ = ("__weakref__", "parent", "position", "token")

    def __init__(self, parent: "Node | None", token: int) -> None:
        self.parent = parent
        self.token = token
        self.position: int = -1 if parent is None else parent.position + 1


class Probe(NamedTuple):
    """Asks for `read(probabilities of the token that follows node)`."""

    node: Node
    read: Callable[[Floats], Any]


T = TypeVar("T")
Reading: TypeAlias = Steps[Probe, Any, T]


class _Entry(NamedTuple):
    slot: int
    hidden: Floats


class PrefixTree:
    def __init__(self, network: Network, context: int) -> None:
        self.root = Node(None, -1)
        self.context = context
        self.computed_tokens = 0
        self._network = network
        self._children: WeakValueDictionary[tuple[int, int], Node] = WeakValueDictionary()
        self._cached: OrderedDict[Node, _Entry] = OrderedDict()
        self._free = list(reversed(range(network.slots)))
        self._rows: LRUCache[Node, Floats] = LRUCache(_KEPT_ROWS)
        # It is an ancestor in every pass, so it is never the least recently used.
        slot = self._free.pop()
        first = self.extend(self.root, [network.first_token])
        self._cached[first] = _Entry(slot, network.place_first_token(slot))

    def extend(self, node: Node, tokens: Sequence[int]) -> Node:
        if (length := node.position + 1 + len(tokens)) > self.context:
            raise TooLongError(
                f"The state and one question need {length:,} tokens or more; this model holds "
                f"{self.context:,}. Shorten the text."
            )
        for token in tokens:
            child = self._children.get((id(node), token))
            if child is None:
                child = self._children[id(node), token] = Node(node, token)
            node = child
        return node

    def read(self, probes: Sequence[Probe], halt: Halt) -> list[Any]:
        """Answer the probes, computing whatever they need in as few passes as fit."""
        waiting: dict[Node, list[int]] = {}
        for index, probe in enumerate(probes):
            waiting.setdefault(probe.node, []).append(index)
        results: list[Any] = [None] * len(probes)

        def deliver(node: Node, row: Floats) -> None:
            for index in waiting.pop(node):
                results[index] = probes[index].read(row)

        for node in [node for node in waiting if node in self._rows]:
            deliver(node, self._rows[node])
        while waiting:
            if not any(node in self._cached for node in waiting):
                self._run_pass(*self._plan_pass(waiting), halt)
            ready = [node for node in waiting if node in self._cached][:_HEAD_ROWS]
            if ready:
                hidden = np.stack([self._cached[node].hidden for node in ready])
                rows = self._network.next_token_probabilities(hidden, halt)
                for node, row in zip(ready, rows, strict=True):
                    self._rows[node] = row.copy()
                    deliver(node, row)
        return results

    def _plan_pass(self, targets: Iterable[Node]) -> tuple[list[Node], list[Node]]:
        """The cached ancestors and the new nodes of the next pass, parents before children."""
        past: list[Node] = []
        new: list[Node] = []
        seen = {self.root}
        for target in targets:
            lineage = []
            node: Node | None = target
            while node is not None and node not in seen:
                lineage.append(node)
                node = node.parent
            seen.update(lineage)
            for node in reversed(lineage):
                if len(new) == PASS_TOKENS or len(past) + len(new) == self._network.slots:
                    return past, new
                (past if node in self._cached else new).append(node)
        return past, new

    def _run_pass(self, past: list[Node], new: list[Node], halt: Halt) -> None:
        self._touch(past)
        while len(self._free) < len(new):
            self._free.append(self._cached.popitem(last=False)[1].slot)
        slots = self._free[-len(new) :]
        hidden = self._network.advance(
            [node.token for node in new],
            [node.position for node in new],
            [self._cached[node].slot for node in past],
            slots,
            _visibility(past, new),
            halt,
        )
        del self._free[-len(new) :]
        for node, slot, state in zip(new, slots, hidden, strict=True):
            self._cached[node] = _Entry(slot, state.copy())
        self._touch(past + new)
        self.computed_tokens += len(new)

    def _touch(self, parents_first: list[Node]) -> None:
        for node in reversed(parents_first):
            self._cached.move_to_end(node)


def _visibility(past: list[Node], new: list[Node]) -> np.ndarray:
    """For each new node, which of the pass's nodes are itself or its ancestors."""
    columns = {node: column for column, node in enumerate(past + new)}
    visible = np.zeros((len(new), len(columns)), bool)
    known: dict[Node | None, np.ndarray] = {}
    for row, node in zip(visible, new, strict=True):
        if node.parent not in known:
            ancestors = []
            ancestor = node.parent
            while ancestor is not None and ancestor in columns:
                ancestors.append(columns[ancestor])
                ancestor = ancestor.parent
            known[node.parent] = np.zeros_like(row)
            known[node.parent][ancestors] = True
        row[:] = known[node.parent]
        row[columns[node]] = True
        known[node] = row
    return visible
