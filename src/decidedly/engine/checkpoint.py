"""A Llama-family checkpoint on disk: its shape and its weights."""

from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches numpy bfloat16, which most checkpoints use)
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open

from decidedly.errors import InputError, first_problem
from decidedly.files import read_json

Floats = NDArray[np.float32]

FAMILIES = ("llama", "mistral", "qwen2")
# Attention is dense, so time and memory rule out the longer contexts that some models offer.
MAX_CONTEXT = 8192


class Shape(BaseModel, frozen=True):
    """The fields of `config.json` that decide the graph."""

    vocab_size: int
    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    num_key_value_heads: int | None = None
    head_dim: int | None = None
    max_position_embeddings: int
    sliding_window: int | None = None
    rms_norm_eps: float = 1e-6
    rope_theta: float = 10_000.0
    rope_scaling: dict[str, Any] | None = None
    rope_parameters: dict[str, Any] | None = None
    eos_token_id: int | list[int] | None = None

    @property
    def kv_heads(self) -> int:
        return self.num_key_value_heads or self.num_attention_heads

    @property
    def head_size(self) -> int:
        return self.head_dim or self.hidden_size // self.num_attention_heads

    @property
    def context(self) -> int:
        return min(self.max_position_embeddings, self.sliding_window or MAX_CONTEXT, MAX_CONTEXT)

    def rotary_frequencies(self) -> NDArray[np.float64]:
        rope = self.rope_parameters or self.rope_scaling or {}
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
    config = read_json(config_file)
    family = config.get("model_type") if isinstance(config, dict) else None
    if family not in FAMILIES:
        raise InputError(
            f"{name} has the {family!r} architecture; the embedded engine runs only the Llama "
            f"family ({', '.join(FAMILIES)})."
        )
    if "quantization_config" in config:
        raise InputError(f"{name} is already quantised; use the original weights.")
    try:
        return Shape.model_validate(config)
    except ValidationError as error:
        raise InputError(f"{config_file}: {first_problem(error)}") from error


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
    """Tensors by name, read one at a time so that a build never holds the whole model."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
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
        if name not in self._files:
            raise InputError(f"The weights in {self._folder} lack {name}.")
        with safe_open(self._files[name], "np") as tensors:
            return np.asarray(tensors.get_tensor(name), dtype=np.float32)
