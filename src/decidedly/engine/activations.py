"""The steps of a layer that take each token's row alone."""

import numpy as np

from decidedly.engine.checkpoint import Floats
from decidedly.engine.kernels import compiled_for_rows, exp
from decidedly.engine.threads import spread


def normed(x: Floats, gain: Floats, epsilon: float) -> Floats:
    """Root-mean-square normalisation."""
    out = np.empty_like(x)
    spread(_norm, x.size // 2, x, gain, epsilon, out)
    return out


def gated(x: Floats) -> Floats:
    """The SiLU of each row's first half, times its second half."""
    out = np.empty((len(x), x.shape[1] // 2), np.float32)
    spread(_gate, x.size, x, out)
    return out


def softmax(logits: Floats) -> Floats:
    """In place."""
    spread(_softmax, 2 * logits.size, logits, logits.max(axis=1))
    return logits


@compiled_for_rows
def _norm(part: int, parts: int, x: Floats, gain: Floats, epsilon: float, out: Floats) -> None:
    width = x.shape[1]
    for row in range(part, len(x), parts):
        squares = np.float32(0)
        for i in range(width):
            squares += x[row, i] * x[row, i]
        factor = np.float32(1 / np.sqrt(squares / width + epsilon))
        for i in range(width):
            out[row, i] = x[row, i] * factor * gain[i]


@compiled_for_rows
def _gate(part: int, parts: int, x: Floats, out: Floats) -> None:
    width, one = out.shape[1], np.float32(1)
    for row in range(part, len(x), parts):
        gates, values, results = x[row, :width], x[row, width:], out[row]
        for i in range(width):
            small = exp(-abs(gates[i]))
            results[i] = gates[i] * (one if gates[i] > 0 else small) / (one + small) * values[i]


@compiled_for_rows
def _softmax(part: int, parts: int, logits: Floats, tops: Floats) -> None:
    for row in range(part, len(logits), parts):
        values, top, total = logits[row], tops[row], np.float32(0)
        for i in range(len(values)):
            values[i] = exp(values[i] - top)
            total += values[i]
        for i in range(len(values)):
            values[i] *= np.float32(1) / total
