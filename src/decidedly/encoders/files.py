"""Finds a sentence encoder's files, in a folder or on the Hugging Face hub."""

import hashlib
from contextlib import suppress
from pathlib import Path

from decidedly.files.folders import cache_folder
from decidedly.hub.downloads import MissingFileError, fetch, is_served
from decidedly.hub.revisions import LARGE_ENCODER
from decidedly.progress import Progress

MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_EXPORT = "onnx/model.onnx"
_CHECKPOINT = "model.safetensors"


class EncoderFiles:
    """The files of one encoder, each fetched when it is first asked for.

    `source` is a hub repository or a folder.
    """

    def __init__(self, source: str, progress: Progress) -> None:
        self.source = source
        self._progress = progress
        self._is_folder = Path(source).is_dir()
        self.tokenizer = self._path("tokenizer.json")
        self._folder = self.tokenizer.parent

    def weights(self) -> Path:
        """Return the path of the encoder's ONNX export, or else of its checkpoint."""
        if self._prefers_export():
            with suppress(MissingFileError):
                return self._path(_EXPORT)
        self._path("config.json")  # A checkpoint cannot be read without it.
        return self._path(_CHECKPOINT)

    def optional(self, name: str) -> Path | None:
        """Return the path of a file, or None if the encoder has none of that name.

        That a repository lacks a file is noted in the cache, so that later runs need no network.
        """
        if (self._folder / name).exists():
            return self._folder / name
        # A repository's folder is named after its commit, so a note never outlives its truth.
        digest = hashlib.sha256(f"{self.source}/{self._folder.name}/{name}".encode()).hexdigest()
        note = cache_folder() / "encoders" / f"{digest[:16]}.missing"
        if self._is_folder or note.exists():
            return None
        try:
            return self._path(name)
        except MissingFileError:
            if not is_served(self.source):  # A proxy that refuses every file says nothing of this.
                raise
        with suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.touch()
        return None

    def _prefers_export(self) -> bool:
        """Return whether to look for an export. Weights that are here already spare a download.

        Not every mirror has the exports of the large and the multilingual encoder, so their
        checkpoints are fetched everywhere.
        """
        if self.source == LARGE_ENCODER:
            return False
        if (self._folder / _EXPORT).exists():
            return True
        if self._is_folder or (self._folder / _CHECKPOINT).exists():
            return False
        return self.source != MULTILINGUAL_ENCODER

    def _path(self, name: str) -> Path:
        if self._is_folder:
            return Path(self.source, name)
        return fetch(self.source, name, self._progress)
