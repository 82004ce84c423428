"""The architecture, written once for every family and precision, and its cache's slots."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from decidedly.engine.checkpoints.checkpoint import Shape
from decidedly.engine.kernels.activations import gated, normed, softmax
from decidedly.engine.kernels.attention import PAGE, Indices, Layout, attend
from decidedly.engine.kernels.lanes import LANES
from decidedly.engine.kernels.threads import team
from decidedly.engine.parameters import HEAD, Parameters
from decidedly.readouts.probes import Floats


class HaltedError(Exception):
    """Nobody is waiting for the work any more."""


class Halt(threading.Event):
    """Lets another thread stop a request, even in the middle of a pass."""

    def check(self) -> None:
        if self.is_set():
            raise HaltedError


class Computed(NamedTuple):
    """All that a pass leaves behind of some tokens, a token to a row."""

    levels: NDArray[np.signedinteger[Any]]
    scales: Floats
    hidden: Floats


class Network:
    """The model's first `layers` layers, with room for `slots` tokens."""

    def __init__(
        self,
        parameters: Parameters,
        shape: Shape,
        slots: int,
        layers: int,
        cache_type: type[np.signedinteger[Any]] = np.int16,
    ) -> None:
        self.slots = slots
        self._parameters, self._shape, self._layers = parameters, shape, layers
        self._frequencies = shape.rotary_frequencies()
        # Memory is claimed only as slots are first written.
        pages = (layers, -(-slots // PAGE), 2 * shape.kv_heads, PAGE)
        self._levels = np.zeros((*pages, -(-shape.head_size // LANES) * LANES), cache_type)
        self._scales = np.empty(pages, np.float32)
        self._hidden = np.empty((slots, shape.hidden_size), np.float32)

    def advance(
        self,
        tokens: Sequence[int],
        positions: Sequence[int],
        layout: Layout,
        before_layer: Callable[[], None],
    ) -> None:
        """Compute new tokens into their slots, which are the layout's last."""
        angles = np.outer(positions, self._frequencies)
        turns = {True: _turns(angles), False: _turns(0 * angles)}
        x = self._parameters.embedded(tokens)
        for layer in range(self._layers):
            before_layer()
            x += self._attention(x, layer, turns[self._shape.rotates(layer)], layout)
            x += self._feed_forward(x, layer)
        self._hidden[layout.slots[-len(tokens) :]] = x

    def hidden(self, slots: Sequence[int]) -> Floats:
        return self._hidden[slots]

    def next_token_probabilities(self, slots: Sequence[int]) -> Floats:
        x = self._normed(self.hidden(slots), "model.norm")
        logits = self._parameters.project(x, HEAD)
        softmax(team(), logits, logits.max(axis=1))
        return logits

    def copy_out(self, slots: Sequence[int]) -> Computed:
        where = _in_pages(slots)
        return Computed(self._levels[where], self._scales[where], self.hidden(slots))

    def copy_in(self, slots: Sequence[int], computed: Computed) -> None:
        where = _in_pages(slots)
        self._levels[where] = computed.levels[:, : self._layers]
        self._scales[where] = computed.scales[:, : self._layers]
        self._hidden[slots] = computed.hidden

    def _attention(self, x: Floats, layer: int, turns: Floats, layout: Layout) -> Floats:
        shape, project = self._shape, self._parameters.project
        name = f"model.layers.{layer}.self_attn"
        x = self._normed(x, f"model.layers.{layer}.input_layernorm")
        heads = project(x, f"{name}.q_proj", f"{name}.k_proj", f"{name}.v_proj")
        heads = heads.reshape(len(x), -1, shape.head_size)
        if shape.qk_norm:
            queries, keys, _ = np.split(heads, [shape.num_attention_heads, -shape.kv_heads], axis=1)
            for part, norm in ((queries, "q_norm"), (keys, "k_norm")):
                rows = np.ascontiguousarray(part).reshape(-1, shape.head_size)
                part[:] = self._normed(rows, f"{name}.{norm}").reshape(part.shape)
        gathered = attend(team(), heads, turns, *layout, self._levels[layer], self._scales[layer])
        return project(gathered, f"{name}.o_proj")

    def _feed_forward(self, x: Floats, layer: int) -> Floats:
        name, project = f"model.layers.{layer}.mlp", self._parameters.project
        x = self._normed(x, f"model.layers.{layer}.post_attention_layernorm")
        x = gated(team(), project(x, f"{name}.gate_proj", f"{name}.up_proj"))
        return project(x, f"{name}.down_proj")

    def _normed(self, x: Floats, name: str) -> Floats:
        return normed(team(), x, self._parameters.gain(name), self._shape.rms_norm_eps)


def _turns(angles: NDArray[np.float64]) -> Floats:
    return np.stack([np.cos(angles), np.sin(angles)], axis=1, dtype=np.float32)


def _in_pages(slots: Sequence[int]) -> tuple[slice, Indices, slice, Indices]:
    pages, places = np.divmod(slots, PAGE)
    return slice(None), pages, slice(None), places
