"""What is taken from a text with no model. Taught files depend on every detail of it."""

import hashlib
import re
import unicodedata
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from decidedly.protocol.questions import Content, compact_json
from decidedly.teaching.heads import Matrix

BUCKETS = 4096
DIGEST_BYTES = 6

_MOST_WORDS = 4000
_WORD = re.compile(r"\w{1,40}|[^\w\s]")


def text_of(content: Content | None) -> str:
    def inline(value: object) -> str:
        return value if isinstance(value, str) else compact_json(value)

    if isinstance(content, dict):
        # A JSON object's order means nothing, so it must not reach the answer.
        filled = sorted((key, it) for key, it in content.items() if it not in (None, ""))
        text = "\n".join(f"{key}: {inline(value)}" for key, value in filled)
    else:
        text = "\n".join(map(inline, content)) if isinstance(content, list) else content or ""
    return text.encode(errors="replace").decode().strip()


def digest(text: str) -> bytes:
    """The same for texts that differ only in letter case and spacing."""
    return hashlib.sha256(" ".join(_folded(text).split()).encode()).digest()[:DIGEST_BYTES]


def letter_runs(texts: Sequence[str]) -> Matrix:
    """Each text's runs of three to five letters within a word, hashed, at unit length."""
    rows = np.zeros((len(texts), BUCKETS), np.float32)
    for row, text in zip(rows, texts, strict=True):
        words = _WORD.findall(_folded(text))[:_MOST_WORDS]
        hashed = [bucket for word in words for bucket in _buckets(word)]
        buckets, counts = np.unique(np.array(hashed, np.intp), return_counts=True)
        weights = 1 + np.log(counts)
        row[buckets] = weights / np.linalg.norm(weights)
    return rows


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


@lru_cache(20_000)
def _buckets(word: str) -> tuple[int, ...]:
    padded = f" {word} "
    runs = (padded[at : at + n] for n in (3, 4, 5) for at in range(len(padded) - n + 1))
    return tuple(zlib.crc32(run.encode()) % BUCKETS for run in runs)
