"""The architecture, written once for every family and precision, and its cache's slots."""

import math
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from decidedly.engine.checkpoints.config import CheckpointConfig
from decidedly.engine.kernels.activations import gated, normed, softmax
from decidedly.engine.kernels.attention import PAGE, Indices, PassLayout, attend
from decidedly.engine.kernels.lanes import LANES
from decidedly.engine.kernels.threads import team
from decidedly.engine.parameters import HEAD, Parameters
from decidedly.readouts.probes import Floats


class HaltedError(Exception):
    """Nobody is waiting for the work any more."""


class Halt(threading.Event):
    """Lets another thread stop a request, even in the middle of a pass."""

    def check(self) -> None:
        """Raise `HaltedError` if the request has been halted."""
        if self.is_set():
            raise HaltedError


class TokenStates(NamedTuple):
    """All that a pass leaves behind of some tokens, a token to a row."""

    levels: NDArray[np.signedinteger[Any]]  # every layer's keys and values, as integers
    scales: Floats  # what each vector of those is multiplied by
    hidden: Floats  # the output of the last layer


class Network:
    """The model's first `layers` layers, with a cache of `slots` tokens' keys and values."""

    def __init__(
        self,
        parameters: Parameters,
        config: CheckpointConfig,
        slots: int,
        layers: int,
        cache_type: type[np.signedinteger[Any]] = np.int16,
    ) -> None:
        self.slots = slots
        self.context = min(config.context, slots)
        self._parameters, self._config, self._layers = parameters, config, layers
        self._frequencies = config.rotary_frequencies()
        # Memory is claimed only as slots are first written.
        pages = (layers, math.ceil(slots / PAGE), 2 * config.kv_heads, PAGE)
        channels = math.ceil(config.head_size / LANES) * LANES
        self._levels = np.zeros((*pages, channels), cache_type)
        self._scales = np.empty(pages, np.float32)
        self._hidden = np.empty((slots, config.hidden_size), np.float32)

    def advance(
        self,
        tokens: Sequence[int],
        positions: Sequence[int],
        layout: PassLayout,
        before_layer: Callable[[], None],
    ) -> None:
        """Compute new tokens into their slots, which are the layout's last."""
        angles = np.outer(positions, self._frequencies)
        rotary, unrotated = _rotations(angles), _rotations(np.zeros_like(angles))
        x = self._parameters.embedded(tokens)
        for layer in range(self._layers):
            before_layer()
            rotations = rotary if self._config.rotates(layer) else unrotated
            x += self._attention(x, layer, rotations, layout)
            x += self._feed_forward(x, layer)
        self._hidden[layout.slots[-len(tokens) :]] = x

    def hidden(self, slots: Sequence[int]) -> Floats:
        """Return the last layer's output for the token in each slot."""
        return self._hidden[slots]

    def next_token_probabilities(self, slots: Sequence[int]) -> Floats:
        """Return a row for each slot: the probability of every token that could follow it."""
        x = self._normed(self.hidden(slots), "model.norm")
        logits = self._parameters.project(x, HEAD)
        softmax(team(), logits, logits.max(axis=1))
        return logits

    def copy_out(self, slots: Sequence[int]) -> TokenStates:
        """Return all that the cache holds for the slots."""
        where = _in_pages(slots)
        return TokenStates(self._levels[where], self._scales[where], self.hidden(slots))

    def copy_in(self, slots: Sequence[int], states: TokenStates) -> None:
        """Fill the slots with what this network, or a deeper one, computed earlier."""
        where = _in_pages(slots)
        self._levels[where] = states.levels[:, : self._layers]
        self._scales[where] = states.scales[:, : self._layers]
        self._hidden[slots] = states.hidden

    def _attention(self, x: Floats, layer: int, rotations: Floats, layout: PassLayout) -> Floats:
        config, project = self._config, self._parameters.project
        name = f"model.layers.{layer}.self_attn"
        x = self._normed(x, f"model.layers.{layer}.input_layernorm")
        heads = project(x, f"{name}.q_proj", f"{name}.k_proj", f"{name}.v_proj")
        heads = heads.reshape(len(x), -1, config.head_size)
        if config.qk_norm:
            queries, keys, _ = np.split(
                heads, [config.num_attention_heads, -config.kv_heads], axis=1
            )
            for part, norm in ((queries, "q_norm"), (keys, "k_norm")):
                rows = np.ascontiguousarray(part).reshape(-1, config.head_size)
                part[:] = self._normed(rows, f"{name}.{norm}").reshape(part.shape)
        gathered = attend(
            team(), heads, rotations, *layout, self._levels[layer], self._scales[layer]
        )
        return project(gathered, f"{name}.o_proj")

    def _feed_forward(self, x: Floats, layer: int) -> Floats:
        name, project = f"model.layers.{layer}.mlp", self._parameters.project
        x = self._normed(x, f"model.layers.{layer}.post_attention_layernorm")
        x = gated(team(), project(x, f"{name}.gate_proj", f"{name}.up_proj"))
        return project(x, f"{name}.down_proj")

    def _normed(self, x: Floats, name: str) -> Floats:
        return normed(team(), x, self._parameters.gain(name), self._config.rms_norm_eps)


def _rotations(angles: NDArray[np.float64]) -> Floats:
    """Return the cosines and the sines of each token's angles."""
    return np.stack([np.cos(angles), np.sin(angles)], axis=1, dtype=np.float32)


def _in_pages(slots: Sequence[int]) -> tuple[slice, Indices, slice, Indices]:
    """Return the index that picks the slots out of the paged cache, in every layer and head."""
    pages, places = np.divmod(slots, PAGE)
    return slice(None), pages, slice(None), places
