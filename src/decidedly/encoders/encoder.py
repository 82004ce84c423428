"""A sentence encoder: texts in, unit vectors out."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from decidedly.encoders.builds import built_encoder
from decidedly.encoders.files import MAX_TOKENS, encoder_files
from decidedly.encoders.runtime import open_session, ort
from decidedly.environment import thread_count
from decidedly.errors import ModelError
from decidedly.hub.revisions import DEFAULT_ENCODER
from decidedly.progress import Progress, quietly

Vectors: TypeAlias = NDArray[np.float32]

_BATCH_TOKENS = 1024


class Encoder:
    """`source` is a hub repository or a folder."""

    def __init__(self, source: str = DEFAULT_ENCODER, progress: Progress = quietly) -> None:
        tokenizer, graph = encoder_files(source, progress)
        thread_count()  # a bad setting is not the files' fault
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._session = _session_for(graph)
        except Exception as error:  # both libraries raise bare Exceptions
            raise ModelError(
                f"{source} needs a readable tokenizer.json and onnx/model.onnx, or in its place "
                "the model.safetensors and config.json of a BERT or MPNet model."
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._known: LRUCache[str, Vectors] = LRUCache(20_000)
        self._lock = threading.Lock()

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """A row for each text: the mean of its first 256 tokens' vectors, at unit length."""
        with self._lock:
            found = self._found(texts)
        return np.array([found[text] for text in texts])

    def _found(self, texts: Sequence[str]) -> dict[str, Vectors]:
        """Only texts of one length share a batch. Unpadded, none depends on its neighbours."""
        found = {text: self._known[text] for text in texts if text in self._known}
        by_length: dict[int, list[tuple[str, Encoding]]] = {}
        for text in dict.fromkeys(texts):
            if text not in found:
                # The tokenizer refuses lone surrogates.
                tokens = self._tokenizer.encode(text.encode(errors="replace").decode())
                by_length.setdefault(len(tokens), []).append((text, tokens))
        for length, alike in by_length.items():
            rows = _BATCH_TOKENS // max(length, 1)
            for start in range(0, len(alike), rows):
                batch = dict(alike[start : start + rows])
                for text, vector in zip(batch, self._embed(list(batch.values())), strict=True):
                    found[text] = self._known[text] = vector.copy()
        return found

    def _embed(self, batch: Sequence[Encoding]) -> Vectors:
        inputs = {
            "input_ids": [each.ids for each in batch],
            "attention_mask": [each.attention_mask for each in batch],
            "token_type_ids": [each.type_ids for each in batch],
        }
        feed = {each.name: np.array(inputs[each.name]) for each in self._session.get_inputs()}
        means = self._session.run(None, feed)[0].mean(axis=1)
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), np.float32)


def _session_for(graph: Path) -> ort.InferenceSession:
    built = built_encoder(graph)
    try:
        return open_session(built)
    except Exception:  # a build that was damaged in the cache is made again
        if isinstance(built, Path):
            built.unlink()
        return open_session(built_encoder(graph))
