"""A later command reuses what an earlier one computed of a fixed prompt."""

import numpy as np
import pytest
from checkpoints import tiny_checkpoint
from probing import rows_after

from decidedly.engine.engine import Engine

TRUNK = [1, *range(100, 140)]


@pytest.fixture
def command(tmp_path, empty_cache):
    """Ask on a fresh engine, and return the tokens computed and the probabilities."""
    source = str(tiny_checkpoint(tmp_path / "tiny"))

    def run(*questions):
        engine, rows = Engine(source), []
        tree = engine.scorer.tree
        for question in questions:
            asked = tree.keep(tree.extend(tree.keep(tree.extend(tree.root, TRUNK)), question))
            rows.append(rows_after(engine, [asked, tree.extend(asked, [7, 8, 9])]))
        return tree.computed_tokens, np.array(rows)

    return run


def kept(tmp_path):
    return list(tmp_path.glob("cache/graphs/*/*/prefixes/*"))


def test_only_the_text_is_read_again_and_the_bits_are_the_same(command, tmp_path):
    first_cost, first = command([20, 21, 22], [20, 21, 23, 24])
    second_cost, second = command([20, 21, 22], [20, 21, 23, 24])
    assert (first_cost, second_cost) == (40 + 5 + 6, 6)
    assert np.array_equal(first, second)
    assert command([30, 31])[0] == 2 + 3
    assert {path.stat().st_mode & 0o777 for path in kept(tmp_path)} == {0o600}


@pytest.mark.parametrize("damage", ["empty", "cut", "flipped"])
def test_a_damaged_file_is_computed_afresh(command, tmp_path, damage):
    cost, rows = command([20])
    for path in kept(tmp_path):
        data = bytearray(path.read_bytes())
        data[300] ^= 0xFF
        path.write_bytes({"empty": b"", "cut": path.read_bytes()[:-99], "flipped": data}[damage])
    again_cost, again = command([20])
    assert again_cost == cost
    assert np.array_equal(again, rows)
    assert command([20])[0] == 3


def test_the_files_stay_within_their_bound(command, tmp_path, monkeypatch):
    monkeypatch.setenv("DECIDEDLY_PREFIX_CACHE_MB", "0")
    command([20])
    assert not kept(tmp_path)
    monkeypatch.setenv("DECIDEDLY_PREFIX_CACHE_MB", "1")
    for token in range(5):
        command([token] * 900)
    assert 500_000 < sum(path.stat().st_size for path in kept(tmp_path)) <= 1_000_000
    assert command([4] * 900)[0] == 3


@pytest.mark.parametrize("name", ["DECIDEDLY_PREFIX_CACHE_MB", "DECIDEDLY_THREADS"])
@pytest.mark.parametrize("value", ["lots", "-1", "1.5", "9" * 5000], ids=lambda value: value[:5])
def test_a_bad_setting_is_named_before_any_work(cli, monkeypatch, tmp_path, name, value):
    monkeypatch.setenv(name, value)
    outcome = cli("ask", "Hello.", "--yes-no", "Is it polite?", "--model", f"local:{tmp_path}")
    assert outcome.refuses(name, value[:5])
