"""What is computed from a text without any model: its canonical form, digest and n-grams.

Taught files depend on every detail of these functions. A change to one changes their answers.
"""

import hashlib
import re
import unicodedata
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from decidedly.protocol.questions import Content
from decidedly.protocol.texts import as_text
from decidedly.teaching.arrays import FloatArray

NGRAM_BUCKETS = 4096

_NGRAM_LENGTHS = (3, 4, 5)
_DIGEST_BYTES = 6
_CACHED_WORDS = 20_000
# A mark of punctuation counts as a word, and a very long word as several.
_WORD = re.compile(r"\w{1,40}|[^\w\s]")


def canonical_text(content: Content | None) -> str:
    """Return the text that features are computed from, which is the same for equal states.

    The order of an object's keys and its empty fields mean nothing, so they must not reach a
    classifier. A lone surrogate, which no tokenizer takes, becomes a question mark.
    """
    if isinstance(content, dict):
        content = {key: content[key] for key in sorted(content) if content[key] not in (None, "")}
    return as_text(content).encode(errors="replace").decode().strip()


def text_digest(text: str) -> bytes:
    """Return a short hash that is the same for texts that differ only in case and spacing."""
    words = _fold_case(text).split()
    return hashlib.sha256(" ".join(words).encode()).digest()[:_DIGEST_BYTES]


def words_of(text: str) -> list[str]:
    """Return a text's words and marks of punctuation, in lower case."""
    return _WORD.findall(_fold_case(text))


def hashed_ngrams(texts: Sequence[str]) -> FloatArray:
    """Return a unit vector for each text, of log-scaled counts of its words' character n-grams."""
    vectors = np.zeros((len(texts), NGRAM_BUCKETS), np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        hashes = [bucket for word in words_of(text) for bucket in _ngram_buckets(word)]
        buckets, counts = np.unique(np.array(hashes, np.intp), return_counts=True)
        weights = 1 + np.log(counts)
        vector[buckets] = weights / np.linalg.norm(weights)
    return vectors


def _fold_case(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


@lru_cache(_CACHED_WORDS)
def _ngram_buckets(word: str) -> tuple[int, ...]:
    """Return the bucket of each n-gram of a word, with a space marking either end of it."""
    padded = f" {word} "
    ngrams = [
        padded[start : start + length]
        for length in _NGRAM_LENGTHS
        for start in range(len(padded) - length + 1)
    ]
    return tuple(zlib.crc32(ngram.encode()) % NGRAM_BUCKETS for ngram in ngrams)
