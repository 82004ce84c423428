"""Architectures other than Llama's, and settings that the engine must not ignore."""

import json

import pytest
from checkpoints import FAMILIES, tiny_checkpoint
from probing import PASSAGE, mean_kl, rows_along

from decidedly.engine.checkpoints.config import read_config
from decidedly.engine.engine import Engine

SIZES = {
    "model_type": "llama",
    "vocab_size": 64,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "max_position_embeddings": 4096,
}


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_is_quantised(family, tmp_path, monkeypatch):
    source = str(tiny_checkpoint(tmp_path / "tiny", model_type=family, **FAMILIES[family]))
    rows = [rows_along(Engine(source, precision), PASSAGE) for precision in ("float32", "int8")]
    assert 0 < mean_kl(*rows) < 0.01


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ({"rope_scaling": {"rope_type": "yarn", "factor": 4}}, "yarn"),
        ({"rope_scaling": {"rope_type": "llama3"}}, "original_max_position_embeddings"),
        ({"rope_parameters": {"partial_rotary_factor": 0.5}}, "partial_rotary_factor"),
        ({"partial_rotary_factor": 0.5}, "partial_rotary_factor"),
        ({"hidden_act": "gelu"}, "hidden_act"),
        ({"residual_multiplier": 0.2}, "residual_multiplier"),
        ({"layer_types": ["full_attention", "linear_attention"]}, "linear_attention"),
        ({"model_type": "smollm3", "no_rope_layers": [1]}, "rotary"),
    ],
)
def test_a_setting_that_is_not_understood_is_refused_with_no_weights(cli, tmp_path, config, named):
    (tmp_path / "config.json").write_text(json.dumps(SIZES | config))
    assert cli("models", "fetch", f"local:{tmp_path}").refuses(named)


@pytest.mark.parametrize(
    ("config", "context"),
    [
        ({"model_type": "mistral"}, 512),
        ({"model_type": "qwen2"}, 4096),
        ({"model_type": "qwen2", "use_sliding_window": False}, 4096),
        ({"model_type": "qwen2", "use_sliding_window": True}, 512),
    ],
)
def test_a_sliding_window_bounds_the_context_only_when_it_is_on(tmp_path, config, context):
    path = tmp_path / "config.json"
    path.write_text(json.dumps(SIZES | {"sliding_window": 512} | config))
    assert read_config(path, "it").context == context
