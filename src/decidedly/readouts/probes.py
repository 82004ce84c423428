"""Token sequences as nodes of a prefix tree, and the probes that ask what follows one."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from decidedly.lockstep import Steps

Floats = NDArray[np.float32]


class Node:
    __slots__ = ("__weakref__", "parent", "position", "token")

    def __init__(self, parent: "Node | None", token: int) -> None:
        self.parent = parent
        self.token = token
        self.position: int = -1 if parent is None else parent.position + 1

    def lineage(self) -> list["Node"]:
        """Its ancestors and itself, from the first token on."""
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
        for token in tokens:
            child = self._children.get((id(node), token))
            if child is None:
                child = self._children[id(node), token] = Node(node, token)
            node = child
        return node


class Probe(NamedTuple):
    """Asks for `read(probabilities of the token that follows node)`."""

    node: Node
    read: Callable[[Floats], Any]


T = TypeVar("T")

Probing: TypeAlias = Steps[Probe, Any, T]
