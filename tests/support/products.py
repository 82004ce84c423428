"""Checks the integer matmul against numpy's. It needs no pytest, so it runs under qemu too."""

import numba
import numpy as np

from decidedly.engine.kernels.dots import DOT
from decidedly.engine.kernels.matmuls import PANEL, in_panels, multiply


@numba.njit
def in_three_parts(arrays):
    for part in range(3):
        multiply(part, 3, *arrays)


def check_products():
    chance = np.random.default_rng(0)
    for tokens in range(1, 19):  # every height of tile, alone and after whole ones
        width, outputs = chance.integers(1, 200, 2)
        inputs = chance.choice([-127, 127, *range(-127, 128, 9)], (tokens, width + -width % 4))
        weights = chance.integers(-63, 65, (outputs, width), np.int8)
        panels = in_panels(weights)
        weights = np.pad(weights, [(0, len(panels) * PANEL - outputs), (0, -width % 4)])
        input_scales = chance.random(tokens, np.float32)
        scales, biases = ends = chance.random((2, len(weights)), np.float32)
        out = np.full((tokens, len(weights)), np.nan, np.float32)
        words = (inputs + DOT.zero_point).astype(np.uint8).view(np.int32)
        in_three_parts((words, input_scales, panels, weights.sum(1, np.int32), ends, out))
        exact = (inputs @ weights.T).astype(np.float32)
        assert np.array_equal(out, exact * input_scales[:, None] * scales + biases)
