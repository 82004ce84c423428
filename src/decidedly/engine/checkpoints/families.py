"""How each supported architecture differs from Llama, and which settings are refused."""

from collections.abc import Mapping
from typing import Any

from decidedly.errors import InputError

_MULTIPLIERS = (
    "embedding_multiplier",
    "attention_multiplier",
    "residual_multiplier",
    "logits_scaling",
)
_WINDOW_OFF = {"use_sliding_window": False}

# By `model_type`: the config fields that the family adds, with the defaults of transformers.
FAMILIES: Mapping[str, Mapping[str, Any]] = {
    "llama": {},
    "mistral": {"sliding_window": 4096},
    "qwen2": _WINDOW_OFF,
    "qwen3": {**_WINDOW_OFF, "head_dim": 128, "qk_norm": True},
    "granite": dict.fromkeys(_MULTIPLIERS, 1.0),
    "smollm3": {
        **_WINDOW_OFF,
        "rope_theta": 2e6,
        "no_rope_layers": None,
        "no_rope_layer_interval": 4,
    },
}

# Fields that change the result, and the values that do not. A family that adds one understands it.
_NEUTRAL: Mapping[str, tuple[Any, ...]] = {
    "hidden_act": ("silu", "swish"),
    "partial_rotary_factor": (1,),
    "attention_multiplier": (),
    "embedding_multiplier": (1,),
    "residual_multiplier": (1,),
    "logits_scaling": (1,),
    "logit_scale": (1,),
    "no_rope_layers": (),
    "no_rope_layer_interval": (),
    "qk_norm": (False,),
    "use_qk_norm": (False,),
    "clip_qkv": (),
    "attn_logit_softcapping": (),
    "final_logit_softcapping": (),
    "query_pre_attn_scalar": (),
    "attention_chunk_size": (),
    "rope_interleaved": (False,),
    "alibi": (False,),
    "is_causal": (True,),
    "num_experts": (0, 1),
    "num_local_experts": (0, 1),
}
_LAYER_TYPES = ("full_attention", "sliding_attention")


def with_family_defaults(config: Any, name: str) -> dict[str, Any]:
    """Fill in a `config.json` with its family's defaults, or refuse what the engine cannot do."""
    model_type = config.get("model_type") if isinstance(config, dict) else None
    if not isinstance(model_type, str) or model_type not in FAMILIES:
        raise InputError(
            f"{name} has the {model_type!r} architecture; the embedded engine runs only the "
            f"Llama family ({', '.join(FAMILIES)})."
        )
    if "quantization_config" in config:
        raise InputError(f"{name} is already quantised; use the original weights.")
    family = FAMILIES[model_type]
    unknown = [
        (field, config[field])
        for field, neutral in _NEUTRAL.items()
        if field not in family and config.get(field) not in (None, *neutral)
    ]
    layer_types = config.get("layer_types")
    if isinstance(layer_types, list):
        unknown += [("layer_types", layer) for layer in layer_types if layer not in _LAYER_TYPES]
    if unknown:
        field, value = unknown[0]
        raise InputError(
            f"{name} sets {field} to {value!r}, which the embedded engine does not support."
        )
    return {**family, **config}
