"""How many threads the engine and the encoders use."""

import pytest

from decidedly import environment


@pytest.mark.parametrize(
    ("ours", "openmp", "expected"),
    [
        ("", "", 8),
        ("", "2", 2),
        ("", " 3,1", 3),
        ("", "64", 8),
        ("", "0", 8),
        ("", "all", 8),
        ("12", "2", 12),
    ],
)
def test_our_own_variable_decides_and_openmps_sets_a_limit(monkeypatch, ours, openmp, expected):
    monkeypatch.setattr(environment, "_usable_cores", lambda: 8)
    monkeypatch.setenv("DECIDEDLY_THREADS", ours)
    monkeypatch.setenv("OMP_NUM_THREADS", openmp)
    assert environment.thread_count() == expected
