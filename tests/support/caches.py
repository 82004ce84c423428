"""The tests' cache folders, which are never the user's own.

Each is thrown away after use. What is slow to make and the same in every run is linked into it from
a lasting folder, which `DECIDEDLY_TEST_CACHE` can name.
"""

import os
from pathlib import Path

from platformdirs import user_cache_path

from decidedly.models.built_in import BUILT_IN

_LASTING = Path(os.environ.get("DECIDEDLY_TEST_CACHE") or user_cache_path("decidedly-tests"))

KERNELS = ("kernels",)
REAL_MODELS = (
    "encoders",
    "gguf",
    *(f"graphs/{source.replace('/', '--')}" for source in BUILT_IN.values()),
)


def cache_with(folder, parts):
    """Make `folder` a cache that shares only `parts` with other runs, and return its path."""
    for part in parts:
        (_LASTING / part).mkdir(parents=True, exist_ok=True)
        (folder / part).parent.mkdir(parents=True, exist_ok=True)
        (folder / part).symlink_to((_LASTING / part).resolve(), target_is_directory=True)
    return str(folder)
