"""Tells the texts that are like the labelled ones from strangers, of which labels say nothing.

A classifier's probabilities only compare its outcomes, so it can be certain about a text that
belongs to none. `selection/regions.py` fits what is kept here.
"""

import numpy as np
from pydantic import BaseModel, FiniteFloat, PositiveInt

from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.classifier import StoredMatrix
from decidedly.teaching.features.kinds import FeatureKind

# A text that is this many times as long as any labelled one is a stranger, whatever it is about.
_MAX_LENGTH_RATIO = 3


class FamiliarRegion(BaseModel, frozen=True):
    """Where the labelled texts lie: near the centres of their clusters.

    Each centre is the mean of several different texts, so none gives a text away.
    """

    features: FeatureKind  # the kind of vectors that the centres are
    centres: StoredMatrix
    least_similarity: FiniteFloat  # a familiar text has this cosine with some centre, or more
    longest_chars: PositiveInt  # the length of the longest labelled text

    def similarity(self, vectors: FloatArray) -> FloatArray:
        """Return the cosine of a unit vector, or of each of several, with the nearest centre."""
        return np.asarray((vectors @ self.centres.T).max(axis=-1))

    def is_far_longer(self, text: str) -> bool:
        """Return whether a text is far longer than any that was labelled."""
        return len(text) > _MAX_LENGTH_RATIO * self.longest_chars

    def holds(self, text: str, vector: FloatArray) -> bool:
        """Return whether a text is like the labelled ones."""
        is_near = bool(self.similarity(vector) >= self.least_similarity)
        return is_near and not self.is_far_longer(text)
