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
    """Return the folder that holds the checkpoint of a hub repository or of a model folder.

    The small files are fetched first, so that an unusable model is refused before its weights are.
    Nothing is asked for that is not needed, so a whole download can be built with no network.
    """
    folder = checkpoint_without_weights(source, progress)
    if Path(source).is_dir():
        return folder
    if not (folder / "model.safetensors").exists():
        with suppress(MissingFileError):
            fetch(source, "model.safetensors.index.json", progress)
    for path in weight_files(folder):
        fetch_verified(source, path.name, progress)
    return folder


def checkpoint_without_weights(source: str, progress: Progress) -> Path:
    """Return a folder that holds at least a checkpoint's settings, tokenizer and chat template."""
    if Path(source).is_dir():
        return Path(source)
    config_file = fetch(source, "config.json", progress)
    read_config(config_file, source)
    fetch(source, "tokenizer.json", progress)
    _fetch_chat_template(source, progress)
    check_template_does_not_think(config_file.parent, source)
    return config_file.parent


def _fetch_chat_template(repo: str, progress: Progress) -> None:
    """Fetch the template from either of the files that may hold it. A base model has none."""
    with suppress(MissingFileError):
        settings = read_json(fetch(repo, "tokenizer_config.json", progress))
        if settings.get("chat_template") is not None:
            return
    with suppress(MissingFileError):
        fetch(repo, "chat_template.jinja", progress)
