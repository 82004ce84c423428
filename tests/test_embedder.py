"""The sentence encoder in int8."""

import numpy as np
from lessons import TICKETS

from decidedly.engine import embedder
from decidedly.engine.embedder import Embedder

TEXTS = [row["text"] for row in TICKETS[:40]]


def test_vectors_are_near_float32_and_owe_nothing_to_their_neighbours(monkeypatch):
    together, apart = Embedder().vectors(TEXTS), Embedder()
    assert np.array_equal(together, [apart.vectors([text])[0] for text in TEXTS])
    monkeypatch.setattr(embedder, "built_encoder", lambda original: original)
    cosines = (together * Embedder().vectors(TEXTS)).sum(axis=1)
    assert 0.99 < cosines.min() < 0.99999


def test_a_damaged_build_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("DECIDEDLY_CACHE", str(tmp_path))
    first = Embedder().vectors(TEXTS[:1])
    [build] = tmp_path.glob("encoders/*")
    build.write_bytes(build.read_bytes()[:1000])
    assert np.array_equal(Embedder().vectors(TEXTS[:1]), first)
