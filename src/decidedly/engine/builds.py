"""Where builds are kept, what each was made from, and whether one is whole.

A build is a model in the form that the engine runs. This module needs none of the engine's heavy
packages, so any command may ask what is on the machine.
"""

import hashlib
import json
import shutil
from pathlib import Path

from decidedly.engine import huge_pages
from decidedly.files.folders import cache_folder

# Raise it whenever a build would hold something else, as it would after a change of pin.
BUILD_FORMAT = 6

_PREFIX = "int8-v"
_MANIFEST = "contents.json"
_SOURCE = "source.txt"
_REVISION = "revision.txt"


def builds_folder(source: str) -> Path:
    """Return the folder that holds everything built from a hub repository or a model folder."""
    if not Path(source).is_dir():
        return _all_builds() / source.replace("/", "--")
    # A folder's files can change under the same name.
    files = sorted(path for path in Path(source).resolve().iterdir() if path.is_file())
    stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return _all_builds() / hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]


def build_path(source: str) -> Path:
    """Return where this release keeps its build of a model, whether or not there is one."""
    return builds_folder(source) / f"{_PREFIX}{BUILD_FORMAT}"


def builds_by_source() -> dict[str, set[Path]]:
    """Return the folders of builds by what they were made from, which may have changed or gone."""
    folders: dict[str, set[Path]] = {}
    for note in sorted(_all_builds().glob(f"*/*/{_SOURCE}")):
        source = note.read_text(encoding="utf-8", errors="replace")
        folders.setdefault(source, set()).add(note.parents[1])
    return folders


def built_revision(source: str) -> str | None:
    """Return the revision of the weights that a model's build was made from, if it has a build."""
    build = build_path(source)
    if not is_complete(build):
        return None
    return (build / _REVISION).read_text(encoding="utf-8", errors="replace")


def seal(build: Path, source: str, revision: str) -> None:
    """Note what a finished build was made from, and the size and checksum of each of its files."""
    name = str(Path(source).resolve()) if Path(source).is_dir() else source
    (build / _SOURCE).write_text(name, encoding="utf-8")
    (build / _REVISION).write_text(revision, encoding="utf-8")
    manifest = {
        path.name: {"size": path.stat().st_size, "checksum": _checksum(path)}
        for path in sorted(build.iterdir())
    }
    (build / _MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")


def is_complete(build: Path) -> bool:
    """Tell whether each of a build's files is there, at its full size. This reads none of them."""
    return _matches_manifest(build, checksums=False)


def is_intact(build: Path) -> bool:
    """Tell whether a build holds exactly the bytes that it was sealed with.

    This runs at about the speed of memory, over pages that the first pass would load in any case.
    """
    return _matches_manifest(build, checksums=True)


def remove_older_formats(build: Path) -> None:
    """Delete the builds that earlier releases made of the same model, which take gigabytes."""
    for number in range(1, BUILD_FORMAT):
        shutil.rmtree(build.with_name(f"{_PREFIX}{number}"), ignore_errors=True)


def _all_builds() -> Path:
    return cache_folder() / "graphs"


def _matches_manifest(build: Path, *, checksums: bool) -> bool:
    try:
        manifest = json.loads((build / _MANIFEST).read_bytes())
        for name, expected in manifest.items():
            if (build / name).stat().st_size != expected["size"]:
                return False
            if checksums and _checksum(build / name) != expected["checksum"]:
                return False
    except (OSError, KeyError, ValueError):  # A file is gone, or the manifest itself is damaged.
        return False
    return True


def _checksum(path: Path) -> str:
    import xxhash

    if path.stat().st_size == 0:  # An empty file cannot be mapped.
        return ""
    # A plain read would leave the file cached in small pages, which slows every later pass.
    with huge_pages.mapped(path) as content:
        return xxhash.xxh3_64_hexdigest(content)
