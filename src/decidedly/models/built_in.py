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
    """Name the strongest built-in model, or the next if only that one can be had."""
    if is_on_machine(BUILT_IN["xlarge"]) or not is_on_machine(BUILT_IN["large"]):
        return "local:xlarge"
    return _xlarge_if_served(builds_folder(BUILT_IN["xlarge"]))


def is_on_machine(source: str) -> bool:
    """Tell whether a model is a folder, is built, or is downloaded and so ready to be built."""
    return Path(source).is_dir() or is_complete(build_path(source)) or is_downloaded(source)


def announce_download(source: str) -> None:
    """Warn of the size of a built-in model that is about to be downloaded."""
    for size, built_in in BUILT_IN.items():
        if built_in == source and not is_on_machine(source):
            _log.warning(f"local:{size} needs a download of {DOWNLOAD_MB[size]:,} MB, once.")


def built_in_behind(served_name: str) -> str | None:
    """Return the built-in model that a server's name, such as `smollm2:360m`, stands for.

    A size, as in `medium.gguf`, counts only at the start, since `mistral-small` is another model.
    """
    file_name = served_name.rpartition("/")[2]
    for size, source in BUILT_IN.items():
        model_name = source.partition("/")[2].removesuffix("-Instruct")
        if _words(model_name) in _words(served_name) or _words(file_name).startswith(_words(size)):
            return source
    return None


def _words(name: str) -> str:
    """Return a name's words with a space on each side, so that only whole words match."""
    return f" {' '.join(re.findall('[a-z0-9]+', name.lower()))} "


@cache
def _xlarge_if_served(builds: Path) -> str:
    """Ask the hub, and warn, only once for each cache folder, which `builds` lies in."""
    from decidedly.hub.downloads import is_served

    if is_served(BUILT_IN["xlarge"]):
        return "local:xlarge"
    _log.warning(
        "local:xlarge cannot be downloaded now, so local:large answers, and less well. "
        "`decidedly models fetch local:xlarge` says why."
    )
    return "local:large"
