"""Finds a model's files, fetching them once, and keeps the graphs that are built from them."""

import hashlib
import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from httpx2 import HTTPError
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import (
    HfHubHTTPError,
    HFValidationError,
    LocalEntryNotFoundError,
    RepositoryNotFoundError,
)
from tqdm import tqdm

from decidedly.engine.checkpoint import Weights, read_shape, weight_files
from decidedly.engine.first_token import write_first_token
from decidedly.engine.graph import Precision, write_graphs
from decidedly.engine.tokens import Tokens
from decidedly.errors import InputError, ModelError
from decidedly.files.documents import read_json
from decidedly.files.folders import cache_folder
from decidedly.progress import Progress

# Raise it whenever `graph.py` would write something else.
_GRAPH_VERSION = 2
_COPIED = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")


def graphs_of(source: str) -> Path:
    """The folder that holds everything built from a hub repository or a model folder."""
    if not Path(source).is_dir():
        return cache_folder() / "graphs" / source.replace("/", "--")
    # A folder's files can change under the same name.
    files = sorted(path for path in Path(source).resolve().iterdir() if path.is_file())
    stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return cache_folder() / "graphs" / hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]


def built_model(source: str, precision: Precision, progress: Progress) -> Path:
    """A folder with all that the engine needs. Once it exists, nothing touches the network."""
    target = graphs_of(source) / f"{precision}-v{_GRAPH_VERSION}"
    if target.exists():
        return target
    original = Path(source) if Path(source).is_dir() else _fetch_checkpoint(source, progress)
    try:
        with _locked(target.with_suffix(".lock"), progress):
            if not target.exists():
                _build(original, target, source, precision, progress)
    except OSError as error:
        raise ModelError(
            f"Cannot build the model in {target.parent}: {error.strerror}. "
            "DECIDEDLY_CACHE names another folder."
        ) from error
    return target


@contextmanager
def _locked(path: Path, progress: Progress) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            progress("Waiting for another run to build the model", 0, None)
    try:
        yield
    finally:
        lock.release()


def _build(
    original: Path, target: Path, source: str, precision: Precision, progress: Progress
) -> None:
    shape = read_shape(original / "config.json", source)
    read_json(original / "tokenizer.json")  # so that a fault is reported in the original
    partial = target.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)  # what a killed build left
    partial.mkdir()
    for name in _COPIED:
        if (original / name).exists():
            shutil.copyfile(original / name, partial / name)
    name = str(original.resolve()) if Path(source).is_dir() else source
    (partial / "source.txt").write_text(name, encoding="utf-8")
    layers, weights = shape.num_hidden_layers, Weights(original, shape)
    progress(f"Building {source}", 0, layers + 1)
    opening, _ = Tokens(partial, shape).chat_around([("system", ["."]), ("user", ["."])])
    write_first_token(partial / "first_token.npz", opening[0], shape, weights)
    write_graphs(
        partial,
        shape,
        weights,
        precision,
        lambda layer: progress(f"Building {source}", layer, layers + 1),
    )
    partial.rename(target)


def _fetch_checkpoint(repo: str, progress: Progress) -> Path:
    config = fetch(repo, "config.json", progress)
    read_shape(config, repo)  # refuse another architecture before its weights are fetched
    fetch(repo, "tokenizer.json", progress)
    # Nothing is asked for that is not needed, so a whole download can be built with no network.
    template = None
    with suppress(_MissingFileError):
        template = read_json(fetch(repo, "tokenizer_config.json", progress)).get("chat_template")
    if template is None:
        with suppress(_MissingFileError):
            fetch(repo, "chat_template.jinja", progress)
    if not (config.parent / "model.safetensors").exists():
        with suppress(_MissingFileError):
            fetch(repo, "model.safetensors.index.json", progress)
    for path in weight_files(config.parent):
        fetch(repo, path.name, progress)
    return config.parent


def fetch(repo: str, filename: str, progress: Progress) -> Path:
    """A file from the Hugging Face hub, or from its cache without asking the hub."""

    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            options.update(file=io.StringIO(), disable=False)
            super().__init__(*args, **options)

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            if self.total and self.total > 1e7:
                progress(f"Downloading {filename} ({self.total / 1e6:,.0f} MB)", self.n, self.total)

    try:
        with suppress(LocalEntryNotFoundError):
            return Path(hf_hub_download(repo, filename, local_files_only=True))
        progress(f"Fetching {repo} from Hugging Face", 0, None)
        return Path(hf_hub_download(repo, filename, tqdm_class=Reporter))
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise InputError(
            f"{repo!r} is neither a folder nor a Hugging Face repository that you can read."
        ) from error
    except (OSError, HTTPError) as error:
        # A mirror's 404 lacks the hub's own error code, and arrives wrapped.
        cause = error.__cause__ if isinstance(error, LocalEntryNotFoundError) else error
        if isinstance(cause, HfHubHTTPError) and cause.response.status_code in (403, 404):
            raise _MissingFileError(
                f"{repo!r} is not a folder, and Hugging Face serves no {filename} for it."
            ) from error
        reason = str(cause or error).strip().partition("\n")[0]
        raise ModelError(
            f"Cannot download {repo} from Hugging Face ({reason}). Check the name and the "
            "connection, or pass a folder that holds the model."
        ) from error


class _MissingFileError(InputError):
    pass
