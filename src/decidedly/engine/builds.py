"""Where built models are kept, and whether one is whole. It needs none of the engine's packages."""

import hashlib
import json
from pathlib import Path

from decidedly.files.folders import cache_folder

_CONTENTS = "contents.json"


def graphs_of(source: str) -> Path:
    """The folder that holds everything built from a hub repository or a model folder."""
    if not Path(source).is_dir():
        return cache_folder() / "graphs" / source.replace("/", "--")
    # A folder's files can change under the same name.
    files = sorted(path for path in Path(source).resolve().iterdir() if path.is_file())
    stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return cache_folder() / "graphs" / hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]


def list_contents(build: Path) -> None:
    """Note the size of each of a finished build's files."""
    files = (path for path in build.rglob("*") if path.is_file())
    sizes = {path.relative_to(build).as_posix(): path.stat().st_size for path in files}
    (build / _CONTENTS).write_text(json.dumps(sizes), encoding="utf-8")


def is_whole(build: Path) -> bool:
    try:
        sizes = json.loads((build / _CONTENTS).read_bytes())
        return all((build / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return False
