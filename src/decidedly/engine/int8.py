"""A projection in 8-bit integers, with one scale a token and one an output.

Three steps keep it near float32, and none changes the exact product:
- the input's usual value is taken out, and comes back through the bias;
- each channel is scaled, so that inputs and weights share its size evenly;
- both are rotated by a Hadamard matrix, which spreads what outliers are left over 64 channels.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from decidedly.engine.checkpoint import Floats
from decidedly.engine.kernels import compiled, peak
from decidedly.engine.threads import spread

ZERO_POINT = 128
_TOP_LEVEL = 127
_HADAMARD_STAGES = 6


class Scaling(NamedTuple):
    """What stands on either side of the integer product."""

    input_means: Floats
    input_factors: Floats
    output_scales: Floats
    bias: Floats


def quantised_weights(
    weights: Floats, bias: Floats, inputs: Floats
) -> tuple[NDArray[np.int8], Scaling]:
    """`inputs` are a sample of the rows that the weights will meet."""
    means, variances = inputs.mean(axis=0), inputs.var(axis=0)
    squares = np.einsum("ij,ij->j", weights, weights)
    # The floors are for channels that the sample never woke, and that no output reads.
    variances += 0.3 * np.median(variances) + 1e-12
    squares += 0.01 * squares.mean() + 1e-12
    stretch = (variances / squares) ** 0.25
    levels, scales = np.empty(weights.shape, np.int8), np.empty(len(weights), np.float32)
    spread(_quantise_weights, weights.size, weights, stretch, levels, scales)
    return levels, Scaling(means, 1 / stretch, scales, bias + weights @ means)


def quantised_input(x: Floats, scaling: Scaling) -> tuple[NDArray[np.uint8], Floats]:
    levels, scales = np.empty(x.shape, np.uint8), np.empty(len(x), np.float32)
    means, factors = scaling.input_means, scaling.input_factors
    spread(_quantise_input, 2 * x.size, x, means, factors, levels, scales)
    return levels, scales


def restored(products: NDArray[np.int32], scales: Floats, scaling: Scaling) -> Floats:
    """The projection's output, in the products' own memory."""
    spread(_restore, products.size // 2, products, scales, scaling.output_scales, scaling.bias)
    return products.view(np.float32)


@compiled
def _rotate(row: Floats, spare: Floats) -> int:
    """A fast Hadamard transform in place. Gives how much it multiplies a dot product by."""
    if len(row) % 2:
        return 1
    half = len(row) // 2
    for _ in range(_HADAMARD_STAGES // 2):
        _sums_and_differences(row[:half], row[half:], spare)
        _sums_and_differences(spare[:half], spare[half:], row)
    return 1 << _HADAMARD_STAGES


@compiled
def _sums_and_differences(left: Floats, right: Floats, out: Floats) -> None:
    for i in range(len(left)):
        a, b = left[i], right[i]
        out[2 * i], out[2 * i + 1] = a + b, a - b


@compiled
def _quantise_weights(
    part: int, parts: int, weights: Floats, stretch: Floats, out: NDArray[np.int8], scales: Floats
) -> None:
    row, spare = np.empty_like(stretch), np.empty_like(stretch)
    pairs = spare[: len(spare) // 2]
    for output in range(part, len(weights), parts):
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


@compiled
def _quantise_input(
    part: int,
    parts: int,
    x: Floats,
    means: Floats,
    factors: Floats,
    out: NDArray[np.uint8],
    scales: Floats,
) -> None:
    row, spare = np.empty_like(means), np.empty_like(means)
    for token in range(part, len(x), parts):
        for i in range(len(row)):
            row[i] = (x[token, i] - means[i]) * factors[i]
        _rotate(row, spare)
        scales[token] = peak(row) / np.float32(_TOP_LEVEL)
        factor = np.float32(1) / scales[token]
        for i in range(len(row)):
            out[token, i] = np.int32(np.rint(row[i] * factor)) + ZERO_POINT


@compiled
def _restore(
    part: int, parts: int, products: NDArray[np.int32], scales: Floats, widths: Floats, bias: Floats
) -> None:
    for token in range(part, len(products), parts):
        row, scale = products[token], scales[token]
        for i in range(len(row)):
            row[i] = np.float32(np.float32(row[i]) * scale * widths[i] + bias[i]).view(np.int32)
