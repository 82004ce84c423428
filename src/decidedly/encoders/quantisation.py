"""Rewrites an encoder's graph to multiply by its weights in 8-bit integers.

Each token has its own scale. The usual dynamic quantisation has one for a whole batch, by which a
text's vector would depend on the other texts in it.
"""

from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

# The domain of the operators that ONNX Runtime adds to the standard ones.
RUNTIME_DOMAIN = "com.microsoft"

_MAX_LEVEL = 127
# Activations are unsigned bytes, in which this stands for zero.
_ZERO_POINT = 128
# From this opset on, ReduceMax takes its axes as an input and not as an attribute.
_AXES_AS_INPUT_OPSET = 18
# A column of zeros must not make a step of zero.
_MIN_PEAK = 1e-12


def quantise(model: ModelProto) -> None:
    """Replace each product with a stored matrix by its 8-bit equivalent, in place."""
    graph = model.graph
    opsets = {opset.domain: opset.version for opset in model.opset_import}
    matrices = {tensor.name: tensor for tensor in graph.initializer if _can_quantise(tensor)}
    rewriter = _GraphRewriter(opsets.get("", 0))
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in matrices:
            rewriter.add_quantised_product(node, matrices[node.input[1]])
        else:
            rewriter.nodes.append(node)

    used = {name for node in rewriter.nodes for name in node.input}
    replaced = matrices.keys() - used
    initializers = [tensor for tensor in graph.initializer if tensor.name not in replaced]
    initializers += rewriter.constants.values()
    graph.CopyFrom(
        helper.make_graph(rewriter.nodes, graph.name, graph.input, graph.output, initializers)
    )
    if RUNTIME_DOMAIN not in opsets:
        model.opset_import.append(helper.make_opsetid(RUNTIME_DOMAIN, 1))


def _can_quantise(tensor: TensorProto) -> bool:
    """Return whether a tensor is a float32 matrix whose rows can be taken in pairs."""
    is_matrix = tensor.data_type == TensorProto.FLOAT and len(tensor.dims) == 2
    return is_matrix and tensor.dims[0] % 2 == 0


class _GraphRewriter:
    """Collects the nodes and the new constants of the quantised graph."""

    def __init__(self, opset: int) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: dict[str, TensorProto] = {}
        self._opset = opset
        self._quantised: dict[str, tuple[str, str]] = {}
        self._one = self._constant("int8.one", np.float32(1))
        self._zero_point = self._constant("int8.zero", np.uint8(_ZERO_POINT))

    def add_quantised_product(self, product: NodeProto, matrix: TensorProto) -> None:
        """Add the nodes that compute what a MatMul node does, under the same output name."""
        activations, output = product.input[0], product.output[0]
        if activations not in self._quantised:  # Queries, keys and values share their input.
            self._quantised[activations] = self._quantise_activations(activations)
        levels, peaks = self._quantised[activations]
        weight_levels, weight_scales = _quantise_weights(numpy_helper.to_array(matrix))
        unscaled = self._node(
            "MatMulIntegerToFloat",
            f"{output}.unscaled",
            levels,
            self._constant(f"{matrix.name}.levels", weight_levels),
            self._one,
            self._constant(f"{matrix.name}.scales", weight_scales),
            self._zero_point,
            domain=RUNTIME_DOMAIN,
        )
        self._node("Mul", output, unscaled, peaks)

    def _quantise_activations(self, name: str) -> tuple[str, str]:
        """Return the names of the activations in 8 bits, and of each token's largest magnitude."""
        magnitudes = self._node("Abs", f"{name}.magnitudes", name)
        if self._opset >= _AXES_AS_INPUT_OPSET:
            last_axis = self._constant("int8.last_axis", np.array([-1]))
            peaks = self._node("ReduceMax", f"{name}.peaks", magnitudes, last_axis)
        else:
            peaks = self._node("ReduceMax", f"{name}.peaks", magnitudes, axes=[-1])
        max_level = self._constant("int8.max_level", np.float32(_MAX_LEVEL))
        factors = self._node("Div", f"{name}.factors", max_level, peaks)
        scaled = self._node("Mul", f"{name}.scaled", name, factors)
        levels = self._node("QuantizeLinear", f"{name}.levels", scaled, self._one, self._zero_point)
        return levels, peaks

    def _constant(self, name: str, value: np.ndarray | np.generic) -> str:
        self.constants[name] = numpy_helper.from_array(np.asarray(value), name)
        return name

    def _node(self, operator: str, output: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output


def _quantise_weights(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a matrix in 8 bits, and for each column the scale of its integer products.

    Without VNNI, x86 sums each pair of products in 16 bits, so the sum of each pair of weights must
    fit in a byte too. The scales also undo the stretching of the activations to `_MAX_LEVEL`.
    """
    pair_sums = weights[::2] + weights[1::2]
    peaks = np.maximum(np.abs(weights).max(axis=0), np.abs(pair_sums).max(axis=0))
    steps = np.maximum(peaks, _MIN_PEAK) / _MAX_LEVEL
    return np.rint(weights / steps).astype(np.int8), steps / _MAX_LEVEL
