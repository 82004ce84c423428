"""A Llama-family checkpoint's `config.json`: the model's sizes and its rotary positions."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, PositiveFloat, PositiveInt, ValidationError

from decidedly.engine.checkpoints.families import with_family_defaults
from decidedly.errors import InputError, first_problem
from decidedly.files.documents import read_json

# Attention is dense, so time and memory rule out the longer contexts that some models offer.
MAX_CONTEXT = 8192


class CheckpointConfig(BaseModel, frozen=True):
    """The fields of `config.json` that decide the result."""

    vocab_size: int
    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    num_key_value_heads: int | None = None
    head_dim: int | None = None
    max_position_embeddings: int
    sliding_window: int | None = None
    use_sliding_window: bool = True
    rms_norm_eps: float = 1e-6
    rope_theta: float = 10_000.0
    rope_scaling: dict[str, Any] | None = None
    rope_parameters: dict[str, Any] | None = None
    eos_token_id: int | list[int] | None = None
    # Each head's queries and keys are RMS-normed, before the rotary step.
    qk_norm: bool = False
    no_rope_layers: list[int] | None = None
    no_rope_layer_interval: PositiveInt | None = None
    # `CheckpointTensors` folds these into its tensors, so the layers never see them.
    embedding_multiplier: float = 1.0
    attention_multiplier: float | None = None
    residual_multiplier: float = 1.0
    logits_scaling: PositiveFloat = 1.0

    @property
    def kv_heads(self) -> int:
        """The number of heads of keys, and of values, which the query heads share."""
        return self.num_key_value_heads or self.num_attention_heads

    @property
    def head_size(self) -> int:
        """The number of channels in each head."""
        return self.head_dim or self.hidden_size // self.num_attention_heads

    @property
    def context(self) -> int:
        """The most tokens that a prompt may hold. Within one window, sliding attention is full."""
        window = self.sliding_window if self.use_sliding_window else None
        return min(self.max_position_embeddings, window or MAX_CONTEXT, MAX_CONTEXT)

    def rotates(self, layer: int) -> bool:
        """Tell whether the layer gives its queries and keys rotary positions."""
        if self.no_rope_layers:
            return bool(self.no_rope_layers[layer])  # despite the name, 1 means rotary
        if self.no_rope_layer_interval:
            return (layer + 1) % self.no_rope_layer_interval != 0
        return True

    def rotary_frequencies(self) -> NDArray[np.float64]:
        """Return the angle by which each pair of channels turns from one position to the next."""
        rope = self.rope_parameters or self.rope_scaling or {}
        if rope.get("partial_rotary_factor", 1) != 1:
            raise InputError("The embedded engine does not support a partial_rotary_factor.")
        theta = float(rope.get("rope_theta", self.rope_theta))
        exponents = np.arange(0, self.head_size, 2, dtype=np.float64) / self.head_size
        plain: NDArray[np.float64] = theta**-exponents
        match rope.get("rope_type", rope.get("type", "default")):
            case "default":
                return plain
            case "linear":
                return plain / float(rope["factor"])
            case "llama3":  # Slow channels are slowed further, and fast ones left as they are.
                turns = rope["original_max_position_embeddings"] * plain / (2 * np.pi)
                band = [rope["low_freq_factor"], rope["high_freq_factor"]]
                return np.asarray(plain * np.interp(turns, band, [1 / rope["factor"], 1]))
            case other:
                raise InputError(f"The embedded engine does not support {other!r} rotary scaling.")


def read_config(config_file: Path, name: str) -> CheckpointConfig:
    """Read a model's `config.json`, and refuse whatever the engine would get wrong."""
    try:
        config = CheckpointConfig.model_validate(with_family_defaults(read_json(config_file), name))
        # These are called only so that unusable rotary settings fail now.
        config.rotary_frequencies()
        config.rotates(config.num_hidden_layers - 1)
    except ValidationError as error:
        raise InputError(f"{config_file}: {first_problem(error)}") from error
    except (LookupError, TypeError, ValueError, ZeroDivisionError) as error:
        raise InputError(f"{config_file}: its rotary settings are unusable ({error}).") from error
    return config
