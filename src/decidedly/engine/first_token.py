"""The first token of every prompt, computed exactly when the model is built.

Llama models park attention on their first token, whose activations are thousands of times larger
than any other's. int8 handles those worst, and every later token reads the result. Alone in its
sequence, the token attends only to itself and is not rotated, so plain numpy can work it out.
"""

from pathlib import Path

import numpy as np

from decidedly.engine.checkpoint import Floats, Shape, Weights


def write_first_token(path: Path, token: int, shape: Shape, weights: Weights) -> None:
    def normed(x: Floats, name: str) -> Floats:
        size = np.sqrt(np.mean(x * x, axis=-1, keepdims=True) + shape.rms_norm_eps)
        return np.asarray(x / size * weights[f"{name}.weight"])

    def project(x: Floats, name: str) -> Floats:
        y: Floats = weights[f"{name}.weight"] @ x
        return y + weights[f"{name}.bias"] if f"{name}.bias" in weights else y

    x = weights["model.embed_tokens.weight"][token].copy()
    cached = []
    for layer in range(shape.num_hidden_layers):
        name = f"model.layers.{layer}"
        x_in = normed(x, f"{name}.input_layernorm")
        keys, values = (project(x_in, f"{name}.self_attn.{part}_proj") for part in "kv")
        if shape.qk_norm:
            keys = normed(keys.reshape(shape.kv_heads, -1), f"{name}.self_attn.k_norm").ravel()
        cached.append(np.concatenate([keys, values]))
        by_head = values.reshape(shape.kv_heads, -1).repeat(
            shape.num_attention_heads // shape.kv_heads, axis=0
        )
        x += project(by_head.ravel(), f"{name}.self_attn.o_proj")
        x_in = normed(x, f"{name}.post_attention_layernorm")
        gate, up = (project(x_in, f"{name}.mlp.{part}_proj") for part in ("gate", "up"))
        x += project(gate * (1 + np.tanh(gate / 2)) / 2 * up, f"{name}.mlp.down_proj")  # SiLU
    np.savez(path, token=token, keys_and_values=cached, hidden=x)
