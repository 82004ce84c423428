"""Attention over a tree of tokens, read straight from the cache of keys and values.

A token's sums run over its ancestors one by one, from the root down. Tokens that share a block see
each other's ancestors too, but with a weight of exactly 0, which changes no sum. So the result is
the same to the last bit whatever else is in the pass, and whatever was cached before it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from decidedly.engine.checkpoint import Floats
from decidedly.engine.kernels import LANES, compiled, exp, greater, load, multiply_add, peak, store
from decidedly.engine.threads import spread

Indices = NDArray[np.int64]

# A page holds each head's slots side by side, so that a head is read in long runs.
PAGE = 32
_BLOCK_QUERIES = 32
_TILE_KEYS = 64
_ROWS = 4
_UNSEEN = -1e30


class Layout(NamedTuple):
    """The tokens of a pass, parents first: the cached ancestors, and then the new ones."""

    slots: Indices
    parents: Indices  # each one's place in this list, or -1


class LayerCache(NamedTuple):
    """Keys and then values, as integers with a scale each."""

    levels: NDArray[np.signedinteger[Any]]  # page, head, slot, channel
    scales: Floats  # page, head, slot


def attend(heads: Floats, turns: Floats, layout: Layout, cache: LayerCache) -> Floats:
    """Cache the new tokens' keys and values, and give what each of their queries gathers.

    `heads` holds each new token's queries, keys and values; `turns` its rotary cosines and sines.
    """
    count, all_heads, size = heads.shape
    out = np.empty((count, all_heads - cache.levels.shape[1], size), np.float32)
    top_level = 2.0 ** (8 * cache.levels.itemsize - 1) * 0.99
    spread(_place, heads.size, heads, turns, layout.slots[-count:], *cache, top_level)
    work = (out.size + LANES * cache.levels.shape[1] * size // 2) * len(layout.slots) // 8
    spread(_attend, work, heads, *layout, *cache, out)
    return out.reshape(count, -1)


@compiled
def _place(
    part: int,
    parts: int,
    heads: Floats,
    turns: Floats,
    slots: Indices,
    levels: NDArray[Any],
    scales: Floats,
    top_level: float,
) -> None:
    count, all_heads, size = heads.shape
    queries, half = all_heads - levels.shape[1], size // 2
    for token in range(part, count, parts):
        cosines, sines = turns[token, 0], turns[token, 1]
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


@compiled
def _attend(
    part: int,
    parts: int,
    heads: Floats,
    slots: Indices,
    parents: Indices,
    levels: NDArray[Any],
    scales: Floats,
    out: Floats,
) -> None:
    count, query_heads, size = out.shape
    key_heads = levels.shape[1] // 2
    group = query_heads // key_heads
    step, sharpness = max(1, _BLOCK_QUERIES // group), np.float32(1 / np.sqrt(size))
    tile = np.zeros((_TILE_KEYS, _padded(size, LANES)), np.float32)
    for block in range((count + step - 1) // step):
        first = block * step
        used = min(step, count - first) * group
        seen, mask = _sight(parents, len(slots) - count + first, used // group, group)
        seen, weights = slots[seen], np.empty_like(mask)
        queries = np.zeros((size, mask.shape[1]), np.float32)
        for head in range((part + block * key_heads) % parts, key_heads, parts):
            for row in range(used):
                query = heads[first + row // group, head * group + row % group]
                for i in range(size):
                    queries[i, row] = query[i] * sharpness
            for start in range(0, len(seen), _TILE_KEYS):
                end = start + _TILE_KEYS
                _unpack(levels, scales, head, seen[start:end], tile)
                _add_product(mask[start:end], tile, queries, weights[start:end])
            totals = _exponentiate(weights)
            mixed = np.zeros((_padded(used, _ROWS), tile.shape[1]), np.float32)
            for start in range(0, len(seen), _TILE_KEYS):
                end = min(start + _TILE_KEYS, len(seen))
                _unpack(levels, scales, key_heads + head, seen[start:end], tile)
                _add_product(mixed, weights[start:end].T, tile[: end - start], mixed)
            for row in range(used):
                gathered = out[first + row // group, head * group + row % group]
                for i in range(size):
                    gathered[i] = mixed[row, i] / totals[0, row]


@compiled
def _padded(count: int, multiple: int) -> int:
    return (count + multiple - 1) // multiple * multiple


@compiled
def _sight(parents: Indices, first: int, tokens: int, group: int) -> tuple[Indices, Floats]:
    """What any of a block's tokens sees, and a mask with a row for each and a column a query."""
    places = np.full(first + tokens, -1)
    for token in range(first, first + tokens):
        while token >= 0 and places[token] < 0:
            places[token], token = 0, parents[token]
    seen, count = np.full(len(places) + _ROWS, first), 0
    for token in range(len(places)):
        if places[token] == 0:
            places[token], seen[count], count = count, token, count + 1
    count = _padded(count, _ROWS)
    mask = np.full((count, _padded(tokens * group, LANES)), _UNSEEN, np.float32)
    for column in range(tokens * group):
        token = first + column // group
        while token >= 0:
            mask[places[token], column], token = 0, parents[token]
    return seen[:count], mask


@compiled
def _unpack(levels: NDArray[Any], scales: Floats, head: int, slots: Indices, tile: Floats) -> None:
    for row in range(len(slots)):
        page, slot = divmod(slots[row], PAGE)
        scale = scales[page, head, slot]
        for i in range(levels.shape[3]):
            tile[row, i] = np.float32(levels[page, head, slot, i]) * scale


@compiled
def _add_product(start: Floats, left: Floats, right: Floats, out: Floats) -> None:
    """`out = start + left @ right`, one term after another, four rows at a time."""
    for row in range(0, len(out), _ROWS):
        for column in range(0, out.shape[1], LANES):
            a, b = load(start, row, column), load(start, row + 1, column)
            c, d = load(start, row + 2, column), load(start, row + 3, column)
            at = np.uint64(row)  # unsigned, so that numba leaves out its test for negative indices
            for term in range(len(right)):
                lanes = load(right, term, column)
                a = multiply_add(left[at, term], lanes, a)
                b = multiply_add(left[at + np.uint64(1), term], lanes, b)
                c = multiply_add(left[at + np.uint64(2), term], lanes, c)
                d = multiply_add(left[at + np.uint64(3), term], lanes, d)
            store(out, row, column, a)
            store(out, row + 1, column, b)
            store(out, row + 2, column, c)
            store(out, row + 3, column, d)


@compiled
def _exponentiate(scores: Floats) -> Floats:
    """A softmax down each column, in place, except for the division. Gives the divisors."""
    totals = np.zeros((1, scores.shape[1]), np.float32)
    for column in range(0, scores.shape[1], LANES):
        top = load(scores, 0, column)
        for row in range(len(scores)):
            top = greater(top, load(scores, row, column))
        for row in range(len(scores)):
            store(scores, row, column, multiply_add(-1.0, top, load(scores, row, column)))
    flat = scores.reshape(-1)
    for i in range(len(flat)):
        flat[i] = exp(flat[i])
    for column in range(0, scores.shape[1], LANES):
        total = load(totals, 0, column)
        for row in range(len(scores)):
            total = multiply_add(1.0, load(scores, row, column), total)
        store(totals, 0, column, total)
    return totals
