"""A model's numbers as its layers use them: in float32, or in int8 once they are built."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from decidedly.engine import huge_pages
from decidedly.engine.checkpoints.tensors import CheckpointTensors
from decidedly.engine.kernels import int8
from decidedly.engine.kernels.float32 import ordered_product
from decidedly.readouts.probes import Floats

HEAD = "lm_head"
_EMBEDDINGS = "model.embed_tokens.weight"
_EMBEDDINGS_FILE = "embeddings.npy"
_VECTORS_FILE = "vectors.safetensors"
_PANELS_FILE = "panels.bin"


class Parameters(Protocol):
    """What the network needs of a model's weights. Names are those of the checkpoint's modules."""

    def embedded(self, tokens: Sequence[int]) -> Floats:
        """Return each token's embedding."""

    def gain(self, name: str) -> Floats:
        """Return the weights of a normalisation."""

    def project(self, x: Floats, *names: str) -> Floats:
        """Return the named projections of `x`, side by side."""


class Float32Parameters:
    """The checkpoint's own numbers, which are the reference that int8 is measured against."""

    def __init__(self, tensors: CheckpointTensors) -> None:
        self._tensor = cache(tensors.__getitem__)
        self._linear = cache(lambda names: _linear(tensors, names))

    def embedded(self, tokens: Sequence[int]) -> Floats:
        return self._tensor(_EMBEDDINGS)[tokens]

    def gain(self, name: str) -> Floats:
        return self._tensor(f"{name}.weight")

    def project(self, x: Floats, *names: str) -> Floats:
        matrix, bias = self._linear(names)
        return np.asarray(x @ matrix.T + bias)


class Quantiser:
    """Float32 parameters that write out their int8 form as the network uses them.

    Each projection is scaled to the input that it is used on, so one pass makes a whole build.
    """

    def __init__(self, tensors: CheckpointTensors, folder: Path) -> None:
        self._tensors, self._folder = tensors, folder
        self._vectors: dict[str, NDArray[Any]] = {}

    def embedded(self, tokens: Sequence[int]) -> Floats:
        embeddings = self._tensors[_EMBEDDINGS]
        np.save(self._folder / _EMBEDDINGS_FILE, embeddings.astype(np.float16))
        return embeddings[tokens]

    def gain(self, name: str) -> Floats:
        gain = self._vectors[name] = self._tensors[f"{name}.weight"]
        return gain

    def project(self, x: Floats, *names: str) -> Floats:
        matrix, bias = _linear(self._tensors, names)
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
        return ordered_product(x, matrix) + bias

    def save(self) -> None:
        """Write what is left, once the pass has used every parameter."""
        huge_pages.drop_small_pages(self._folder / _PANELS_FILE)
        (self._folder / _VECTORS_FILE).write_bytes(save(self._vectors))


class Int8Parameters:
    """The parameters that a `Quantiser` wrote to a build."""

    def __init__(self, folder: Path) -> None:
        self._embeddings = np.load(folder / _EMBEDDINGS_FILE, mmap_mode="r")
        self._vectors = load_file(folder / _VECTORS_FILE)
        # Mapped, so loading copies nothing, and processes share one model's memory.
        self._mapped = huge_pages.mapped(folder / _PANELS_FILE)
        names = (key.removesuffix(":place") for key in self._vectors if key.endswith(":place"))
        self._projections = {name: self._projection(name) for name in names}

    def embedded(self, tokens: Sequence[int]) -> Floats:
        return np.asarray(self._embeddings[tokens], np.float32)

    def gain(self, name: str) -> Floats:
        return self._vectors[name]

    def project(self, x: Floats, *names: str) -> Floats:
        return self._projections[names[0]](x)

    def _projection(self, name: str) -> int8.Projection:
        """Put a projection together from its place in the mapped file and its small vectors."""
        offset, *shape = self._vectors[f"{name}:place"]
        rest = (self._vectors[f"{name}:{part}"] for part in int8.Projection._fields[1:])
        return int8.Projection(np.ndarray(shape, np.int32, self._mapped, offset), *rest)


def _linear(tensors: CheckpointTensors, names: Sequence[str]) -> tuple[Floats, Floats]:
    """Return the matrix and the bias of the named projections, joined into one."""
    matrices, biases = [], []
    for name in names:
        matrix = tensors[f"{name}.weight"]
        matrices.append(matrix)
        if f"{name}.bias" in tensors:
            biases.append(tensors[f"{name}.bias"])
        else:
            biases.append(np.zeros(len(matrix), np.float32))
    if len(names) == 1:  # Stacking would copy it, and the head takes a gigabyte.
        return matrices[0], biases[0]
    return np.vstack(matrices), np.concatenate(biases)
