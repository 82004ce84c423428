"""An encoder is run as its sentence-transformers files declare, or is refused.

`benchmarks/encoder_peers.py` makes the same checks against sentence-transformers itself.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from random_encoders import WIDTH, WORDS, random_encoder
from safetensors.numpy import save_file

from decidedly.encoders.builds import built_encoder
from decidedly.encoders.encoder import Encoder
from decidedly.encoders.runtime import open_session

TEXT = "a b c c a"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DECIDEDLY_CACHE", str(tmp_path))
    return Path(random_encoder("bert"))


def write(folder, name, contents):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(contents))


def declare_modules(folder, pooling, *later):
    kinds = ["Transformer", "Pooling", *later]
    modules = [{"type": f"sentence_transformers.models.{kind}", "path": kind} for kind in kinds]
    write(folder, "modules.json", modules)
    write(folder, "Pooling/config.json", pooling)


def token_vectors(folder, text):
    ids = np.array([[WORDS.index(word) for word in text.split()]])
    session = open_session(built_encoder(folder / "model.safetensors"))
    return session.run(None, {"input_ids": ids})[0][0]


def unit(vector):
    return pytest.approx(vector / np.linalg.norm(vector), abs=1e-5)


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ({"pooling_mode_cls_token": True}, lambda tokens: tokens[0]),
        ({"pooling_mode": "lasttoken"}, lambda tokens: tokens[-1]),
        (
            {"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True},
            lambda tokens: np.concatenate([tokens.max(axis=0), tokens.mean(axis=0)]),
        ),
    ],
)
def test_the_declared_pooling_is_used(folder, pooling, pool):
    declare_modules(folder, pooling)
    assert Encoder(str(folder)).vectors([TEXT])[0] == unit(pool(token_vectors(folder, TEXT)))


def test_a_dense_layer_follows_the_pooling(folder):
    declare_modules(folder, {"pooling_mode": "mean"}, "Dense", "Normalize")
    weights = np.random.RandomState(0).randn(4, WIDTH).astype(np.float32)
    bias = np.arange(4, dtype=np.float32)
    write(folder, "Dense/config.json", {"activation_function": "torch.nn.modules.activation.Tanh"})
    save_file({"linear.weight": weights, "linear.bias": bias}, folder / "Dense/model.safetensors")
    expected = np.tanh(weights @ token_vectors(folder, TEXT).mean(axis=0) + bias)
    assert Encoder(str(folder)).vectors([TEXT])[0] == unit(expected)


def test_each_piece_has_the_declared_length_and_begins_with_the_prompt(folder):
    write(folder, "sentence_bert_config.json", {"max_seq_length": 4})
    prompts = {"prompts": {"query": "b "}, "default_prompt_name": "query"}
    write(folder, "config_sentence_transformers.json", prompts)
    [embedding] = Encoder(str(folder)).embed(["a a c c c a"])
    first, second = embedding.pieces
    assert first == unit(token_vectors(folder, "b a a c").mean(axis=0))
    assert second == unit(token_vectors(folder, "b c c a").mean(axis=0))


def test_an_e5_model_gets_the_prompt_that_only_its_model_card_names(folder):
    expected = Encoder(str(folder)).vectors([f"query: {TEXT}"])
    renamed = folder.rename(folder.with_name("e5-small-v2"))
    assert np.array_equal(Encoder(str(renamed)).vectors([TEXT]), expected)


@pytest.mark.parametrize(
    ("pooling", "later", "reason"),
    [
        ({"pooling_mode": "median"}, [], "pools by median"),
        ({}, ["LSTM"], "LSTM"),
        ({}, ["Dense"], "no Dense/config.json"),
        ({"include_prompt": "sometimes"}, [], "include_prompt"),
    ],
)
def test_what_cannot_be_obeyed_is_refused(folder, cli, pooling, later, reason):
    declare_modules(folder, pooling, *later)
    asking = ["ask", "a", "--choice", "Which?", "--option", "a", "--option", "b"]
    assert cli(*asking, "--model", f"embed:{folder}").refuses(reason, status=1)
