"""Fits the region in which the labelled texts lie, outside which no answer is sure."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from decidedly.teaching.arrays import EPSILON, BoolArray, FloatArray
from decidedly.teaching.selection.targets import Targets

# Small clusters tell strangers about as well as the nearest labelled text would. One with fewer
# than the least number of texts is dropped, since its centre would give them away.
_TEXTS_PER_CLUSTER = 5
_MIN_TEXTS_PER_CLUSTER = 3
_MAX_CLUSTERS = 200
# The edge is drawn so that the first share of held-out texts falls outside it. Unrelated texts
# reach a cosine of about a third by chance, so up to the second share is given up to keep them out.
_SHARES_OUTSIDE = (0.04, 0.1)
_CHANCE_SIMILARITY = 1 / 3
_DECIMALS = 4


class FittedRegion(NamedTuple):
    """The centres and edge of a region, and whether each text was inside it while held out."""

    centres: FloatArray
    least_similarity: float
    is_familiar: BoolArray


def fit_region(vectors: FloatArray, targets: Targets) -> FittedRegion | None:
    """Return the region of the examples that are no near copies, or None if they are too few."""
    vectors = vectors[: targets.n_originals]
    centres = _cluster_centres(vectors)
    if len(centres) == 0:
        return None
    similarities = np.zeros(len(vectors))
    for held_out in targets.held_out_masks(len(vectors)):
        cosines = vectors[held_out] @ _cluster_centres(vectors[~held_out]).T
        similarities[held_out] = cosines.max(axis=1, initial=0)
    # Rows that were chosen for being hard are often strange, and would draw the edge too far out.
    usual = similarities[: targets.n_counted or None]
    lowest, highest = np.quantile(usual, _SHARES_OUTSIDE)
    least = round(float(np.clip(_CHANCE_SIMILARITY, lowest, highest)), _DECIMALS)
    return FittedRegion(centres, least, similarities >= least)


def _cluster_centres(vectors: FloatArray) -> FloatArray:
    """Return the unit vectors of the centres of the clusters that have enough texts."""
    if len(vectors) < _MIN_TEXTS_PER_CLUSTER:
        return vectors[:0]
    n_clusters = min(_MAX_CLUSTERS, max(1, len(vectors) // _TEXTS_PER_CLUSTER))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        k_means = KMeans(n_clusters, n_init=1, random_state=0).fit(vectors)
    sizes = np.bincount(k_means.labels_, minlength=n_clusters)
    centres = k_means.cluster_centers_[sizes >= _MIN_TEXTS_PER_CLUSTER]
    return np.asarray(centres / (np.linalg.norm(centres, axis=1, keepdims=True) + EPSILON))
