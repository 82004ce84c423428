"""A built-in SmolLM2 checkpoint as the GGUF file that llama.cpp reads, in its 8-bit format."""

import json
import string

import gguf
import ml_dtypes  # noqa: F401  (it teaches numpy bfloat16)
import numpy as np
from filelock import FileLock
from safetensors.numpy import load_file

from decidedly.engine.checkpoints.fetching import checkpoint_of
from decidedly.files.folders import cache_folder
from decidedly.models.built_in import BUILT_IN
from decidedly.progress import quietly

_EIGHT_BITS = gguf.GGMLQuantizationType.Q8_0
# llama.cpp reads an `openjev` model's answer from the letter that it would write next.
_DECISION_TEMPLATE = """<|im_start|>user
{{ state if state is string else state | tojson }}
{{ instructions if instructions is string else instructions | tojson }}
{% for option in options %}{{ letters[loop.index0] }}. {{ option.key }}
{%- if option.description %}: {{ option.description }}{% endif %}{{ "\\n" }}{% endfor -%}
Answer with a letter.<|im_end|>
<|im_start|>assistant{{ "\\n" }}"""
_LETTERS = f"{{% set letters = {list(string.ascii_uppercase + string.ascii_lowercase)} %}}"


def gguf_file(size, as_decision_model=False):
    """Return the model's file, which is made once and kept in the cache folder."""
    name = BUILT_IN[size].partition("/")[2] + ("-decision" if as_decision_model else "")
    path = cache_folder() / "gguf" / f"{name}-Q8_0.gguf"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            _write(
                checkpoint_of(BUILT_IN[size], quietly),
                path.with_suffix(".partial"),
                as_decision_model,
            )
            path.with_suffix(".partial").rename(path)
    return path


def _write(folder, path, as_decision_model):
    config, tokenizer, settings = (
        json.loads((folder / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer = gguf.GGUFWriter(path, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, tokenizer, config)
    writer.add_chat_template(settings["chat_template"])
    if as_decision_model:
        writer.add_string("llama.decision.type", "openjev")
        writer.add_string("tokenizer.chat_template.systemone", _LETTERS + _DECISION_TEMPLATE)
    _add_weights(writer, load_file(folder / "model.safetensors"), config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer, tokenizer, config):
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    control = {token["id"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types(
        [kinds.CONTROL if token in control else kinds.NORMAL for token in range(len(vocabulary))]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _add_weights(writer, weights, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, stored in weights.items():
        values = stored.astype(np.float32)
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring pairs of a head, where transformers pairs its halves.
            halves = values.reshape(-1, 2, head_size // 2, values.shape[1])
            values = halves.swapaxes(1, 2).reshape(values.shape)
        target = names.get_name(name, try_suffixes=[".weight"])
        if values.ndim == 1:
            writer.add_tensor(target, values)
        else:
            writer.add_tensor(target, gguf.quantize(values, _EIGHT_BITS), raw_dtype=_EIGHT_BITS)
