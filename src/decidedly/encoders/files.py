"""Finds a sentence encoder's tokenizer and weights: its ONNX export, or else its checkpoint."""

from contextlib import suppress
from pathlib import Path

from decidedly.hub.downloads import MissingFileError, fetch
from decidedly.hub.revisions import LARGE_ENCODER
from decidedly.progress import Progress

MAX_TOKENS = 256

_EXPORT, _CHECKPOINT = "onnx/model.onnx", "model.safetensors"


def encoder_files(source: str, progress: Progress) -> tuple[Path, Path]:
    """`source` is a hub repository or a folder."""
    if (folder := Path(source)).is_dir():
        name = _EXPORT if (folder / _EXPORT).exists() else _CHECKPOINT
        return folder / "tokenizer.json", folder / name
    tokenizer = fetch(source, "tokenizer.json", progress)
    # Not every mirror has the large one's export, and what is here must do without the hub.
    here = [name for name in (_EXPORT, _CHECKPOINT) if (tokenizer.parent / name).exists()]
    if source != LARGE_ENCODER and here != [_CHECKPOINT]:
        with suppress(MissingFileError):
            return tokenizer, fetch(source, _EXPORT, progress)
    fetch(source, "config.json", progress)
    return tokenizer, fetch(source, _CHECKPOINT, progress)
