"""Says which files a Hugging Face repository has, on the hub and on this machine."""

from pathlib import Path

from huggingface_hub import HfApi
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

from decidedly.errors import InputError, ModelError
from decidedly.hub.cache import repository_folder

_TIMEOUT_S = 10


def hub_files(repo: str) -> list[str]:
    """Return the names of the files on a repository's main branch."""
    try:
        files = HfApi().model_info(repo, timeout=_TIMEOUT_S).siblings
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise InputError(
            f"{repo!r} is neither a file nor a Hugging Face repository that you can read. "
            "For a private one, log in with `hf auth login`."
        ) from error
    except Exception as error:  # It is offline, refused or out of reach: there is no one error.
        raise ModelError(
            f"Cannot get the list of files in {repo} from Hugging Face. Check the name and the "
            "connection, or pass the path of a file."
        ) from error
    return [file.rfilename for file in files or ()]


def cached_files(repo: str) -> dict[str, Path]:
    """Return the path of each file that the cache holds, by name. The newest download counts."""
    snapshots = repository_folder(repo).glob("snapshots/*/")
    return {
        path.relative_to(snapshot).as_posix(): path
        for snapshot in sorted(snapshots, key=lambda snapshot: snapshot.stat().st_mtime)
        for path in snapshot.rglob("*")
        if path.is_file()
    }
