"""A model's integer matmuls, which ONNX Runtime does with the best instructions that a CPU has.

They make one graph, so that they share one pool of threads. Nested `If`s choose among them.
"""

import mmap
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from decidedly.engine.int8 import ZERO_POINT
from decidedly.engine.runtime import open_session, ort

if TYPE_CHECKING:
    import onnx

_GRAPH = "matmuls.onnx"
_WEIGHTS = "matmuls.weights"
# Page-aligned weights can be mapped instead of copied.
_PAGE = 4096


class Matmuls:
    def __init__(self, folder: Path, shapes: Sequence[tuple[int, int]]) -> None:
        """`shapes` gives each matmul's inputs and outputs, in the order that they were added."""
        with (folder / _WEIGHTS).open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._matrices, offset = {}, 0
        for index, shape in enumerate(shapes):
            matrix = np.ndarray(shape, np.int8, mapped, offset)
            self._matrices[f"w{index}"] = ort.OrtValue.ortvalue_from_numpy(matrix)
            offset += matrix.size + -matrix.size % _PAGE
        with _letting_go(mapped):
            self._session = open_session(folder / _GRAPH, self._matrices)

    def product(self, index: NDArray[np.int64], levels: NDArray[np.uint8]) -> NDArray[np.int32]:
        products: NDArray[np.int32]
        [products] = self._session.run(["y"], {"index": index, "x": levels})
        return products


class MatmulWriter:
    """Streams each matrix to disk as it comes, so that a build never holds the whole model."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._matrices: list[onnx.TensorProto] = []

    def add(self, levels: NDArray[np.int8]) -> int:
        """Takes a row for each output, and gives the matmul's index."""
        from onnx import TensorProto

        matrix = TensorProto(
            name=f"w{len(self._matrices)}",
            dims=levels.shape[::-1],
            data_type=TensorProto.INT8,
            data_location=TensorProto.EXTERNAL,
        )
        with (self._folder / _WEIGHTS).open("ab") as file:
            file.write(bytes(-file.tell() % _PAGE))
            place = {"location": _WEIGHTS, "offset": file.tell(), "length": levels.nbytes}
            file.write(_transposed(levels).data)
        for key, value in place.items():
            matrix.external_data.add(key=key, value=str(value))
        self._matrices.append(matrix)
        return len(self._matrices) - 1

    def save(self) -> None:
        from onnx import TensorProto, helper

        graph = _choice(self._matrices, 0, "y")
        graph.input.append(helper.make_tensor_value_info("index", TensorProto.INT64, []))
        graph.input.append(helper.make_tensor_value_info("x", TensorProto.UINT8, [None, None]))
        opsets = [helper.make_opsetid("", 23)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=10)
        (self._folder / _GRAPH).write_bytes(model.SerializeToString())


@contextmanager
def _letting_go(mapped: mmap.mmap) -> Iterator[None]:
    """The runtime copies each matrix into its own layout, but under an `If` it never unmaps the
    original. Left resident, the pages that it has read would double the process's memory."""
    loaded = threading.Event()

    def let_go() -> None:
        finished = not hasattr(mapped, "madvise")
        while not finished:
            finished = loaded.wait(0.05)
            mapped.madvise(mmap.MADV_DONTNEED)

    thread = threading.Thread(target=let_go)
    thread.start()
    try:
        yield
    finally:
        loaded.set()
        thread.join()


def _transposed(levels: NDArray[np.int8]) -> NDArray[np.int8]:
    out = np.empty(levels.shape[::-1], np.int8)
    for start in range(0, len(levels), 64):  # in strips that stay in the CPU's cache
        out[:, start : start + 64] = levels[start : start + 64].T
    return out


def _choice(matrices: Sequence["onnx.TensorProto"], first: int, name: str) -> "onnx.GraphProto":
    from onnx import TensorProto, helper

    if half := len(matrices) // 2:
        constants = [helper.make_tensor(f"{name}.half", TensorProto.INT64, [], [first + half])]
        below = _choice(matrices[:half], first, f"{name}0")
        above = _choice(matrices[half:], first + half, f"{name}1")
        nodes = [
            helper.make_node("Less", ["index", f"{name}.half"], [f"{name}.below"]),
            helper.make_node("If", [f"{name}.below"], [name], then_branch=below, else_branch=above),
        ]
    else:
        zero = helper.make_tensor(f"{name}.zero", TensorProto.UINT8, [], [ZERO_POINT])
        constants = [matrices[0], zero]
        nodes = [helper.make_node("MatMulInteger", ["x", matrices[0].name, zero.name], [name])]
    output = helper.make_tensor_value_info(name, TensorProto.INT32, None)
    return helper.make_graph(nodes, name, [], [output], constants)
