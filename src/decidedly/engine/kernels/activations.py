"""The steps of a layer that take each token's row alone."""

import numpy as np

from decidedly.engine.kernels.arithmetic import exp
from decidedly.engine.kernels.compiling import compiled, inner
from decidedly.engine.kernels.lanes import sum_of
from decidedly.engine.kernels.threads import Board, share, spread
from decidedly.readouts.probes import Floats


@compiled
def normed(board: Board, x: Floats, gain: Floats, epsilon: float) -> Floats:
    """Return each row divided by its root mean square, and multiplied by `gain`."""
    out = np.empty_like(x)
    spread(board, _norm, x.size // 2, (x, gain, epsilon, out))
    return out


@compiled
def gated(board: Board, x: Floats) -> Floats:
    """Return the SiLU of each row's first half, times its second half."""
    out = np.empty((len(x), x.shape[1] // 2), np.float32)
    spread(board, _gate, x.size // 2, (x, out))
    return out


@compiled
def softmax(board: Board, logits: Floats, maxima: Floats) -> None:
    """Turn each row of logits into probabilities, in place, given each row's maximum."""
    spread(board, _softmax, logits.size, (logits, maxima))


@inner
def _norm(part: int, parts: int, x: Floats, gain: Floats, epsilon: float, out: Floats) -> None:
    width = x.shape[1]
    for row in share(part, parts, len(x)):
        for i in range(width):
            out[row, i] = x[row, i] * x[row, i]
        factor = np.float32(1 / np.sqrt(sum_of(out[row]) / width + epsilon))
        for i in range(width):
            out[row, i] = x[row, i] * factor * gain[i]


@inner
def _gate(part: int, parts: int, x: Floats, out: Floats) -> None:
    width, one = out.shape[1], np.float32(1)
    for row in share(part, parts, len(x)):
        gates, values, results = x[row, :width], x[row, width:], out[row]
        for i in range(width):
            # This form of the sigmoid takes no exponential of a positive number.
            small = exp(-abs(gates[i]))
            numerator = one if gates[i] > 0 else small
            results[i] = gates[i] * numerator / (one + small) * values[i]


@inner
def _softmax(part: int, parts: int, logits: Floats, maxima: Floats) -> None:
    for row in share(part, parts, len(logits)):
        values, maximum = logits[row], maxima[row]
        for i in range(len(values)):
            values[i] = exp(values[i] - maximum)
        factor = np.float32(1) / sum_of(values)
        for i in range(len(values)):
            values[i] *= factor
