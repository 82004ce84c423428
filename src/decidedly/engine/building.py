"""Builds a model once, in such a way that a crash or a second process cannot spoil the build."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from decidedly.engine.builds import build_path, is_intact, remove_older_formats, seal
from decidedly.engine.checkpoints.config import read_config
from decidedly.engine.checkpoints.fetching import checkpoint_of
from decidedly.engine.checkpoints.tensors import CheckpointTensors
from decidedly.engine.checkpoints.thinking import check_template_does_not_think
from decidedly.engine.quantising import quantise_checkpoint
from decidedly.environment import check_settings
from decidedly.errors import ModelError
from decidedly.files.documents import read_json
from decidedly.hub.revisions import folder_revision
from decidedly.progress import Progress

_COPIED = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
# A run that waits for another reports this often, and each report is a chance to give up.
_REPORT_EVERY_S = 0.2

_log = logging.getLogger(__name__)


def built_model(source: str, progress: Progress) -> Path:
    """Return a folder with all that the engine needs, fetching and building the model if it must.

    While the build is intact, nothing touches the network.
    """
    check_settings()  # A bad setting should not wait for a long download.
    build = build_path(source)
    if is_intact(build):
        return build
    checkpoint = checkpoint_of(source, progress)
    try:
        with _locked(build.with_suffix(".lock"), progress):
            if not is_intact(build):  # Another run may have made it while this one waited.
                _make_build(build, checkpoint, source, progress)
    except OSError as error:
        raise ModelError(
            f"Cannot build the model in {build.parent}: {error.strerror}. "
            "DECIDEDLY_CACHE names another folder."
        ) from error
    return build


@contextmanager
def _locked(path: Path, progress: Progress) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=_REPORT_EVERY_S)
        except Timeout:
            progress("Waiting for another run to build the model", 0, None)
    try:
        yield
    finally:
        lock.release()


def _make_build(build: Path, checkpoint: Path, source: str, progress: Progress) -> None:
    """Write a build beside its place, and move it there only when it is finished."""
    if build.exists():
        _log.warning(f"The build of {source} is damaged, so it is made again.")
    partial = build.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)  # A killed build leaves this behind.
    partial.mkdir()
    try:
        _write_files(partial, checkpoint, source, progress)
        shutil.rmtree(build, ignore_errors=True)
        partial.rename(build)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    remove_older_formats(build)


def _write_files(folder: Path, checkpoint: Path, source: str, progress: Progress) -> None:
    # These read the originals, so that an error names a file that the user can put right.
    config = read_config(checkpoint / "config.json", source)
    read_json(checkpoint / "tokenizer.json")
    check_template_does_not_think(checkpoint, source)
    tensors = CheckpointTensors(checkpoint, config)

    for name in _COPIED:
        if (checkpoint / name).exists():
            shutil.copyfile(checkpoint / name, folder / name)

    layers_done = count()

    def report_layer() -> None:
        # The head counts as one more layer.
        progress(f"Building {source}", next(layers_done), config.num_hidden_layers + 1)

    quantise_checkpoint(folder, source, config, tensors, report_layer)
    # The hub's cache names a snapshot's folder for its commit.
    revision = folder_revision(checkpoint) if Path(source).is_dir() else checkpoint.name
    seal(folder, source, revision)
