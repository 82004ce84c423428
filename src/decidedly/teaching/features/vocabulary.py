"""TF-IDF features: how often a text has each word and pair of words, weighted by their rarity."""

import math
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from pydantic import BaseModel, FiniteFloat, model_validator

from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.features.texts import words_of

# A term that only one text has teaches little, and in a taught file it would give that text away.
_MIN_TEXTS = 2
_MAX_TERMS = 10_000
_IDF_DECIMALS = 3


def term_hashes(text: str) -> list[int]:
    """Return a hash of each word of a text, and of each pair of neighbouring words."""
    words = words_of(text)
    terms = [*words, *map(" ".join, pairwise(words))]
    return [zlib.crc32(term.encode()) for term in terms]


class Vocabulary(BaseModel, frozen=True):
    """The hashes of the terms that a classifier knows, and the inverse frequency of each."""

    terms: tuple[int, ...]
    idf: tuple[FiniteFloat, ...]

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if len(self.terms) != len(self.idf):
            raise ValueError("its terms and their weights differ in number")
        return self

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        """Return the commonest terms of texts that are no copies of each other."""
        counts = Counter(term for text in texts for term in sorted(set(term_hashes(text))))
        kept = sorted(term for term, count in counts.most_common(_MAX_TERMS) if count >= _MIN_TEXTS)
        idf = (1 + math.log((1 + len(texts)) / (1 + counts[term])) for term in kept)
        return cls(terms=tuple(kept), idf=tuple(round(value, _IDF_DECIMALS) for value in idf))

    def vectors(self, texts: Sequence[str]) -> FloatArray:
        """Return a unit vector for each text, or zeros for one that has none of the terms."""
        vectors = np.zeros((len(texts), len(self.terms)), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for term, count in Counter(term_hashes(text)).items():
                column = self._columns.get(term)
                if column is not None:
                    vector[column] = (1 + math.log(count)) * self.idf[column]
            vector /= np.linalg.norm(vector) or 1
        return vectors

    @cached_property
    def _columns(self) -> dict[int, int]:
        return {term: column for column, term in enumerate(self.terms)}
