"""Digests of the engine's own source, which key the caches whose content that source decides."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def source_digest(pattern: str) -> str:
    """Return a digest of the engine's source files that match a glob, such as `kernels/*.py`."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.glob(pattern)):
        digest.update(path.read_bytes())
    return digest.hexdigest()
