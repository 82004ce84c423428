"""A sentence encoder, which turns texts of any length into unit vectors.

A text is read whole, in as many pieces as that takes. Its vectors depend on nothing but the text:
not on the other texts in a call, nor on the calls before.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
from cachetools import LRUCache

from decidedly.encoders.builds import built_encoder
from decidedly.encoders.config import EncoderConfig, read_config
from decidedly.encoders.files import EncoderFiles
from decidedly.encoders.pooling import Vector, Vectors, unit_length
from decidedly.encoders.runtime import ForkSafeSession, encoder_lock
from decidedly.encoders.tokens import Piece, PieceTokenizer, TokenizedText
from decidedly.environment import check_settings
from decidedly.errors import InputError, ModelError
from decidedly.hub.revisions import DEFAULT_ENCODER
from decidedly.progress import Progress, quietly

__all__ = [
    "EMBEDDING_VERSION",
    "Embedding",
    "EmbeddingVersion",
    "Encoder",
    "UnreadableTextError",
    "Vectors",
    "shared_encoder",
]

# A classifier holds only for vectors that are made as those it was fitted on, so whatever stores a
# classifier stores this version too. Version 1 takes the mean over up to 256 tokens at a time,
# whatever the encoder declares, and leaves emoji unknown. Version 2 obeys the encoder, and names
# emoji.
EmbeddingVersion: TypeAlias = Literal[1, 2]
EMBEDDING_VERSION: EmbeddingVersion = 2
_VERSION_1_CONFIG = EncoderConfig(max_tokens=256)

_BATCH_TOKENS = 1024
# Enough for some 20,000 short texts, so that the options of a long menu are read only once.
_CACHE_BYTES = 32_000_000
_MAX_UNKNOWN_SHARE = 0.5


class UnreadableTextError(InputError):
    """Most of a text is in characters that the encoder has no tokens for."""


@dataclass(frozen=True)
class Embedding:
    """The unit vectors of one text."""

    vector: Vector  # the mean of the pieces' vectors, weighted by their token counts
    pieces: Vectors  # a row for each piece, in order
    token_counts: tuple[int, ...]  # of each piece, without the prompt and the special tokens
    unknown_share: float  # of the text's characters, the share that the encoder does not know


class Encoder:
    """The sentence encoder of a hub repository or a folder. Threads and forks may share it."""

    def __init__(
        self,
        source: str = DEFAULT_ENCODER,
        progress: Progress = quietly,
        version: EmbeddingVersion = EMBEDDING_VERSION,
    ) -> None:
        check_settings()  # A bad setting must not be blamed on the encoder's files.
        self.source = source
        self.version = version
        files = EncoderFiles(source, progress)
        # Read before the weights are fetched, so that a refusal costs no large download.
        self._config = _VERSION_1_CONFIG if version == 1 else read_config(files)
        self._session = ForkSafeSession(partial(built_encoder, files.weights().absolute()))
        self._cache: LRUCache[str, Embedding] = LRUCache(_CACHE_BYTES, getsizeof=_size_in_bytes)
        try:
            self._tokenizer = PieceTokenizer(files.tokenizer, self._config, respell=version > 1)
            self.vectors(["a"])  # This shows now whether the files fit together.
        except Exception as error:  # tokenizers and ONNX Runtime raise nothing narrower.
            raise ModelError(
                f"{source} needs a readable tokenizer.json and onnx/model.onnx, or in its place "
                "the model.safetensors and config.json of a BERT or MPNet model."
            ) from error

    def embed(self, texts: Sequence[str]) -> list[Embedding | UnreadableTextError]:
        """Return each text's embedding, or an error in its place if most of it is unknown."""
        results: list[Embedding | UnreadableTextError] = []
        for embedding in self._embeddings(texts):
            if embedding.unknown_share > _MAX_UNKNOWN_SHARE:
                message = f"Most of this text is in characters that {self.source} cannot read."
                results.append(UnreadableTextError(message))
            else:
                results.append(embedding)
        return results

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """Return a row for each text, even for one that is mostly unknown.

        Where an answer rests on the vector alone, use `embed`, which refuses such a text.
        """
        return np.array([embedding.vector for embedding in self._embeddings(texts)])

    def count_tokens(self, text: str) -> int:
        """Return the sum of the token counts of a text's pieces, without running the network."""
        return sum(piece.token_count for piece in self._tokenizer.tokenize(text).pieces)

    def _embeddings(self, texts: Sequence[str]) -> list[Embedding]:
        with encoder_lock():
            found = {text: self._cache[text] for text in texts if text in self._cache}
        new = {text: self._tokenizer.tokenize(text) for text in set(texts) - found.keys()}
        vectors = self._piece_vectors(piece for text in new.values() for piece in text.pieces)
        for text, tokenized in new.items():
            found[text] = _embedding(tokenized, vectors)
            with encoder_lock(), suppress(ValueError):  # It may be larger than the whole cache.
                self._cache[text] = found[text]
        return [found[text] for text in texts]

    def _piece_vectors(self, pieces: Iterable[Piece]) -> dict[Piece, Vector]:
        vectors = {}
        for batch in _batches(pieces):
            ids = np.array([piece.ids for piece in batch], np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            for piece, tokens in zip(batch, self._session.run(inputs), strict=True):
                vectors[piece] = self._config.pooling(tokens)
        return vectors


def _batches(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    """Group the distinct pieces by length. Padding would make a vector depend on its batch."""
    by_length = defaultdict(list)
    for piece in dict.fromkeys(pieces):
        by_length[len(piece.ids)].append(piece)
    for length, same_length in by_length.items():
        batch_size = max(1, _BATCH_TOKENS // max(1, length))
        for start in range(0, len(same_length), batch_size):
            yield same_length[start : start + batch_size]


def _embedding(text: TokenizedText, vectors: dict[Piece, Vector]) -> Embedding:
    pieces = np.array([vectors[piece] for piece in text.pieces], np.float32)
    token_counts = tuple(piece.token_count for piece in text.pieces)
    pieces.flags.writeable = False  # Callers share it through the cache.
    if len(pieces) == 1:
        vector = pieces[0]
    else:
        vector = unit_length(np.average(pieces, axis=0, weights=token_counts))
        vector.flags.writeable = False
    return Embedding(vector, pieces, token_counts, text.unknown_share)


def _size_in_bytes(embedding: Embedding) -> int:
    return embedding.pieces.nbytes


# Enough for the default, the large and the multilingual encoder, and one of the user's own.
_loaded: LRUCache[tuple[str, EmbeddingVersion], Encoder] = LRUCache(4)


def shared_encoder(
    source: str = DEFAULT_ENCODER,
    progress: Progress = quietly,
    version: EmbeddingVersion = EMBEDDING_VERSION,
) -> Encoder:
    """Return an encoder that stays loaded, so that a program that asks in a loop loads it once."""
    key = (str(Path(source).resolve()) if Path(source).is_dir() else source, version)
    with encoder_lock():
        encoder = _loaded.get(key)
    if encoder is None:
        encoder = Encoder(source, progress, version)  # A download must not hold the lock.
        with encoder_lock():
            encoder = _loaded.setdefault(key, encoder)
    return encoder
