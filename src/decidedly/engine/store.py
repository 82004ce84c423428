"""Finds a model's files, fetching them once, and keeps what is built from them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from decidedly.engine.building import write_build
from decidedly.engine.builds import graphs_of, is_whole, list_contents
from decidedly.engine.checkpoints.checkpoint import Weights, read_shape, weight_files
from decidedly.environment import check_settings
from decidedly.errors import ModelError
from decidedly.files.documents import read_json
from decidedly.hub.downloads import MissingFileError, fetch
from decidedly.progress import Progress

# Raise it whenever a build would hold something else, or a pass would compute something else.
_BUILD = "int8-v5"
_COPIED = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")


def built_model(source: str, progress: Progress) -> Path:
    """A folder with all that the engine needs. While it is whole, nothing touches the network."""
    check_settings()  # before a long download
    target = graphs_of(source) / _BUILD
    if is_whole(target):
        return target
    original = checkpoint_of(source, progress)
    try:
        with _locked(target.with_suffix(".lock"), progress):
            if not is_whole(target):
                _build(original, target, source, progress)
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


def _build(original: Path, target: Path, source: str, progress: Progress) -> None:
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
    done, steps = count(), shape.num_hidden_layers + 1
    weights = Weights(original, shape)
    progress(f"Building {source}", 0, steps)
    write_build(partial, shape, weights, lambda: progress(f"Building {source}", next(done), steps))
    list_contents(partial)
    shutil.rmtree(target, ignore_errors=True)  # a damaged build
    partial.rename(target)
    for earlier in target.parent.glob("int8-v*/"):
        if earlier.name < target.name:  # gigabytes that nothing reads any more
            shutil.rmtree(earlier, ignore_errors=True)


def checkpoint_of(source: str, progress: Progress) -> Path:
    return Path(source) if Path(source).is_dir() else _fetch_checkpoint(source, progress)


def _fetch_checkpoint(repo: str, progress: Progress) -> Path:
    config = fetch(repo, "config.json", progress)
    read_shape(config, repo)  # refuse another architecture before its weights are fetched
    fetch(repo, "tokenizer.json", progress)
    # Nothing is asked for that is not needed, so a whole download can be built with no network.
    template = None
    with suppress(MissingFileError):
        template = read_json(fetch(repo, "tokenizer_config.json", progress)).get("chat_template")
    if template is None:
        with suppress(MissingFileError):
            fetch(repo, "chat_template.jinja", progress)
    if not (config.parent / "model.safetensors").exists():
        with suppress(MissingFileError):
            fetch(repo, "model.safetensors.index.json", progress)
    for path in weight_files(config.parent):
        fetch(repo, path.name, progress)
    return config.parent
