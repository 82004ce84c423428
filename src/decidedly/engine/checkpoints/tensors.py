"""A checkpoint's weights, read from its safetensors files."""

import math
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from decidedly.engine.checkpoints.config import CheckpointConfig
from decidedly.errors import InputError
from decidedly.files.documents import read_json
from decidedly.readouts.probes import Floats


def weight_files(folder: Path) -> list[Path]:
    """Return the safetensors files that the checkpoint consists of, present or not."""
    index = folder / "model.safetensors.index.json"
    if not index.exists():
        return [folder / "model.safetensors"]
    content = read_json(index)
    if not isinstance(content, dict) or not isinstance(content.get("weight_map"), dict):
        raise InputError(f"{index} has no weight_map.")
    return sorted({folder / str(name) for name in content["weight_map"].values()})


class CheckpointTensors:
    """Tensors by name, read one at a time so that a build never holds the whole model.

    A family's multipliers are folded in, and a tied head is there under its own name.
    """

    def __init__(self, folder: Path, config: CheckpointConfig) -> None:
        import ml_dtypes  # noqa: F401  (teaches numpy bfloat16, and is slow to import)

        self._folder = folder
        query_factor = 1.0
        if config.attention_multiplier is not None:
            # It takes the place of the usual 1 / sqrt(head size), which attention still applies.
            query_factor = config.attention_multiplier * math.sqrt(config.head_size)
        self._factors = {
            "embed_tokens": config.embedding_multiplier,
            "q_proj": query_factor,
            "o_proj": config.residual_multiplier,
            "down_proj": config.residual_multiplier,
            "lm_head": 1 / config.logits_scaling,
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
        module = name.split(".")[-2]
        factor = self._factors.get(module, 1.0)
        if factor != 1:
            tensor *= factor
        return tensor
