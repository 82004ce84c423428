"""Rewrites a sentence encoder's graph to multiply in 8-bit integers, once, into the cache.

Each token has its own scale. The usual dynamic quantisation has one for a whole batch, by which a
text's vector would depend on its neighbours.
"""

import hashlib
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from decidedly.files.folders import cache_folder

if TYPE_CHECKING:
    import onnx

# Raise it whenever `_quantise` would write something else.
_BUILD = 2
_TOP_LEVEL = 127
_AXES_ARE_INPUTS = 18  # from this opset on


def built_encoder(original: Path) -> Path | bytes:
    """The graph's file, or where the cache cannot be written its bytes."""
    stamp = (_BUILD, str(original.resolve()), original.stat().st_size, original.stat().st_mtime_ns)
    name = hashlib.sha256(repr(stamp).encode()).hexdigest()[:16]
    target = cache_folder() / "encoders" / f"{name}.onnx"
    if target.exists():
        return target
    import onnx

    from decidedly.encoders.graphs import encoder_graph

    model = onnx.load(original) if original.suffix == ".onnx" else encoder_graph(original)
    _quantise(model)
    whole = bytes(model.SerializeToString())
    try:
        _save(model, target)
    except OSError:
        return whole
    return target


def _save(model: "onnx.ModelProto", target: Path) -> None:
    """Weights in a file of their own are mapped, so words that no text has take no memory."""
    import onnx

    weights = target.with_suffix(".weights")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, target.name)
        onnx.save(model, draft, save_as_external_data=True, location=weights.name)
        for path in (weights, target):  # the graph last, as it marks the build as whole
            draft.with_name(path.name).replace(path)


def _quantise(model: "onnx.ModelProto") -> None:
    from onnx import TensorProto, helper, numpy_helper

    graph, nodes = model.graph, []
    opsets = {it.domain: it.version for it in model.opset_import}
    floats = {it.name: it for it in graph.initializer if it.data_type == TensorProto.FLOAT}
    constants: dict[str, TensorProto] = {}
    quantised: set[str] = set()

    def constant(name: str, value: np.ndarray | np.generic) -> str:
        constants[name] = numpy_helper.from_array(np.asarray(value), name)
        return name

    def op(kind: str, output: str, *inputs: str, **attributes: object) -> str:
        nodes.append(helper.make_node(kind, inputs, [output], **attributes))  # type: ignore[arg-type]
        return output

    one, zero = constant("int8.one", np.float32(1)), constant("int8.zero", np.uint8(128))
    for node in graph.node:
        stored = floats.get(node.input[1]) if node.op_type == "MatMul" else None
        if stored is None or len(stored.dims) != 2 or stored.dims[0] % 2:
            nodes.append(node)
            continue
        (x, name), [y] = node.input, node.output
        if x not in quantised:
            quantised.add(x)
            sizes = op("Abs", f"{x}.sizes", x)
            if opsets.get("", 0) >= _AXES_ARE_INPUTS:
                op("ReduceMax", f"{x}.peak", sizes, constant("int8.last", np.array([-1])))
            else:
                op("ReduceMax", f"{x}.peak", sizes, axes=[-1])
            top = constant("int8.top", np.float32(_TOP_LEVEL))
            stretched = op("Mul", f"{x}.stretched", x, op("Div", f"{x}.factor", top, f"{x}.peak"))
            op("QuantizeLinear", f"{x}.levels", stretched, one, zero)
        levels, scales = _levels(numpy_helper.to_array(stored))
        weights = constant(f"{name}.levels", levels), one, constant(f"{name}.scales", scales), zero
        op("MatMulIntegerToFloat", f"{y}.unscaled", f"{x}.levels", *weights, domain="com.microsoft")
        op("Mul", y, f"{y}.unscaled", f"{x}.peak")

    used = {name for node in nodes for name in node.input}
    replaced = {name for name in floats if f"{name}.levels" in constants} - used
    kept = [it for it in graph.initializer if it.name not in replaced]
    graph.CopyFrom(
        helper.make_graph(
            nodes, graph.name, graph.input, graph.output, [*kept, *constants.values()]
        )
    )
    if "com.microsoft" not in opsets:
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _levels(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Without VNNI, x86 sums each pair of products in 16 bits, so a pair must fit one byte."""
    peaks = np.maximum(np.abs(weights).max(0), np.abs(weights[::2] + weights[1::2]).max(0))
    steps = np.maximum(peaks, 1e-12) / _TOP_LEVEL
    return np.rint(weights / steps).astype(np.int8), steps / _TOP_LEVEL
