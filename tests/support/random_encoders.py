"""Tiny sentence encoders with random weights, laid out as their checkpoints are."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

WIDTH, HEADS = 16, 2
WORDS = ["<s>", "<pad>", "?", "a", "b", "c"]

_ATTENTION = {
    "bert": ["self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"],
    "mpnet": ["attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"],
}


def random_encoder(family):
    """It knows three words, so it can tell next to nothing about a text."""
    folder, dice = Path(family), np.random.RandomState(0)
    folder.mkdir()
    shapes = {
        "embeddings.word_embeddings.weight": (len(WORDS), WIDTH),
        "embeddings.position_embeddings.weight": (260, WIDTH),
        "embeddings.token_type_embeddings.weight": (2, WIDTH),
        "encoder.relative_attention_bias.weight": (32, HEADS),
    }
    parts = [f"attention.{part}" for part in _ATTENTION[family]]
    parts += ["intermediate.dense", "output.dense", "output.LayerNorm"]
    for name in ["embeddings.LayerNorm", *(f"encoder.layer.0.{part}" for part in parts)]:
        shapes[f"{name}.weight"] = (WIDTH,) if "Norm" in name else (WIDTH, WIDTH)
        shapes[f"{name}.bias"] = (WIDTH,)
    tensors = {name: dice.randn(*shape).astype(np.float32) / 2 for name, shape in shapes.items()}
    tensors["encoder.relative_attention_bias.weight"] *= 8
    save_file(tensors, folder / "model.safetensors")
    config = {"model_type": family, "vocab_size": len(WORDS), "max_position_embeddings": 260}
    config |= {"hidden_size": WIDTH, "intermediate_size": WIDTH, "num_attention_heads": HEADS}
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 1}))
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    return str(folder.resolve())
