"""The float32 sums of a build, in an order that is the same on every CPU.

BLAS picks its order by CPU. That changes only the last bits, but those decide how thousands of
weights are rounded to int8, and so would move a built model's probabilities by about 0.01.
"""

import numpy as np

from decidedly.engine.kernels.compiling import compiled, inner
from decidedly.engine.kernels.lanes import LANES, ROWS, add_product
from decidedly.engine.kernels.threads import Board, share, spread, team
from decidedly.readouts.probes import Floats


def ordered_product(x: Floats, weights: Floats) -> Floats:
    """Return `x @ weights.T`, with the terms of each sum added from first to last."""
    tokens, outputs = len(x), len(weights)
    if outputs % ROWS:
        weights = np.pad(weights, [(0, -outputs % ROWS), (0, 0)])
    # Tokens go side by side in the lanes, so that the far larger weights need no transposing.
    columns = np.ascontiguousarray(np.pad(x, [(0, -tokens % LANES), (0, 0)]).T)
    out = np.zeros((len(weights), columns.shape[1]), np.float32)
    _multiply(team(), weights, columns, out)
    return np.ascontiguousarray(out[:outputs, :tokens].T)


@compiled
def column_squares(matrix: Floats) -> Floats:
    """Return the sum of squares down each column."""
    totals = np.zeros(matrix.shape[1], np.float32)
    for row in range(len(matrix)):
        for i in range(len(totals)):
            totals[i] += matrix[row, i] * matrix[row, i]
    return totals


@compiled
def _multiply(board: Board, weights: Floats, columns: Floats, out: Floats) -> None:
    spread(board, _multiply_part, weights.size, (weights, columns, out))


@inner
def _multiply_part(part: int, parts: int, weights: Floats, columns: Floats, out: Floats) -> None:
    for block in share(part, parts, len(weights) // ROWS):
        first = block * ROWS
        add_product(weights[first : first + ROWS], columns, out[first : first + ROWS])
