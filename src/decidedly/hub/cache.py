"""What Hugging Face's cache holds on this machine. Other programs share it.

Nothing here touches the network, and the hub's client is imported only to scan the cache.
"""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from decidedly.hub.pins import PINNED

if TYPE_CHECKING:
    from huggingface_hub import HFCacheInfo

# A model's weights are one of these files, or else the shards that an index lists.
_WEIGHT_FILES = ("model.safetensors", "onnx/model.onnx")
_SHARD_INDEX = "model.safetensors.index.json"


def repository_folder(repo: str) -> Path:
    """Return where the cache keeps a repository, whether or not it has any of it."""
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE, f"models--{repo.replace('/', '--')}")


def snapshot_folder(repo: str, commit: str) -> Path:
    """Return where the cache keeps the files of one commit."""
    return repository_folder(repo) / "snapshots" / commit


def is_downloaded(repo: str) -> bool:
    """Tell whether the cache holds a model's tokenizer and all of its weights."""
    if repo in PINNED and _holds_model(repo, PINNED[repo]):
        return True
    return main_is_downloaded(repo)


def main_is_downloaded(repo: str) -> bool:
    """Tell whether the cache holds the whole model as its main branch was when last seen."""
    try:
        commit = (repository_folder(repo) / "refs" / "main").read_text(encoding="utf-8")
    except (OSError, ValueError):
        return False
    return _holds_model(repo, commit)


def downloaded_bytes() -> dict[str, int]:
    """Return the disk space that each downloaded model takes, by repository."""
    return {repo.repo_id: repo.size_on_disk for repo in _scan().repos if repo.repo_type == "model"}


def remove_download(repo: str) -> int:
    """Delete every revision of a repository from the cache, and return the bytes freed."""
    cache, folder = _scan(), repository_folder(repo)
    own = frozenset(cached for cached in cache.repos if cached.repo_path.name == folder.name)
    commits = [revision.commit_hash for cached in own for revision in cached.revisions]
    # The client must do the deleting, since under Xet the weights lie outside the folder. It is
    # shown only this repository, because a fork has the same commits and is not ours to delete.
    deletion = replace(cache, repos=own).delete_revisions(*commits)
    unfinished = sum(part.stat().st_size for part in folder.glob("blobs/*.incomplete"))
    deletion.execute()
    shutil.rmtree(folder, ignore_errors=True)  # A repository with no whole file has no revision.
    return deletion.expected_freed_size + unfinished


def _holds_model(repo: str, commit: str) -> bool:
    snapshot = snapshot_folder(repo, commit)
    if not (snapshot / "tokenizer.json").exists():
        return False
    if any((snapshot / name).exists() for name in _WEIGHT_FILES):
        return True
    try:
        shards = set(json.loads((snapshot / _SHARD_INDEX).read_bytes())["weight_map"].values())
        return all((snapshot / name).exists() for name in shards)
    except (OSError, AttributeError, KeyError, TypeError, ValueError):  # It is absent or malformed.
        return False


def _scan() -> "HFCacheInfo":
    from huggingface_hub import HFCacheInfo, constants, scan_cache_dir
    from huggingface_hub.errors import CacheNotFound

    try:
        return scan_cache_dir(constants.HF_HUB_CACHE)
    except CacheNotFound:
        return HFCacheInfo(0, frozenset(), frozenset(), [])
