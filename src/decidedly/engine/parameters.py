"""A model's numbers as its layers use them: exactly, or in int8 once they are built."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from decidedly.engine import huge_pages
from decidedly.engine.checkpoints.checkpoint import Weights
from decidedly.engine.kernels import int8
from decidedly.readouts.probes import Floats

HEAD = "lm_head"
_TABLE = "model.embed_tokens.weight"
_TABLE_FILE = "embeddings.npy"
_VECTORS_FILE = "vectors.safetensors"
_PANELS_FILE = "panels.bin"


class Parameters(Protocol):
    """Names are those of the checkpoint's modules."""

    def embedded(self, tokens: Sequence[int]) -> Floats: ...

    def gain(self, name: str) -> Floats: ...

    def project(self, x: Floats, *names: str) -> Floats:
        """The named projections of `x`, side by side."""


class Exact:
    """Float32 from the checkpoint itself: the reference that int8 is measured against."""

    def __init__(self, weights: Weights) -> None:
        self._tensor = cache(weights.__getitem__)
        self._linear = cache(lambda names: _linear(weights, names))

    def embedded(self, tokens: Sequence[int]) -> Floats:
        return self._tensor(_TABLE)[tokens]

    def gain(self, name: str) -> Floats:
        return self._tensor(f"{name}.weight")

    def project(self, x: Floats, *names: str) -> Floats:
        matrix, bias = self._linear(names)
        return np.asarray(x @ matrix.T + bias)


class Quantiser:
    """Exact too, and it writes out whatever is used, scaled to the input that it is used on."""

    def __init__(self, weights: Weights, folder: Path) -> None:
        self._weights, self._folder = weights, folder
        self._vectors: dict[str, NDArray[Any]] = {}

    def embedded(self, tokens: Sequence[int]) -> Floats:
        table = self._weights[_TABLE]
        np.save(self._folder / _TABLE_FILE, table.astype(np.float16))
        return table[tokens]

    def gain(self, name: str) -> Floats:
        gain = self._vectors[name] = self._weights[f"{name}.weight"]
        return gain

    def project(self, x: Floats, *names: str) -> Floats:
        matrix, bias = _linear(self._weights, names)
        if names == (HEAD,):
            matrix -= matrix.mean(axis=0)  # softmax ignores it, so int8 should not spend bits on it
        # The first token is like no other, and never goes through int8.
        parts = int8.quantised(matrix, bias, x[1:])._asdict()
        # Straight to disk, so that a build never holds the whole model.
        with (self._folder / _PANELS_FILE).open("ab") as file:
            panels = parts.pop("panels")
            parts["place"] = np.array([file.tell(), *panels.shape])
            file.write(panels.data)
        self._vectors |= {f"{names[0]}:{part}": vector for part, vector in parts.items()}
        return np.asarray(x @ matrix.T + bias)

    def save(self) -> None:
        huge_pages.drop_small_pages(self._folder / _PANELS_FILE)
        (self._folder / _VECTORS_FILE).write_bytes(save(self._vectors))


class Quantised:
    """What a `Quantiser` wrote."""

    def __init__(self, folder: Path) -> None:
        self._table = np.load(folder / _TABLE_FILE, mmap_mode="r")
        self._vectors = load_file(folder / _VECTORS_FILE)
        # Mapped, so loading copies nothing, and processes share one model's memory.
        self._mapped = huge_pages.mapped(folder / _PANELS_FILE)
        names = (key.removesuffix(":place") for key in self._vectors if key.endswith(":place"))
        self._projections = {name: self._projection(name) for name in names}

    def embedded(self, tokens: Sequence[int]) -> Floats:
        return np.asarray(self._table[tokens], np.float32)

    def gain(self, name: str) -> Floats:
        return self._vectors[name]

    def project(self, x: Floats, *names: str) -> Floats:
        return self._projections[names[0]](x)

    def _projection(self, name: str) -> int8.Projection:
        offset, *shape = self._vectors[f"{name}:place"]
        rest = (self._vectors[f"{name}:{part}"] for part in int8.Projection._fields[1:])
        return int8.Projection(np.ndarray(shape, np.int32, self._mapped, offset), *rest)


def _linear(weights: Weights, names: Sequence[str]) -> tuple[Floats, Floats]:
    matrices = [weights[f"{name}.weight"] for name in names]
    biases = [
        weights[f"{name}.bias"] if f"{name}.bias" in weights else np.zeros(len(matrix), np.float32)
        for name, matrix in zip(names, matrices, strict=True)
    ]
    return np.vstack(matrices) if len(names) > 1 else matrices[0], np.concatenate(biases)
