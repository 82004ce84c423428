"""The Llama architecture as two ONNX graphs.

The body turns new tokens into hidden states, given a tree mask and the cache slots of their
ancestors. The head turns a hidden state into next-token probabilities. They are apart so that a
cached node can be read again without being run again.

In int8, a matmul's input and weights are both rotated by a block Hadamard matrix. That leaves the
product as it was but spreads outliers over 64 channels, so one scale a token is enough. Folding
the rotation into the residual stream was no faster and had half as much error again.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from decidedly.engine.checkpoint import Floats, Shape, Weights
from decidedly.engine.onnx_writer import OnnxWriter

Precision: TypeAlias = Literal["int8", "float32"]

CACHE_DTYPES: dict[Precision, type[np.floating]] = {"int8": np.float16, "float32": np.float32}
ZERO_POINT = 128


def _hadamard(width: int) -> Floats:
    """The largest orthonormal Hadamard block, up to 64, that tiles `width`."""
    block = np.ones((1, 1), np.float32)
    while len(block) < math.gcd(width, 64):
        block = np.block([[block, block], [block, -block]]) / np.float32(math.sqrt(2))
    return block


def _quantise_weights(weights: Floats) -> tuple[np.ndarray, Floats]:
    """Rotated int8 weights, and one scale for each output."""
    block = _hadamard(weights.shape[1])
    levels = np.empty(weights.shape, np.int8)
    scales = np.empty(len(weights), np.float32)
    for start in range(0, len(weights), 1024):  # in slices, as the head is too big to copy twice
        rows = slice(start, start + 1024)
        rotated = (weights[rows].reshape(-1, len(block)) @ block).reshape(-1, weights.shape[1])
        # Without VNNI, x86 sums each pair of products in 16 bits, so a pair must fit one byte.
        pairs = np.abs(rotated[:, 0::2] + rotated[:, 1::2]).max(axis=1)
        scales[rows] = np.maximum(np.maximum(np.abs(rotated).max(axis=1), pairs), 1e-12) / 127
        levels[rows] = np.rint(rotated / scales[rows, None])
    return levels, scales


class _Operand(NamedTuple):
    """A matmul's input, which several projections may share. In float32 it has no scales."""

    values: str
    scales: str | None = None


class _Graph(OnnxWriter):
    def __init__(self, path: Path, shape: Shape, weights: Weights, precision: Precision) -> None:
        super().__init__(path)
        self.shape, self.weights, self.precision = shape, weights, precision

    def operand(self, x: str, width: int) -> _Operand:
        if self.precision == "float32":
            return _Operand(x)
        block = _hadamard(width)
        x = self.op("MatMul", self.reshape(x, -1, len(block)), self.constant(block))
        x = self.reshape(x, -1, width)
        peaks = self.op("ReduceMax", self.op("Abs", x), self.ints(1))
        scales = self.op("Mul", self.op("Max", peaks, self.constant(1e-12)), self.constant(1 / 127))
        zeros = self.op("Expand", self.constant(ZERO_POINT, np.uint8), self.op("Shape", x, end=1))
        levels = self.op("QuantizeLinear", x, self.reshape(scales, -1), zeros, axis=0)
        return _Operand(levels, scales)

    def matmul(self, x: _Operand, weights: Floats) -> str:
        if x.scales is None:
            return self.op("MatMul", x.values, self.constant(weights.T))
        levels, scales = _quantise_weights(weights)
        return self.op(
            "MatMulIntegerToFloat",
            x.values,
            self.constant(levels.T, np.int8),
            x.scales,
            self.constant(scales),
            self.constant(ZERO_POINT, np.uint8),
        )

    def project(self, x: _Operand, *names: str) -> str:
        """The named projections of `x`, side by side, as one matmul."""
        y = self.matmul(x, np.vstack([self.weights[f"{name}.weight"] for name in names]))
        if f"{names[0]}.bias" not in self.weights:
            return y
        bias = np.concatenate([self.weights[f"{name}.bias"] for name in names])
        return self.op("Add", y, self.constant(bias))

    def normed(self, x: str, name: str) -> _Operand:
        gain = self.constant(self.weights[f"{name}.weight"])
        x = self.op("RMSNormalization", x, gain, epsilon=self.shape.rms_norm_eps)
        return self.operand(x, self.shape.hidden_size)

    def attention(self, x: str, layer: int) -> tuple[str, str]:
        """The attention block's output, and the new tokens' keys and values for the cache."""
        heads, kv_heads, size = (
            self.shape.num_attention_heads,
            self.shape.kv_heads,
            self.shape.head_size,
        )
        name = f"model.layers.{layer}"
        x_in = self.normed(x, f"{name}.input_layernorm")
        qkv = self.project(x_in, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        qk, v = self.split(qkv, [(heads + kv_heads) * size, kv_heads * size], axis=1)
        if self.shape.qk_norm:
            gains = [self.weights[f"{name}.self_attn.{part}_norm.weight"] for part in "qk"]
            gain = self.constant(np.repeat(gains, [heads, kv_heads], axis=0))
            qk = self.reshape(qk, -1, heads + kv_heads, size)
            ones = self.constant(np.ones(size))
            qk = self.op("RMSNormalization", qk, ones, epsilon=self.shape.rms_norm_eps)
            qk = self.op("Mul", qk, gain)
        qk = self.reshape(qk, 1, -1, (heads + kv_heads) * size)
        if self.shape.rotates(layer):
            qk = self.op("RotaryEmbedding", qk, "cos", "sin", num_heads=heads + kv_heads)
        q, k = self.split(qk, [heads * size, kv_heads * size], axis=2)

        # New keys are rounded as the cache rounds them, so that cached and fresh tokens agree.
        cache_dtype = CACHE_DTYPES[self.precision]
        new = self.cast(
            self.op("Concat", self.reshape(k, -1, kv_heads * size), v, axis=1), cache_dtype
        )
        cache = self.input(f"cache{layer}", cache_dtype, "slots", 2 * kv_heads * size)
        visible = self.op("Concat", self.op("Gather", cache, "past"), new, axis=0)
        visible = self.reshape(self.cast(visible, np.float32), 1, -1, 2 * kv_heads * size)
        k, v = self.split(visible, [kv_heads * size] * 2, axis=2)

        mixed = self.op("Attention", q, k, v, "mask", q_num_heads=heads, kv_num_heads=kv_heads)
        mixed_in = self.operand(self.reshape(mixed, -1, heads * size), heads * size)
        return self.project(mixed_in, f"{name}.self_attn.o_proj"), new

    def feed_forward(self, x: str, layer: int) -> str:
        name = f"model.layers.{layer}"
        x_in = self.normed(x, f"{name}.post_attention_layernorm")
        gate = self.op("QuickGelu", self.project(x_in, f"{name}.mlp.gate_proj"), alpha=1.0)  # SiLU
        inner = self.op("Mul", gate, self.project(x_in, f"{name}.mlp.up_proj"))
        inner_in = self.operand(inner, self.shape.intermediate_size)
        return self.project(inner_in, f"{name}.mlp.down_proj")


def write_graphs(
    folder: Path,
    shape: Shape,
    weights: Weights,
    precision: Precision,
    on_layer: Callable[[int], None],
) -> None:
    """Write `body.onnx`, `head.onnx` and `embeddings.npy`."""
    body = _Graph(folder / "body.onnx", shape, weights, precision)
    x = body.input("embedded", np.float32, "new", shape.hidden_size)
    body.input("cos", np.float32, 1, "new", shape.head_size // 2)
    body.input("sin", np.float32, 1, "new", shape.head_size // 2)
    body.input("past", np.int64, "cached")
    body.input("mask", np.float32, "new", "visible")
    cached = {}
    for layer in range(shape.num_hidden_layers):
        on_layer(layer)
        attended, keys_and_values = body.attention(x, layer)
        cached[keys_and_values] = CACHE_DTYPES[precision]
        x = body.op("Add", x, attended)
        x = body.op("Add", x, body.feed_forward(x, layer))
    body.save({x: np.float32, **cached})

    table = weights["model.embed_tokens.weight"]
    np.save(folder / "embeddings.npy", table.astype(CACHE_DTYPES[precision], copy=False))
    table = weights["lm_head.weight"]
    table -= table.mean(axis=0)  # softmax ignores the mean, and int8 should not spend bits on it
    head = _Graph(folder / "head.onnx", shape, weights, precision)
    hidden = head.input("hidden", np.float32, "rows", shape.hidden_size)
    logits = head.matmul(head.normed(hidden, "model.norm"), table)
    head.save({head.op("Softmax", logits): np.float32})
