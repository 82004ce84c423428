"""A Llama-family checkpoint on disk: its shape and its weights."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, PositiveFloat, PositiveInt, ValidationError
from safetensors import SafetensorError, safe_open

from decidedly.engine.checkpoints.families import understood
from decidedly.errors import InputError, first_problem
from decidedly.files.documents import read_json
from decidedly.readouts.probes import Floats

# Attention is dense, so time and memory rule out the longer contexts that some models offer.
MAX_CONTEXT = 8192


class Shape(BaseModel, frozen=True):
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
    # `Weights` folds these into its tensors, so the layers never see them.
    embedding_multiplier: float = 1.0
    attention_multiplier: float | None = None
    residual_multiplier: float = 1.0
    logits_scaling: PositiveFloat = 1.0

    @property
    def kv_heads(self) -> int:
        return self.num_key_value_heads or self.num_attention_heads

    @property
    def head_size(self) -> int:
        return self.head_dim or self.hidden_size // self.num_attention_heads

    @property
    def context(self) -> int:
        """Within one window, sliding attention is full attention."""
        window = self.sliding_window if self.use_sliding_window else None
        return min(self.max_position_embeddings, window or MAX_CONTEXT, MAX_CONTEXT)

    def rotates(self, layer: int) -> bool:
        """Whether the layer gives its queries and keys rotary positions."""
        if self.no_rope_layers:
            return bool(self.no_rope_layers[layer])  # despite the name, 1 means rotary
        return not self.no_rope_layer_interval or (layer + 1) % self.no_rope_layer_interval != 0

    def rotary_frequencies(self) -> NDArray[np.float64]:
        rope = self.rope_parameters or self.rope_scaling or {}
        if rope.get("partial_rotary_factor", 1) != 1:
            raise InputError("The embedded engine does not support a partial_rotary_factor.")
        theta = float(rope.get("rope_theta", self.rope_theta))
        plain: NDArray[np.float64] = theta ** -(
            np.arange(0, self.head_size, 2, dtype=np.float64) / self.head_size
        )
        match rope.get("rope_type", rope.get("type", "default")):
            case "default":
                return plain
            case "linear":
                return plain / float(rope["factor"])
            case "llama3":
                turns = rope["original_max_position_embeddings"] * plain / (2 * np.pi)
                band = [rope["low_freq_factor"], rope["high_freq_factor"]]
                return np.asarray(plain * np.interp(turns, band, [1 / rope["factor"], 1]))
            case other:
                raise InputError(f"The embedded engine does not support {other!r} rotary scaling.")


def read_shape(config_file: Path, name: str) -> Shape:
    """Refuses whatever the engine would get wrong, so it comes before the weights are fetched."""
    try:
        shape = Shape.model_validate(understood(read_json(config_file), name))
        shape.rotary_frequencies()
        shape.rotates(shape.num_hidden_layers - 1)
    except ValidationError as error:
        raise InputError(f"{config_file}: {first_problem(error)}") from error
    except (LookupError, TypeError, ValueError, ZeroDivisionError) as error:
        raise InputError(f"{config_file}: its rotary settings are unusable ({error}).") from error
    return shape


def weight_files(folder: Path) -> list[Path]:
    """The safetensors files that the checkpoint consists of, present or not."""
    index = folder / "model.safetensors.index.json"
    if not index.exists():
        return [folder / "model.safetensors"]
    content = read_json(index)
    if not isinstance(content, dict) or not isinstance(content.get("weight_map"), dict):
        raise InputError(f"{index} has no weight_map.")
    return sorted({folder / str(name) for name in content["weight_map"].values()})


class Weights:
    """Tensors by name, read one at a time so that a build never holds the whole model.

    A family's multipliers are folded in, and a tied head is there under its own name.
    """

    def __init__(self, folder: Path, shape: Shape) -> None:
        import ml_dtypes  # noqa: F401  (teaches numpy bfloat16, and is slow to import)

        self._folder = folder
        sharpness = shape.attention_multiplier
        self._factors = {
            "embed_tokens": shape.embedding_multiplier,
            "q_proj": 1.0 if sharpness is None else sharpness * math.sqrt(shape.head_size),
            "o_proj": shape.residual_multiplier,
            "down_proj": shape.residual_multiplier,
            "lm_head": 1 / shape.logits_scaling,
        }
        self._files: dict[str, Path] = {}
        for path in weight_files(folder):
            try:
                with safe_open(path, "np") as tensors:
                    self._files |= dict.fromkeys(tensors.keys(), path)
            except (OSError, SafetensorError) as error:
                raise InputError(f"Cannot read the weights in {path}: {error}") from error

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def __getitem__(self, name: str) -> Floats:
        tied = name == "lm_head.weight" and name not in self._files
        stored = "model.embed_tokens.weight" if tied else name
        if stored not in self._files:
            raise InputError(f"The weights in {self._folder} lack {stored}.")
        with safe_open(self._files[stored], "np") as tensors:
            tensor = np.asarray(tensors.get_tensor(stored), dtype=np.float32)
        if (factor := self._factors.get(name.split(".")[-2], 1.0)) != 1:
            tensor *= factor
        return tensor
