"""Files from the Hugging Face hub, and the space that they take in its cache."""

import io
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import (
    HFCacheInfo,
    constants,
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    scan_cache_dir,
)
from huggingface_hub.errors import (
    CacheNotFound,
    GatedRepoError,
    HfHubHTTPError,
    HFValidationError,
    LocalEntryNotFoundError,
    RepositoryNotFoundError,
)
from tqdm import tqdm

from decidedly.errors import DecidedlyError, InputError, ModelError
from decidedly.progress import Progress

# Else the client asks the hub how to tell which tools drive it, even to read a cached file, and
# Xet reports on each download. The variable of this name is read only at import, maybe long past.
constants.HF_HUB_DISABLE_TELEMETRY = True

# The revisions that were calibrated and measured.
PINNED = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
    "HuggingFaceTB/SmolLM3-3B": "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
}

_SHOWN_BYTES = 10_000_000


class MissingFileError(InputError):
    pass


def fetch(repo: str, filename: str, progress: Progress) -> Path:
    """A file from the hub, or from its cache without asking the hub."""
    if repo in PINNED:
        with suppress(MissingFileError):  # a mirror may serve nothing but the main branch
            return _fetch(repo, filename, PINNED[repo], progress)
    return _fetch(repo, filename, None, progress)


def is_served(repo: str) -> bool:
    """Whether the hub would hand over the repository's files now."""
    try:
        get_hf_file_metadata(hf_hub_url(repo, "config.json"))
    except Exception:  # offline, refused or out of reach: the client has no one error for them
        return False
    return True


def _fetch(repo: str, filename: str, revision: str | None, progress: Progress) -> Path:
    try:
        with suppress(LocalEntryNotFoundError):
            return Path(hf_hub_download(repo, filename, revision=revision, local_files_only=True))
        progress(f"Fetching {repo} from Hugging Face", 0, None)
        _drop_abandoned(repo)
        bar = _bar(filename, progress)
        return Path(hf_hub_download(repo, filename, revision=revision, tqdm_class=bar))
    except Exception as error:  # Xet raises nothing narrower
        raise _explained(error, repo, filename) from error


def _explained(error: Exception, repo: str, filename: str) -> DecidedlyError:
    if isinstance(error, GatedRepoError):
        return InputError(
            f"{repo} is gated: accept its terms on Hugging Face, then log in with "
            "`hf auth login` or set HF_TOKEN."
        )
    if isinstance(error, HFValidationError | RepositoryNotFoundError):
        return InputError(
            f"{repo!r} is neither a folder nor a Hugging Face repository that you can read. "
            "For a private one, log in with `hf auth login`."
        )
    # A failure to find the file arrives wrapped, and a mirror's lacks the hub's own error code.
    found = not isinstance(error, LocalEntryNotFoundError)
    cause = error if found else error.__cause__ or error
    reason = str(cause).strip().partition("\n")[0].partition("?")[0][:200]  # a query is signed
    status = cause.response.status_code if isinstance(cause, HfHubHTTPError) else None
    if status == 404 or (status == 403 and not found):
        return MissingFileError(
            f"{repo!r} is not a folder, and Hugging Face serves no {filename} for it."
        )
    by_xet = found and not constants.HF_HUB_DISABLE_XET
    remedy = "Try HF_HUB_DISABLE_XET=1" if by_xet else "Check the name and the connection"
    return ModelError(
        f"Cannot download {repo} from Hugging Face ({reason}). {remedy}, or pass a folder that "
        "holds the model."
    )


def _bar(filename: str, progress: Progress) -> Any:
    class Bar(tqdm):  # type: ignore[type-arg]
        """Xet counts bytes received and bytes written: on one bar if it has `update_transfer`."""

        received = 0.0

        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            options.update(file=io.StringIO(), disable=False)
            super().__init__(*args, **options)

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            if self.total and self.total > _SHOWN_BYTES:
                done = min(self.total, max(self.n, self.received))
                progress(f"Downloading {filename} ({self.total / 1e6:,.0f} MB)", done, self.total)

        def update_transfer(self, n: float) -> None:
            self.received += n
            self.update(0)

        def set_transfer_postfix_str(self, *args: Any, **options: Any) -> None:
            pass

    return Bar


def _folder(repo: str) -> Path:
    return Path(constants.HF_HUB_CACHE, f"models--{repo.replace('/', '--')}")


def _drop_abandoned(repo: str) -> None:
    """A download that was cut short is never taken up again. One under way holds its lock."""
    folder = _folder(repo)
    for part in folder.glob("blobs/*.incomplete"):
        lock = folder.parent / ".locks" / folder.name / f"{part.name.partition('.')[0]}.lock"
        with suppress(OSError), FileLock(lock, blocking=False):
            part.unlink()


def downloaded_bytes() -> dict[str, int]:
    return {it.repo_id: it.size_on_disk for it in _scan().repos if it.repo_type == "model"}


def remove_download(repo: str) -> int:
    """Gives the bytes freed. Under Xet the weights lie outside the repository's own folder."""
    cache, folder = _scan(), _folder(repo)
    own = frozenset(it for it in cache.repos if it.repo_path.name == folder.name)
    revisions = [revision.commit_hash for it in own for revision in it.revisions]
    # A fork has the same revisions, and is not ours to delete.
    deletion = replace(cache, repos=own).delete_revisions(*revisions)
    unfinished = sum(part.stat().st_size for part in folder.glob("blobs/*.incomplete"))
    deletion.execute()
    shutil.rmtree(folder, ignore_errors=True)  # one with no whole file has no revision
    return deletion.expected_freed_size + unfinished


def _scan() -> HFCacheInfo:
    try:
        return scan_cache_dir(constants.HF_HUB_CACHE)
    except CacheNotFound:
        return HFCacheInfo(0, frozenset(), frozenset(), [])
