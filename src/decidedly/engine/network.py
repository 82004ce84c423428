"""Runs the built graphs, and owns the slots that hold cached keys and values."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from decidedly.engine.checkpoint import Floats, Shape
from decidedly.engine.graph import CACHE_DTYPES, Precision
from decidedly.engine.runtime import FATAL_ONLY, open_session, ort


class Halt:
    """Lets another thread stop a request, even in the middle of a pass."""

    def __init__(self) -> None:
        self.run_options = ort.RunOptions()
        self.run_options.log_severity_level = FATAL_ONLY

    def set(self) -> None:
        self.run_options.terminate = True


class Network:
    def __init__(self, folder: Path, shape: Shape, precision: Precision, slots: int) -> None:
        self._head = open_session(folder / "head.onnx")
        self._body = open_session(folder / "body.onnx")
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        self._frequencies = shape.rotary_frequencies()
        # Pages are claimed only as slots are first written.
        slot = (slots, 2 * shape.kv_heads * shape.head_size)
        self._cache = {
            f"cache{layer}": np.empty(slot, CACHE_DTYPES[precision])
            for layer in range(shape.num_hidden_layers)
        }
        self.slots = slots
        with np.load(folder / "first_token.npz") as first:
            self.first_token = int(first["token"])
            self._first = first["keys_and_values"], first["hidden"]

    def place_first_token(self, slot: int) -> Floats:
        """Put the first token's exact keys and values in a slot, and give its hidden state."""
        layers, hidden = self._first
        for cache, keys_and_values in zip(self._cache.values(), layers, strict=True):
            cache[slot] = keys_and_values
        return np.asarray(hidden, np.float32)

    def advance(
        self,
        tokens: Sequence[int],
        positions: Sequence[int],
        past_slots: Sequence[int],
        new_slots: Sequence[int],
        visible: NDArray[np.bool_],
        halt: Halt,
    ) -> Floats:
        """Hidden states of new tokens. `visible[i]` marks what token i sees among past and new."""
        angles = np.outer(positions, self._frequencies)[None]
        feed = {
            "embedded": self._embeddings[tokens].astype(np.float32),
            "cos": np.cos(angles).astype(np.float32),
            "sin": np.sin(angles).astype(np.float32),
            "past": np.array(past_slots, np.int64),
            "mask": np.where(visible, np.float32(0), np.float32(-1e9)),
        }
        hidden, *layers = self._body.run(None, feed | self._cache, halt.run_options)
        rows = np.array(new_slots)
        for cache, keys_and_values in zip(self._cache.values(), layers, strict=True):
            cache[rows] = keys_and_values
        return np.asarray(hidden)

    def next_token_probabilities(self, hidden: Floats, halt: Halt) -> Floats:
        return np.asarray(self._head.run(None, {"hidden": hidden}, halt.run_options)[0])
