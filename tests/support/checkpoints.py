"""A tiny Llama checkpoint with random weights, for tests of building rather than of answers."""

import json
import shutil

import numpy as np
from safetensors.numpy import save_file

from decidedly.hub.downloads import fetch
from decidedly.models.built_in import BUILT_IN
from decidedly.progress import quietly

SMALL = BUILT_IN["small"]
# What each family's `config.json` adds, with values that would show if one were ignored.
FAMILIES = {
    "qwen2": {},
    "qwen3": {"head_dim": 16},
    "smollm3": {"no_rope_layers": [1, 0], "pad_token_id": 0, "bos_token_id": 1},
    "granite": {
        "embedding_multiplier": 3.0,
        "attention_multiplier": 0.1,
        "residual_multiplier": 0.3,
        "logits_scaling": 2.0,
        "tie_word_embeddings": True,
    },
}


def tiny_checkpoint(folder, **config):
    folder.mkdir()
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copyfile(fetch(SMALL, name, quietly), folder / name)
    width, inner, vocabulary = 32, 48, 49152
    config = {
        "model_type": "llama",
        "hidden_size": width,
        "intermediate_size": inner,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 1024,
        "vocab_size": vocabulary,
        "eos_token_id": 2,
        "tie_word_embeddings": False,
    } | config
    (folder / "config.json").write_text(json.dumps(config))
    shapes = {
        "model.embed_tokens.weight": (vocabulary, width),
        "lm_head.weight": (vocabulary, width),
        "model.norm.weight": (width,),
    }
    if config["tie_word_embeddings"]:
        del shapes["lm_head.weight"]
    size = config.get("head_dim", width // 4)
    for layer in range(2):
        parts = {
            "input_layernorm.weight": (width,),
            "post_attention_layernorm.weight": (width,),
            "mlp.gate_proj.weight": (inner, width),
            "mlp.up_proj.weight": (inner, width),
            "mlp.down_proj.weight": (width, inner),
            "self_attn.o_proj.weight": (width, 4 * size),
        }
        for name, rows in (("q", 4 * size), ("k", 2 * size), ("v", 2 * size)):
            parts[f"self_attn.{name}_proj.weight"] = (rows, width)
            if config["model_type"] == "qwen2":
                parts[f"self_attn.{name}_proj.bias"] = (rows,)
            if config["model_type"] == "qwen3" and name != "v":
                parts[f"self_attn.{name}_norm.weight"] = (size,)
        shapes |= {f"model.layers.{layer}.{name}": shape for name, shape in parts.items()}
    random = np.random.default_rng(0)
    weights = {name: random.normal(0, 0.4, shape).astype("f") for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return folder
