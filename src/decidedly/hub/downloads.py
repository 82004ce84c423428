"""Fetches files from the Hugging Face hub into its cache."""

import hashlib
import io
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.errors import (
    GatedRepoError,
    HfHubHTTPError,
    HFValidationError,
    LocalEntryNotFoundError,
    RepositoryNotFoundError,
)
from tqdm import tqdm

from decidedly.errors import DecidedlyError, InputError, ModelError
from decidedly.hub.cache import (
    is_downloaded,
    main_is_downloaded,
    repository_folder,
    snapshot_folder,
)
from decidedly.hub.pins import PINNED
from decidedly.progress import Progress

# Else the client asks the hub how to tell which tools drive it, even to read a cached file, and
# Xet reports on each download. The variable of this name is read only at import, maybe long past.
constants.HF_HUB_DISABLE_TELEMETRY = True

# A smaller file arrives too quickly for a bar to be of use.
_SHOWN_BYTES = 10_000_000
_MAX_REASON_CHARS = 200
_SHA256 = re.compile("[0-9a-f]{64}")

# While this has an entry, no download begins. It holds for every thread, as models load on several.
_refusals: list[Callable[[str], DecidedlyError]] = []

_log = logging.getLogger(__name__)


class MissingFileError(InputError):
    """The hub serves no such file for the repository."""


def fetch(repo: str, filename: str, progress: Progress, *, again: bool = False) -> Path:
    """Return a file from the cache without asking the hub, or else download it.

    It lies in a snapshot, whose folder is named for the commit that the file is really from. With
    `again`, a copy in the cache is replaced.
    """
    if _refusals and (again or not is_downloaded(repo)):
        raise _refusals[-1](repo)
    if repo in PINNED:
        try:
            return _fetch(repo, filename, PINNED[repo], progress, again)
        except DecidedlyError as error:
            if not _main_stands_in(repo, error):
                raise
    return _fetch(repo, filename, None, progress, again)


@contextmanager
def refusing_downloads(error_for: Callable[[str], DecidedlyError]) -> Iterator[None]:
    """Within the block, raise the error for a repository in place of downloading its model."""
    _refusals.append(error_for)
    try:
        yield
    finally:
        _refusals.remove(error_for)


def fetch_verified(repo: str, filename: str, progress: Progress) -> Path:
    """Fetch a file of weights, and download it again if the cached copy has been damaged.

    This reads the whole file, so it is for whoever is about to build from it.
    """
    was_cached = is_downloaded(repo)
    path = fetch(repo, filename, progress)
    if was_cached and _is_damaged(path):
        _log.warning(f"The download of {filename} for {repo} is damaged, so it is fetched again.")
        return fetch(repo, filename, progress, again=True)
    return path


def is_served(repo: str) -> bool:
    """Tell whether the hub would hand over the repository's files now."""
    try:
        get_hf_file_metadata(hf_hub_url(repo, "config.json"))
    except Exception:  # It is offline, refused or out of reach: the client has no one error.
        return False
    return True


def _main_stands_in(repo: str, error: DecidedlyError) -> bool:
    """Tell whether the main branch may be used, now that the pinned commit has failed.

    A mirror may serve nothing else, and what it served must go on working with no network. But once
    any file of the pinned commit is here, the rest may not come from another.
    """
    if snapshot_folder(repo, PINNED[repo]).exists():
        return False
    return isinstance(error, MissingFileError) or main_is_downloaded(repo)


def _fetch(repo: str, filename: str, commit: str | None, progress: Progress, again: bool) -> Path:
    """Fetch a file from a commit, or from the main branch if that is None."""
    # The main branch moves. Until the whole model is here, the hub is asked where it stands, or
    # the files that are cached and those that are still to come could be of different commits.
    cache_will_do = commit is not None or main_is_downloaded(repo)
    try:
        if cache_will_do and not again:
            with suppress(LocalEntryNotFoundError):
                return Path(hf_hub_download(repo, filename, revision=commit, local_files_only=True))
        progress(f"Fetching {repo} from Hugging Face", 0, None)
        _delete_abandoned_parts(repo)
        bar = _bar_class(filename, progress)
        return Path(
            hf_hub_download(repo, filename, revision=commit, force_download=again, tqdm_class=bar)
        )
    except Exception as error:  # Xet raises nothing narrower.
        raise _explained(error, repo, filename) from error


def _is_damaged(path: Path) -> bool:
    """Tell whether a cached file differs from the SHA-256 that its blob is named for.

    Only large files are named so, and only where the system has symbolic links.
    """
    blob_name = path.readlink().name if path.is_symlink() else ""
    if not _SHA256.fullmatch(blob_name):
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() != blob_name


def _explained(error: Exception, repo: str, filename: str) -> DecidedlyError:
    """Turn one of the client's errors into a line that says what to do."""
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
    lookup_failed = isinstance(error, LocalEntryNotFoundError)
    cause: BaseException = error
    if lookup_failed and error.__cause__:
        cause = error.__cause__
    status = cause.response.status_code if isinstance(cause, HfHubHTTPError) else None
    if status == 404 or (status == 403 and lookup_failed):
        return MissingFileError(
            f"{repo!r} is not a folder, and Hugging Face serves no {filename} for it."
        )
    first_line = str(cause).strip().partition("\n")[0]
    reason = first_line.partition("?")[0][:_MAX_REASON_CHARS]  # An address's query is signed.
    if lookup_failed or constants.HF_HUB_DISABLE_XET:
        remedy = "Check the name and the connection"
    else:
        remedy = "Try HF_HUB_DISABLE_XET=1"
    return ModelError(
        f"Cannot download {repo} from Hugging Face ({reason}). {remedy}, or pass a folder that "
        "holds the model."
    )


def _bar_class(filename: str, progress: Progress) -> Any:
    """Return a class of progress bar for the client, which draws nothing and tells `progress`."""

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


def _delete_abandoned_parts(repo: str) -> None:
    """Delete downloads that were cut short, which the client never takes up again.

    One that is still under way holds its lock, and is left alone.
    """
    folder = repository_folder(repo)
    for part in folder.glob("blobs/*.incomplete"):
        lock = folder.parent / ".locks" / folder.name / f"{part.name.partition('.')[0]}.lock"
        with suppress(OSError), FileLock(lock, blocking=False):
            part.unlink()
