"""Where caches live, and where work lives that could not be made again."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def cache_folder() -> Path:
    return Path(os.environ.get("DECIDEDLY_CACHE") or user_cache_path("decidedly"))


def data_folder() -> Path:
    return Path(os.environ.get("DECIDEDLY_DATA") or user_data_path("decidedly"))
