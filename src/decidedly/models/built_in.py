"""The built-in models, what it takes to get them, and which of them judges by default."""

import logging
import re
from functools import cache
from pathlib import Path

from decidedly.engine.builds import build_path, builds_folder, is_complete
from decidedly.hub.cache import is_downloaded

BUILT_IN = {
    "small": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "medium": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "large": "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "xlarge": "HuggingFaceTB/SmolLM3-3B",
}
DOWNLOAD_MB = {"small": 271, "medium": 726, "large": 3425, "xlarge": 6167}

# With no handler set, a warning is one plain line on stderr, from Python as from the command line.
_log = logging.getLogger(__name__)


def default_judge() -> str:
    """The strongest, unless it cannot be had and the next is here already."""
    if _is_here("xlarge") or not _is_here("large"):
        return "local:xlarge"
    return _xlarge_if_served(builds_folder(BUILT_IN["xlarge"]))


def built_in_behind(served: str) -> str | None:
    """The built-in model that a server's name stands for: `medium.gguf`, say, or `smollm2:360m`.

    A size counts only at the start of the name, as `mistral-small` is another model.
    """
    words = _words(served)
    opening = _words(served.rpartition("/")[2])
    for size, source in BUILT_IN.items():
        own = _words(source.partition("/")[2].removesuffix("-Instruct"))
        if own in words or opening.startswith(_words(size)):
            return source
    return None


def _words(name: str) -> str:
    return f" {' '.join(re.findall('[a-z0-9]+', name.lower()))} "


def announce_download(source: str) -> None:
    for size in BUILT_IN:
        if BUILT_IN[size] == source and not _is_here(size):
            _log.warning(f"local:{size} needs a download of {DOWNLOAD_MB[size]:,} MB, once.")


@cache  # so that a loop asks the hub, and warns, once for its cache folder
def _xlarge_if_served(_: Path) -> str:
    from decidedly.hub.downloads import is_served

    if is_served(BUILT_IN["xlarge"]):
        return "local:xlarge"
    _log.warning(
        "local:xlarge cannot be downloaded now, so local:large answers, and less well. "
        "`decidedly models fetch local:xlarge` says why."
    )
    return "local:large"


def _is_here(size: str) -> bool:
    """Built, or downloaded and so ready to be built."""
    source = BUILT_IN[size]
    return is_complete(build_path(source)) or is_downloaded(source)
