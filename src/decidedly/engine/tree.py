"""The prefix tree: every token sequence the engine looks at, each prefix computed once.

Rules:
- A node is a token sequence. It lives while something refers to it or to a descendant.
- A node is cached when it holds a slot of keys and values. Slots are bounded; the least recently
  used go first, and a node goes before its ancestors.
- A node enters the cache only after its pass has succeeded, so a failed or cancelled pass cannot
  poison later answers.
"""

from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from weakref import WeakSet

import numpy as np
from cachetools import LRUCache

from decidedly.engine.kernels.attention import PassLayout
from decidedly.engine.network import Network, TokenStates
from decidedly.engine.prefix_files import PrefixFiles
from decidedly.errors import TooLongError
from decidedly.readouts.probes import Floats, Node, NodeTree

# Past this a pass gains nothing, and only keeps other requests waiting.
PASS_TOKENS = 256
# Next-token probabilities take 0.2 MB a node, so few are held at once.
_HEAD_ROWS = 64
_KEPT_ROWS = 256


class FirstToken(NamedTuple):
    """The token that opens every prompt, which a build holds as float32 computed it."""

    token: int
    states: TokenStates


class StepResult(NamedTuple):
    """What one step of the tree found, and what it cost."""

    rows: dict[Node, Floats]  # next-token probabilities, for some of the nodes that were wanted
    costs: Counter[Node]  # how many tokens were computed on the way to each


class PrefixTree(NodeTree):
    """The nodes of one network, which it computes in bounded passes and keeps in its slots."""

    def __init__(
        self,
        network: Network,
        first: FirstToken | None = None,
        files: PrefixFiles | None = None,
    ) -> None:
        super().__init__()
        self.context = network.context
        self.computed_tokens = 0
        self._network, self._files = network, files
        self._slots: OrderedDict[Node, int] = OrderedDict()
        self._free = list(reversed(range(network.slots)))
        self._rows: LRUCache[Node, Floats] = LRUCache(_KEPT_ROWS)
        self._kept: WeakSet[Node] = WeakSet()  # the prefixes that belong on disk
        self._unsaved: WeakSet[Node] = WeakSet()  # those of them that are not there yet
        if first:  # an ancestor in every pass, so never the least recently used
            self._restore([], [self.extend(self.root, [first.token])], first.states)

    def extend(self, node: Node, tokens: Sequence[int]) -> Node:
        """Return the node for `tokens` after `node`, or refuse a sequence that is too long."""
        length = node.position + 1 + len(tokens)
        if length > self.context:
            raise TooLongError(
                f"The state and one question need {length:,} tokens or more; this model holds "
                f"{self.context:,}. Shorten the text."
            )
        return super().extend(node, tokens)

    def keep(self, node: Node) -> Node:
        """Share a prefix with later commands, through the disk. It must hold no part of a state.

        Where one kept prefix extends another, keep the shorter first.
        """
        self._kept.add(node)
        if self._files and node not in self._slots and node not in self._unsaved:
            lineage, start = self._since_last_kept(node)
            states = None
            if all(ancestor in self._slots for ancestor in lineage[:start]):
                states = self._files.load([member.token for member in lineage], start)
            if states is None:
                self._unsaved.add(node)
            else:
                self._restore(lineage[:start], lineage[start:], states)
        return node

    def step(self, wanted: Sequence[Node], before_layer: Callable[[], None]) -> StepResult:
        """Work towards the nodes' next-token probabilities, in order, for one pass at most."""
        rows = {node: self._rows[node] for node in wanted if node in self._rows}
        if rows:
            return StepResult(rows, Counter())
        costs = self._advance(wanted, before_layer)
        ready = [node for node in wanted if node in self._slots][:_HEAD_ROWS]
        if ready:
            matrix = self._network.next_token_probabilities([self._slots[node] for node in ready])
            rows = {node: row.copy() for node, row in zip(ready, matrix, strict=True)}
            self._rows.update(rows)
        return StepResult(rows, costs)

    def hidden_states(self, nodes: Sequence[Node], before_layer: Callable[[], None]) -> Floats:
        """Return each node's hidden state after the network's last layer."""
        found: dict[Node, Floats] = {}
        wanted = list(nodes)
        while wanted:
            self._advance(wanted, before_layer)
            ready = [node for node in wanted if node in self._slots]
            hidden = self._network.hidden([self._slots[node] for node in ready])
            found |= zip(ready, hidden, strict=True)
            wanted = [node for node in wanted if node not in found]
        return np.array([found[node] for node in nodes])

    def _advance(self, wanted: Sequence[Node], before_layer: Callable[[], None]) -> Counter[Node]:
        """Run a pass towards the nodes, and return how many tokens were computed for each.

        No pass is run while one of them can be read already, as the pass might evict it.
        """
        if not wanted or any(node in self._slots for node in wanted):
            return Counter()
        past, new = self._plan_pass(wanted)
        slots = self._room_for(past, len(new))
        places: dict[Node | None, int] = {node: i for i, node in enumerate([*past, *new])}
        layout = PassLayout(
            np.array([self._slots[node] for node in past] + slots),
            np.array([places.get(node.parent, -1) for node in [*past, *new]]),
        )
        tokens, positions = [node.token for node in new], [node.position for node in new]
        self._network.advance(tokens, positions, layout, before_layer)
        self._commit(past, list(new))
        self.computed_tokens += len(new)
        for node in new:
            if node in self._unsaved:
                self._save(node)
        return Counter(new.values())

    def _plan_pass(self, targets: Iterable[Node]) -> tuple[list[Node], dict[Node, Node]]:
        """Return the targets' cached ancestors, and the new nodes that fit in one pass.

        Each new node maps to the first target that needs it. Parents come before their children.
        """
        past: list[Node] = []
        new: dict[Node, Node] = {}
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
                if node in self._slots:
                    past.append(node)
                else:
                    new[node] = target
        return past, new

    def _room_for(self, spared: list[Node], count: int) -> list[int]:
        """Free `count` slots, but not those of `spared`. Return them in the order of their use."""
        self._touch(spared)
        while len(self._free) < count:
            self._free.append(self._slots.popitem(last=False)[1])
        return self._free[: -count - 1 : -1]

    def _commit(self, past: list[Node], new: list[Node]) -> None:
        """Give the new nodes the slots that `_room_for` promised them."""
        for node in new:
            self._slots[node] = self._free.pop()
        self._touch(past + new)

    def _touch(self, parents_first: list[Node]) -> None:
        """Mark nodes as just used, with parents as the more recent, so that they go last."""
        for node in reversed(parents_first):
            self._slots.move_to_end(node)

    def _since_last_kept(self, node: Node) -> tuple[list[Node], int]:
        """Return a node's lineage, and the length of the longest kept prefix before it."""
        lineage = node.lineage()
        kept = (ancestor.position + 1 for ancestor in lineage[:-1] if ancestor in self._kept)
        return lineage, max(kept, default=0)

    def _restore(self, before: list[Node], nodes: list[Node], states: TokenStates) -> None:
        """Cache `nodes`, which follow the cached `before`, from states computed earlier."""
        known = sum(node in self._slots for node in nodes)
        past, new = before + nodes[:known], nodes[known:]
        slots = self._room_for(past, len(new))
        self._network.copy_in(slots, TokenStates._make(array[known:] for array in states))
        self._commit(past, new)

    def _save(self, node: Node) -> None:
        """Write a kept prefix that has just been computed to disk."""
        self._unsaved.remove(node)
        lineage, start = self._since_last_kept(node)
        states = self._network.copy_out([self._slots[member] for member in lineage[start:]])
        if self._files:
            self._files.save([member.token for member in lineage], start, states)
