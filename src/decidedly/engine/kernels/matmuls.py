"""The integer matmul, which takes nearly all of a pass's time.

Weights lie in panels of 16 outputs, in the order that they are read, so every CPU runs straight
from the same mapped file. A tile of tokens and outputs keeps its sums in registers throughout.
"""

from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numpy.typing import NDArray

from decidedly.engine.kernels.compiling import (
    address_of,
    emit_prefetch,
    inner,
    instruction,
    repeated,
)
from decidedly.engine.kernels.dots import DOT
from decidedly.engine.kernels.threads import share
from decidedly.readouts.probes import Floats

# Indexed by panel, by run of four inputs, and by output. Each 32-bit word holds four weights.
Panels = NDArray[np.int32]

PANEL = 16
_OUTPUTS_MULTIPLE = 32  # Every CPU's tile divides this.
_TILE_TOKENS, _TILE_OUTPUTS = DOT.tile
_RUNS_AHEAD = 32  # how far ahead of the multiplying the weights are prefetched
_SUMS = ir.VectorType(ir.IntType(32), DOT.lanes)
_FLOATS = ir.VectorType(ir.FloatType(), DOT.lanes)


def in_panels(levels: NDArray[np.int8]) -> Panels:
    """Lay out weights that have a row for each output. Zeros fill up the last run and tile."""
    outputs, inputs = levels.shape
    words = np.pad(levels, [(0, -outputs % _OUTPUTS_MULTIPLE), (0, -inputs % 4)]).view(np.int32)
    return np.ascontiguousarray(words.reshape(-1, PANEL, words.shape[1]).swapaxes(1, 2))


@inner
def multiply(
    part: int,
    parts: int,
    inputs: NDArray[np.int32],
    input_scales: Floats,
    panels: Panels,
    weight_sums: NDArray[np.int32],
    scales_and_biases: Floats,
    out: Floats,
) -> None:
    """Set `out` to `(inputs - zero point) @ weights.T * input scale * output scale + bias`."""
    arrays = inputs, input_scales, panels, weight_sums, scales_and_biases, out
    tiles = -(-len(out) // _TILE_TOKENS)
    for column in share(part, parts, out.shape[1] // _TILE_OUTPUTS):
        for tile in range(tiles):
            token = tile * _TILE_TOKENS
            prefetching = _prefetch_plan(tile, tiles, panels.shape[1])
            tokens = min(_TILE_TOKENS, len(out) - token)
            _multiply_tile(arrays, token, tokens, column * _TILE_OUTPUTS, prefetching)


@inner
def _prefetch_plan(tile: int, tiles: int, runs: int) -> tuple[int, int]:
    """Return the first word of its panel that a tile prefetches, and how far it moves each run.

    A column's first tile fetches just ahead of itself. The rest find those weights in the CPU's
    cache, so they share out the next column's, and memory works while they multiply.
    """
    if tile == 0:
        return _RUNS_AHEAD * PANEL, PANEL
    first = runs * _TILE_OUTPUTS + runs * PANEL * (tile - 1) // (tiles - 1)
    return first, -(-PANEL // (tiles - 1))


@instruction
def _multiply_tile(_: Any, arrays: Any, token: Any, tokens: Any, output: Any, plan: Any) -> Any:
    """Compute `tokens` rows of one tile of the result, from `token` and `output` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        packed, token, tokens, output, words = values
        tile = _TileEmitter(context, builder, arrays, packed)
        offsets = range(0, _TILE_OUTPUTS, DOT.lanes)
        outputs = [builder.add(output, output.type(offset)) for offset in offsets]
        for height in range(1, _TILE_TOKENS + 1):  # unrolled code for each, so none is padded
            with builder.if_then(builder.icmp_signed("==", tokens, tokens.type(height))):
                rows = [builder.add(token, token.type(row)) for row in range(height)]
                tile.emit(rows, outputs, *cgutils.unpack_tuple(builder, words))

    return types.void(arrays, types.intp, types.intp, types.intp, plan), emit


class _TileEmitter:
    """Writes the machine code for some tokens and some vectors of outputs."""

    def __init__(self, context: Any, builder: Any, array_types: Any, packed: Any) -> None:
        self._context, self._builder = context, builder
        # Each array is held as the pair of its type and its value.
        (
            self._inputs,
            self._input_scales,
            self._panels,
            self._weight_sums,
            self._scales_and_biases,
            self._out,
        ) = zip(array_types, cgutils.unpack_tuple(builder, packed), strict=True)

    def emit(self, tokens: list[Any], outputs: list[Any], first_fetched: Any, step: Any) -> None:
        """Emit the loop over the inputs, with a running sum for each token and output vector."""
        builder = self._builder
        sums = {}
        for token, output in product(tokens, outputs):
            weight_sums = self._load(_SUMS, self._weight_sums, output)
            start = builder.mul(weight_sums, _SUMS(-DOT.zero_point))
            sums[token, output] = cgutils.alloca_once_value(builder, start)
            # Rows of results lie too far apart for the CPU to see these writes coming.
            emit_prefetch(builder, self._address(self._out, token, output))
        panels_type, panels = self._panels
        shape = self._context.make_array(panels_type)(self._context, builder, panels).shape
        with cgutils.for_range(builder, builder.extract_value(shape, 1)) as loop:
            ahead = builder.add(first_fetched, builder.mul(loop.index, step))
            for output in outputs[:: PANEL // DOT.lanes]:
                panel = self._address(*self._run(output, ahead.type(0)))
                emit_prefetch(builder, builder.gep(panel, [ahead]))
            weights = {
                output: self._load(_SUMS, *self._run(output, loop.index)) for output in outputs
            }
            for token in tokens:
                four_inputs = self._repeated(self._inputs, token, loop.index)
                for output in outputs:
                    total = sums[token, output]
                    updated = DOT.emit(builder, builder.load(total), four_inputs, weights[output])
                    builder.store(updated, total)
        for (token, output), total in sums.items():
            self._finish(token, output, builder.load(total))

    def _run(self, output: Any, run: Any) -> tuple[Any, ...]:
        """Return the array and the indices of an output's weights for a run of inputs."""
        width = output.type(PANEL)
        panel, within = self._builder.udiv(output, width), self._builder.urem(output, width)
        return self._panels, panel, run, within

    def _finish(self, token: Any, output: Any, total: Any) -> None:
        """Emit the scaling of a finished sum, and its storing."""
        builder = self._builder
        scale = self._load(_FLOATS, self._scales_and_biases, output.type(0), output)
        bias = self._load(_FLOATS, self._scales_and_biases, output.type(1), output)
        input_scale = self._repeated(self._input_scales, token)
        scaled = builder.fmul(builder.fmul(builder.sitofp(total, _FLOATS), input_scale), scale)
        address = builder.bitcast(self._address(self._out, token, output), _FLOATS.as_pointer())
        builder.store(builder.fadd(scaled, bias), address, align=4)

    def _address(self, array: Any, *indices: Any) -> Any:
        return address_of(self._context, self._builder, *array, *indices)

    def _load(self, vector: Any, *place: Any) -> Any:
        address = self._builder.bitcast(self._address(*place), vector.as_pointer())
        return self._builder.load(address, align=4)

    def _repeated(self, *place: Any) -> Any:
        return repeated(self._builder, self._builder.load(self._address(*place)), DOT.lanes)
