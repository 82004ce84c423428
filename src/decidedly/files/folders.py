"""Says where caches are kept, and where work is kept that could not be made again."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def cache_folder() -> Path:
    """Return the folder for what can be downloaded or computed again."""
    return Path(os.environ.get("DECIDEDLY_CACHE") or user_cache_path("decidedly"))


def data_folder() -> Path:
    """Return the folder for a user's own work, such as answers and labels."""
    return Path(os.environ.get("DECIDEDLY_DATA") or user_data_path("decidedly"))
