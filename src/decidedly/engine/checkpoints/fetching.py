"""Finds a checkpoint's files, and downloads those that are not on this machine."""

from contextlib import suppress
from pathlib import Path

from decidedly.engine.checkpoints.config import read_config
from decidedly.engine.checkpoints.tensors import weight_files
from decidedly.engine.checkpoints.thinking import check_template_does_not_think
from decidedly.files.documents import read_json
from decidedly.hub.downloads import MissingFileError, fetch, fetch_verified
from decidedly.progress import Progress


def checkpoint_of(source: str, progress: Progress) -> Path:
    """Return the folder that holds the checkpoint of a hub repository or of a model folder."""
    if Path(source).is_dir():
        return Path(source)
    return _fetch_checkpoint(source, progress)


def _fetch_checkpoint(repo: str, progress: Progress) -> Path:
    """Fetch the small files first, so that an unusable model is refused before its weights are.

    Nothing is asked for that is not needed, so a whole download can be built with no network.
    """
    config_file = fetch(repo, "config.json", progress)
    snapshot = config_file.parent
    read_config(config_file, repo)
    fetch(repo, "tokenizer.json", progress)
    _fetch_chat_template(repo, progress)
    check_template_does_not_think(snapshot, repo)
    if not (snapshot / "model.safetensors").exists():
        with suppress(MissingFileError):
            fetch(repo, "model.safetensors.index.json", progress)
    for path in weight_files(snapshot):
        fetch_verified(repo, path.name, progress)
    return snapshot


def _fetch_chat_template(repo: str, progress: Progress) -> None:
    """Fetch the template from either of the files that may hold it. A base model has none."""
    with suppress(MissingFileError):
        settings = read_json(fetch(repo, "tokenizer_config.json", progress))
        if settings.get("chat_template") is not None:
            return
    with suppress(MissingFileError):
        fetch(repo, "chat_template.jinja", progress)
