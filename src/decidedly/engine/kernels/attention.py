"""Attention over a tree of tokens, read straight from the cache of keys and values.

A token's sums run over its ancestors one by one, from the root down. Tokens that share a block see
each other's ancestors too, but with a weight of exactly 0, which changes no sum. So the result is
the same to the last bit whatever else is in the pass, and whatever was cached before it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from decidedly.engine.kernels.arithmetic import exp, padded, peak
from decidedly.engine.kernels.compiling import compiled, inner
from decidedly.engine.kernels.lanes import (
    LANES,
    ROWS,
    add_product,
    greater,
    load,
    multiply_add,
    prefetch,
    store,
    times,
    zeros,
)
from decidedly.engine.kernels.threads import Board, share, spread
from decidedly.readouts.probes import Floats

Indices = NDArray[np.int64]
# The cached keys and then values as integers, by page, head, slot and channel. Each vector of
# channels has a scale of its own.
CacheLevels = NDArray[np.signedinteger[Any]]

# A page holds each head's slots side by side, so that a head is read in long runs.
PAGE = 32
_BLOCK_QUERIES = 64  # at most, as a block's tokens are the bits of one word
_TILE_KEYS = 64  # how many keys or values are widened to floats at a time
_KEYS_AHEAD = 32  # how far ahead they are prefetched
_MASKED = -1e30


class PassLayout(NamedTuple):
    """The tokens of a pass, parents first: the cached ancestors, and then the new ones."""

    slots: Indices
    parents: Indices  # each one's place in this list, or -1


@compiled
def attend(
    board: Board,
    heads: Floats,
    rotations: Floats,
    slots: Indices,
    parents: Indices,
    levels: CacheLevels,
    scales: Floats,
) -> Floats:
    """Cache the new tokens' keys and values, and return what each of their queries gathers.

    `heads` holds each new token's queries, keys and values; and `rotations` its rotary cosines
    and sines.
    """
    count, all_heads, size = heads.shape
    out = np.empty((count, all_heads - levels.shape[1], size), np.float32)
    top_level = 2.0 ** (8 * levels.itemsize - 1) * 0.99  # so that rounding cannot overflow
    spread(
        board,
        _rotate_and_cache,
        heads.size,
        (heads, rotations, slots[-count:], levels, scales, top_level),
    )
    spread(board, _attend, out.size * len(slots) // 4, (heads, slots, parents, levels, scales, out))
    return out.reshape(count, -1)


@inner
def _rotate_and_cache(
    part: int,
    parts: int,
    heads: Floats,
    rotations: Floats,
    slots: Indices,
    levels: CacheLevels,
    scales: Floats,
    top_level: float,
) -> None:
    """Rotate queries and keys by their positions, in place, and cache keys and values."""
    count, all_heads, size = heads.shape
    queries, half = all_heads - levels.shape[1], size // 2
    for token in share(part, parts, count):
        cosines, sines = rotations[token, 0], rotations[token, 1]
        for head in range(all_heads - levels.shape[1] // 2):
            left, right = heads[token, head, :half], heads[token, head, half:]
            for i in range(half):
                a, b = left[i], right[i]
                left[i], right[i] = a * cosines[i] - b * sines[i], b * cosines[i] + a * sines[i]
        page, slot = divmod(slots[token], PAGE)
        for head in range(levels.shape[1]):
            vector, kept = heads[token, queries + head], levels[page, head, slot]
            scale = np.float32(peak(vector) / top_level)
            scales[page, head, slot] = scale
            for i in range(size):
                kept[i] = np.int32(np.rint(vector[i] * (np.float32(1) / scale)))


@inner
def _attend(
    part: int,
    parts: int,
    heads: Floats,
    slots: Indices,
    parents: Indices,
    levels: CacheLevels,
    scales: Floats,
    out: Floats,
) -> None:
    """Attend for one key head and one block of new tokens at a time.

    The queries of a block lie side by side in the lanes, so each key is read once for them all.
    """
    count, query_heads, size = out.shape
    key_heads = levels.shape[1] // 2
    group = query_heads // key_heads
    block_tokens = max(1, _BLOCK_QUERIES // group)
    blocks = padded(count, block_tokens) // block_tokens
    score_scale = np.float32(1 / np.sqrt(size))
    tile = zeros(_TILE_KEYS, levels.shape[3])
    for item in share(part, parts, key_heads * blocks):
        head, first = item // blocks, item % blocks * block_tokens
        used = min(block_tokens, count - first) * group
        seen, seen_by = _visible_slots(slots, parents, len(slots) - count + first, used // group)
        queries = zeros(size, padded(used, LANES))
        for row in range(used):
            for i in range(size):
                query = heads[first + row // group, head * group + row % group, i]
                queries[i, row] = query * score_scale
        weights = zeros(len(seen), queries.shape[1])
        for start in range(0, len(seen), _TILE_KEYS):
            _unpack(levels, scales, head, seen[start:], tile)
            add_product(tile, queries, weights[start : start + _TILE_KEYS])
        _mask(weights, seen_by, used // group, group)
        totals = _exponentiate(weights)
        mixed = zeros(padded(used, ROWS), tile.shape[1])
        for start in range(0, len(seen), _TILE_KEYS):
            _unpack(levels, scales, key_heads + head, seen[start:], tile)
            add_product(weights[start:].T, tile[: len(seen) - start], mixed)
        for row in range(used):
            for i in range(size):
                gathered = mixed[row, i] / totals[0, row]
                out[first + row // group, head * group + row % group, i] = gathered


@inner
def _visible_slots(
    slots: Indices, parents: Indices, first: int, tokens: int
) -> tuple[Indices, Indices]:
    """Return the slots that any of a block's tokens sees, and for each a bit mask of who does."""
    seen_by = np.zeros(first + tokens + ROWS, np.int64)
    for place in range(first + tokens - 1, -1, -1):
        if place >= first:
            seen_by[place] |= 1 << (place - first)
        if parents[place] >= 0:
            seen_by[parents[place]] |= seen_by[place]
    seen, count = np.empty_like(seen_by), 0
    for place in range(first + tokens):
        if seen_by[place]:
            seen[count], seen_by[count] = slots[place], seen_by[place]
            count += 1
    for filler in range(count, padded(count, ROWS)):
        seen[filler], seen_by[filler] = slots[first], 0
    return seen[: padded(count, ROWS)], seen_by


@inner
def _unpack(levels: CacheLevels, scales: Floats, head: int, slots: Indices, tile: Floats) -> None:
    """Fill the tile with one head's cached vectors for the first slots, as floats."""
    for row in range(min(len(tile), len(slots))):
        page, slot = slots[row] // PAGE, slots[row] % PAGE
        scale = scales[page, head, slot]
        later = slots[min(row + _KEYS_AHEAD, len(slots) - 1)]
        prefetch(scales, (later // PAGE, head, later % PAGE))
        for i in range(0, tile.shape[1], LANES):
            prefetch(levels, (later // PAGE, head, later % PAGE, i))
            store(tile, (row, i), times(scale, load(levels, (page, head, slot, i))))


@inner
def _mask(scores: Floats, seen_by: Indices, tokens: int, group: int) -> None:
    """Hide each key from those of the block's tokens that do not descend from it."""
    everyone = ~(-2 << (tokens - 1))  # a bit for each; a shift by 64 would be undefined
    for row in range(len(scores)):
        if seen_by[row] != everyone:
            for token in range(tokens):
                if not seen_by[row] >> token & 1:
                    for column in range(token * group, (token + 1) * group):
                        scores[row, column] = _MASKED


@inner
def _exponentiate(scores: Floats) -> Floats:
    """Take a softmax down each column, in place, but for its division. Return the divisors."""
    totals = zeros(1, scores.shape[1])
    for column in range(0, scores.shape[1], LANES):
        top = load(scores, (0, column))
        for row in range(len(scores)):
            top = greater(top, load(scores, (row, column)))
        for row in range(len(scores)):
            store(scores, (row, column), multiply_add(-1.0, top, load(scores, (row, column))))
    flat = scores.reshape(-1)
    for i in range(len(flat)):
        flat[i] = exp(flat[i])
    for column in range(0, scores.shape[1], LANES):
        total = load(totals, (0, column))
        for row in range(len(scores)):
            total = multiply_add(1.0, load(scores, (row, column)), total)
        store(totals, (0, column), total)
    return totals
