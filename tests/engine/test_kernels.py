"""The compiled steps of a pass against plain numpy, and the threads that share them."""

import time
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
from products import check_products

from decidedly.engine.kernels.attention import PAGE, attend
from decidedly.engine.kernels.compiling import on_compiling
from decidedly.engine.kernels.int8 import quantised
from decidedly.engine.kernels.threads import Team, share, spread


def test_integer_products_are_exact():
    check_products()


def test_no_pair_of_weights_can_saturate_a_cpu_without_vnni():
    weights, inputs = np.random.default_rng(0).standard_normal((2, 200, 192), np.float32)
    levels = quantised(weights, np.zeros(200, np.float32), inputs).panels.view(np.int8)
    pairs = levels.astype(int).reshape(-1, 2)
    worst = 255 * np.maximum(pairs.clip(min=0).sum(axis=1), -pairs.clip(max=0).sum(axis=1))
    assert 32_000 < worst.max() < 2**15


@pytest.mark.parametrize(("width", "outputs"), [(128, 64), (70, 33), (7, 1)])
def test_a_projection_of_any_shape_is_near_float32(width, outputs):
    chance = np.random.default_rng(0)
    weights, x = (chance.standard_normal((n, width), np.float32) for n in (outputs, 21))
    bias = chance.standard_normal(outputs, np.float32)
    error = quantised(weights, bias, x)(x) - (x @ weights.T + bias)
    assert error.std() < 0.02 * width**0.5


@pytest.mark.parametrize(("group", "size"), [(1, 64), (3, 8), (7, 80), (70, 16)])
def test_each_token_attends_to_its_ancestors_alone(group, size):
    chance, count = np.random.default_rng(0), 150
    parents = np.array([chance.integers(max(-1, n - 4), n) for n in range(count)])
    heads = chance.standard_normal((count, 2 * group + 4, size), np.float32)
    no_turn = np.tile(np.float32([[1], [0]]), (count, 1, size // 2))
    levels = np.zeros((5, 4, PAGE, size + -size % 16), np.int16)
    cache = levels, np.zeros(levels.shape[:3], np.float32)
    slots = chance.permutation(5 * PAGE)[:count]
    gathered = attend(Team(3, 1).wake(), heads, no_turn, slots, parents, *cache)
    for token in range(count):
        seen = [token]
        while parents[seen[-1]] >= 0:
            seen.append(parents[seen[-1]])
        queries = heads[token, :-4].reshape(2, group, size)
        weights = np.exp(np.einsum("hgc,shc->hgs", queries, heads[seen, -4:-2]) / size**0.5)
        weights /= weights.sum(axis=2, keepdims=True)
        expected = np.einsum("hgs,shc->hgc", weights, heads[seen, -2:])
        assert np.abs(gathered[token] - expected.ravel()).max() < 2e-3


@numba.njit
def _count(part, parts, counts, room):
    scratch = np.ones(room if part == parts - 1 else 1, np.int8)
    for item in share(part, parts, len(counts)):
        counts[item] += scratch[-1]


@numba.njit(nogil=True)
def count(board, counts, times, room):
    for _ in range(times):
        spread(board, _count, len(counts), (counts, room))


def test_every_part_runs_once_though_several_threads_post_at_once():
    team = Team(4, part_size=1)

    def counted(items):
        counts = np.zeros(items, np.int64)
        for _ in range(20):
            count(team.wake(), counts, 200, 1)
        return set(counts)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(counted, [1, 5, 16, 100, 1000])) == [{4000}] * 5


_microsleep = numba.types.ExternalFunction("usleep", numba.int32(numba.uint32))


@numba.njit
def _meet(part, parts, begun, met):
    begun[part] = 1
    for _ in range(2000):
        if not begun[1 - part]:
            _microsleep(1000)
    met[part] = begun[1 - part]


@numba.njit(nogil=True)
def meet(board, begun, met):
    spread(board, _meet, 2, (begun, met))


def test_parts_run_side_by_side_even_after_the_helpers_have_slept():
    team = Team(2, part_size=1)

    def they_meet():
        begun, met = np.zeros((2, 2), np.int64)
        meet(team.wake(), begun, met)
        return met.all()

    for _ in range(3):
        # A helper rightly sleeps again if the post is late, as it is while `meet` compiles.
        assert any(they_meet() for _ in range(5))
        time.sleep(0.05)


def test_a_part_that_finds_no_memory_fails_its_post_and_not_the_next():
    team, counts = Team(2, part_size=1), np.zeros(8, np.int64)
    with pytest.raises(MemoryError):
        count(team.wake(), counts, 1, 2**60)
    counts[:] = 0
    count(team.wake(), counts, 1, 1)
    assert set(counts) == {1}


def test_compiling_is_reported_and_can_be_given_up():
    def give_up():
        raise KeyboardInterrupt

    double, reports = numba.njit(lambda number: 2 * number), []
    with pytest.raises(KeyboardInterrupt), on_compiling(give_up):
        double(1)
    with on_compiling(lambda: reports.append("compiling")):
        assert [double(2), double(3)] == [4, 6]
    assert reports == ["compiling"]
