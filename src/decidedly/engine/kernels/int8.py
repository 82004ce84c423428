"""A projection in 8-bit integers, with one scale a token and one an output.

Three steps keep it near float32, and none changes the exact product:
- the input's usual value is taken out, and comes back through the bias;
- each channel is scaled, so that inputs and weights share its size evenly;
- both are rotated by a Hadamard matrix, which spreads what outliers are left over 64 channels.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from decidedly.engine.kernels.arithmetic import padded, peak
from decidedly.engine.kernels.compiling import compiled, inner
from decidedly.engine.kernels.dots import DOT
from decidedly.engine.kernels.float32 import column_squares, ordered_product
from decidedly.engine.kernels.lanes import LANES, aligned
from decidedly.engine.kernels.matmuls import PANEL, Panels, in_panels, multiply
from decidedly.engine.kernels.threads import Board, share, spread, team
from decidedly.readouts.probes import Floats

_ZERO_POINT = DOT.zero_point
_TOP_LEVEL = 127
_HADAMARD_STAGES = 6
# Floors, as shares of the usual value, for a channel that the sample never woke and for one that no
# output reads. Without them such a channel would be scaled without bound.
_VARIANCE_FLOOR = 0.3
_SQUARES_FLOOR = 0.01


class Projection(NamedTuple):
    """A quantised linear layer. Calling it on rows of inputs gives rows of outputs."""

    panels: Panels
    weight_sums: NDArray[np.int32]  # of each output
    means_and_factors: Floats  # of each input
    scales_and_biases: Floats  # of each output
    outputs: NDArray[np.int64]  # how many, without those that fill up the last tile

    def __call__(self, x: Floats) -> Floats:
        return _project(team(), x, *self)


def quantised(weights: Floats, bias: Floats, inputs: Floats) -> Projection:
    """Quantise a linear layer to suit `inputs`, a sample of the rows that it will meet."""
    means, variances = inputs.mean(axis=0), inputs.var(axis=0)
    squares = column_squares(weights)
    variances += _VARIANCE_FLOOR * np.median(variances) + 1e-12
    squares += _SQUARES_FLOOR * squares.mean() + 1e-12
    # Every CPU rounds a square root alike, which is not true of a power.
    stretch = np.sqrt(np.sqrt(variances / squares))
    levels, scales = np.empty(weights.shape, np.int8), np.empty(len(weights), np.float32)
    _quantise_all_weights(team(), weights, stretch, levels, scales)
    panels = in_panels(levels)
    biases = bias + ordered_product(means[None], weights)[0]
    padding = 0, len(panels) * PANEL - len(levels)
    return Projection(
        panels,
        np.pad(levels.sum(axis=1, dtype=np.int32), padding),
        np.stack([means, 1 / stretch]),
        np.pad([scales, biases], [(0, 0), padding]),
        np.array(len(levels)),
    )


@compiled
def _quantise_all_weights(
    board: Board, weights: Floats, stretch: Floats, out: NDArray[np.int8], scales: Floats
) -> None:
    spread(board, _quantise_weights, weights.size, (weights, stretch, out, scales))


@compiled
def _project(
    board: Board,
    x: Floats,
    panels: Panels,
    weight_sums: NDArray[np.int32],
    means_and_factors: Floats,
    scales_and_biases: Floats,
    outputs: NDArray[np.int64],
) -> Floats:
    """Quantise each row of `x`, and multiply it by the weights."""
    # Rows a power of two apart would compete for the same few lines of the CPU's cache, so each
    # takes an odd number of lines. A line is `LANES` words, of four bytes each.
    row_words = padded(x.shape[1], 8 * LANES) // 4 + LANES
    levels = aligned(len(x), row_words).view(np.uint8)
    scales, out = np.empty(len(x), np.float32), aligned(len(x), len(weight_sums))
    means, factors = means_and_factors[0], means_and_factors[1]
    spread(board, _quantise_input, x.size, (x, means, factors, levels, scales))
    arrays = levels.view(np.int32), scales, panels, weight_sums, scales_and_biases, out
    spread(board, multiply, len(x) * panels.size, arrays)
    return out if outputs.item() == out.shape[1] else out[:, : outputs.item()].copy()


@inner
def _rotate(row: Floats, spare: Floats) -> int:
    """Apply a fast Hadamard transform in place, and return what it multiplies dot products by."""
    if len(row) % 2:
        return 1
    half = len(row) // 2
    for _ in range(_HADAMARD_STAGES // 2):
        _sums_and_differences(row[:half], row[half:], spare)
        _sums_and_differences(spare[:half], spare[half:], row)
    return 1 << _HADAMARD_STAGES


@inner
def _sums_and_differences(left: Floats, right: Floats, out: Floats) -> None:
    for i in range(len(left)):
        a, b = left[i], right[i]
        out[2 * i], out[2 * i + 1] = a + b, a - b


@inner
def _quantise_weights(
    part: int, parts: int, weights: Floats, stretch: Floats, out: NDArray[np.int8], scales: Floats
) -> None:
    """Stretch, rotate and round each output's weights, and note the scale of each."""
    row, spare = np.empty_like(stretch), np.empty_like(stretch)
    pairs = spare[: len(spare) // 2]
    for output in share(part, parts, len(weights)):
        for i in range(len(row)):
            row[i] = weights[output, i] * stretch[i]
        gain = _rotate(row, spare)
        # Without VNNI, x86 sums each pair of products in 16 bits, so a pair must fit one byte.
        for i in range(len(pairs)):
            pairs[i] = row[2 * i] + row[2 * i + 1]
        scale = max(peak(row), peak(pairs)) / np.float32(_TOP_LEVEL)
        scales[output] = scale / gain
        for i in range(len(row)):
            out[output, i] = np.int32(np.rint(row[i] / scale))


@inner
def _quantise_input(
    part: int,
    parts: int,
    x: Floats,
    means: Floats,
    factors: Floats,
    out: NDArray[np.uint8],
    scales: Floats,
) -> None:
    """Centre, scale, rotate and round each token's row, and note the scale of each."""
    row, spare = np.empty_like(means), np.empty_like(means)
    for token in share(part, parts, len(x)):
        for i in range(len(row)):
            row[i] = (x[token, i] - means[i]) * factors[i]
        _rotate(row, spare)
        scales[token] = peak(row) / np.float32(_TOP_LEVEL)
        factor = np.float32(1) / scales[token]
        for i in range(len(row)):
            out[token, i] = np.int32(np.rint(row[i] * factor)) + _ZERO_POINT
