"""Which weights a hub repository or a folder stands for, without loading or fetching them."""

import hashlib
from pathlib import Path

from decidedly.errors import InputError
from decidedly.progress import Progress

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"  # the ONNX export of sentence-transformers' model
LARGE_ENCODER = "sentence-transformers/all-mpnet-base-v2"

# Taught files hold a folder's digest, so the way that it is taken may not change.
_WEIGHTS = ("*.safetensors", "onnx/model.onnx")
# Gigabytes take too long to hash at each start, and any training changes some of these samples.
_SAMPLES = 256
_SAMPLE_BYTES = 4096
_COMMIT_LENGTH = 40


def revision(source: str, progress: Progress) -> str:
    """Return the commit that a repository's files are fetched from, or a folder's digest.

    That need not be the pinned commit, since a mirror may not serve it.
    """
    if Path(source).is_dir():
        return folder_revision(Path(source))
    from decidedly.hub.downloads import fetch

    return fetch(source, "tokenizer.json", progress).parent.name


def folder_revision(folder: Path) -> str:
    """Return a digest of the weights in a folder, in the form of a commit."""
    digest = hashlib.sha256()
    try:
        for path in sorted(path for pattern in _WEIGHTS for path in folder.glob(pattern)):
            size = path.stat().st_size
            with path.open("rb") as file:
                for sample in range(_SAMPLES):
                    file.seek(size * sample // _SAMPLES)
                    digest.update(file.read(_SAMPLE_BYTES))
    except OSError as error:
        raise InputError(f"Cannot read the model in {folder}: {error.strerror}.") from error
    return digest.hexdigest()[:_COMMIT_LENGTH]
