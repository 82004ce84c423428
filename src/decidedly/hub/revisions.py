"""Which weights a hub repository or a folder stands for, without loading or fetching them."""

import hashlib
from pathlib import Path

from decidedly.errors import InputError
from decidedly.hub.downloads import PINNED, fetch
from decidedly.progress import Progress

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"  # the ONNX export of sentence-transformers' model
LARGE_ENCODER = "sentence-transformers/all-mpnet-base-v2"

_WEIGHTS = ("*.safetensors", "onnx/model.onnx")
# Gigabytes take too long to hash at each start, and any training changes some of these samples.
_SAMPLES = 256
_SAMPLE_BYTES = 4096


def revision(source: str, progress: Progress) -> str:
    """A repository's commit, or a digest of a folder's weights."""
    if not Path(source).is_dir():
        return PINNED.get(source) or fetch(source, "tokenizer.json", progress).parent.name
    digest = hashlib.sha256()
    try:
        for path in sorted(path for pattern in _WEIGHTS for path in Path(source).glob(pattern)):
            size = path.stat().st_size
            with path.open("rb") as file:
                for sample in range(_SAMPLES):
                    file.seek(size * sample // _SAMPLES)
                    digest.update(file.read(_SAMPLE_BYTES))
    except OSError as error:
        raise InputError(f"Cannot read the model in {source}: {error.strerror}.") from error
    return digest.hexdigest()[:40]
