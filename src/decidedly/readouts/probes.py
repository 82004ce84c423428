"""Token sequences as nodes of a prefix tree, and the probes that ask what follows one."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from decidedly.lockstep import Steps

Floats = NDArray[np.float32]


class Node:
    """A token sequence, held as its last token and the node of all that comes before it."""

    __slots__ = ("__weakref__", "parent", "position", "token")

    def __init__(self, parent: "Node | None", token: int) -> None:
        self.parent = parent
        self.token = token
        self.position: int = -1 if parent is None else parent.position + 1

    def lineage(self) -> list["Node"]:
        """Return the node's ancestors and the node itself, from the first token on."""
        nodes, node = [], self
        while node.parent is not None:
            nodes.append(node)
            node = node.parent
        return nodes[::-1]


class NodeTree:
    """Gives each token sequence one node, for as long as something refers to it."""

    def __init__(self) -> None:
        self.root = Node(None, -1)
        self._children: WeakValueDictionary[tuple[int, int], Node] = WeakValueDictionary()

    def extend(self, node: Node, tokens: Sequence[int]) -> Node:
        """Return the node for `tokens` after `node`."""
        for token in tokens:
            child = self._children.get((id(node), token))
            if child is None:
                child = self._children[id(node), token] = Node(node, token)
            node = child
        return node

    def keep(self, node: Node) -> Node:
        """Mark a prefix as worth keeping between commands, for a tree that can, and return it."""
        return node


class Probe(NamedTuple):
    """A request to apply `read` to the probabilities of the token that follows `node`."""

    node: Node
    read: Callable[[Floats], Any]


T = TypeVar("T")

# A computation that yields batches of probes, is sent what each one read, and returns a T.
Probing: TypeAlias = Steps[Probe, Any, T]
