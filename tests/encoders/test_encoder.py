"""A sentence encoder's vectors, and the 8-bit build that gives them."""

from pathlib import Path

import numpy as np
import pytest
from lessons import TICKETS
from random_encoders import random_encoder

from decidedly.encoders.encoder import Encoder
from decidedly.encoders.graphs import encoder_graph

BUILD = "decidedly.encoders.encoder.built_encoder"
TEXTS = [row["text"] for row in TICKETS[:40]]


def test_vectors_are_near_float32_and_owe_nothing_to_their_neighbours(monkeypatch):
    together, apart = Encoder().vectors(TEXTS), Encoder()
    assert np.array_equal(together, [apart.vectors([text])[0] for text in TEXTS])
    monkeypatch.setattr(BUILD, lambda export: export)
    cosines = (together * Encoder().vectors(TEXTS)).sum(axis=1)
    assert 0.99 < cosines.min() < 0.99999


def test_a_damaged_build_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("DECIDEDLY_CACHE", str(tmp_path))
    folder = random_encoder("bert")
    first = Encoder(folder).vectors(["a b"])
    for suffix in ("onnx", "weights"):
        [build] = tmp_path.glob(f"encoders/*.{suffix}")
        whole = build.read_bytes()
        for damaged in (whole[:1000], bytes(len(whole))):
            build.write_bytes(damaged)
            assert np.array_equal(Encoder(folder).vectors(["a b"]), first)


@pytest.mark.parametrize(
    ("family", "by_transformers"),
    [
        ("bert", [0.087, -0.146, -0.008, -0.125, -0.087, 0.103]),
        ("mpnet", [0.078, -0.03, 0.004, -0.137, -0.111, 0.118]),
    ],
)
def test_a_checkpoint_with_no_export_gives_the_vector_that_transformers_does(
    family, by_transformers, tmp_path, monkeypatch
):
    monkeypatch.setenv("DECIDEDLY_CACHE", str(tmp_path))
    text, folder = "a b c a " + "c " * 30 + "b", random_encoder(family)
    assert Encoder(folder).vectors([text, "a " * 999])[0, :6] == pytest.approx(
        by_transformers, abs=0.01
    )
    monkeypatch.setattr(BUILD, lambda checkpoint: encoder_graph(checkpoint).SerializeToString())
    assert Encoder(folder).vectors([text])[0, :6] == pytest.approx(by_transformers, abs=0.0006)


def test_a_checkpoint_of_another_family_is_refused(cli):
    config = Path(random_encoder("bert"), "config.json")
    config.write_text(config.read_text().replace('"bert"', '"roberta"'))
    asking = ["ask", "a", "--choice", "Which?", "--option", "a", "--option", "b"]
    assert cli(*asking, "--model", "embed:bert").refuses("BERT or MPNet", status=1)


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path, monkeypatch):
    monkeypatch.setenv("DECIDEDLY_CACHE", str(tmp_path))
    folder = random_encoder("bert")
    usual = Encoder(folder).vectors(["a b"])
    (tmp_path / "cache").write_text("a file in the folder's place")
    monkeypatch.setenv("DECIDEDLY_CACHE", str(tmp_path / "cache"))
    assert np.array_equal(Encoder(folder).vectors(["a b"]), usual)
