"""Fits a classifier on texts that have no labels, starting from what the options are called.

Each option has a centre, which begins at the vector of its name. In every round the texts are
shared out among the nearest centres, and each centre moves to the mean of its share. A centre thus
comes to stand for how people really word its option. Labels, where there are any, pull on it too.
"""

import numpy as np
from scipy import sparse

from decidedly.teaching.arrays import EPSILON, FloatArray, softmax

_ROUNDS = 10
# Cosines are multiplied by this for sharing texts out, which makes the shares all but whole.
_SHARING_SCALE = 30.0
# With this scale, a prediction's probability is about its chance of being right.
_PREDICTION_SCALE = 15.0
# A text takes the mean of its own share and those of so many neighbours, which evens out slips.
_NEIGHBOURS = 10
# An option's shares are divided by their total to this power, so that none swallows the others.
_BALANCING_POWER = 0.2
# A name and a labelled text each count as so many unlabelled ones. That holds a rare option's
# centre in place, which would otherwise be drawn in among the texts of a common one.
_NAME_WEIGHT = 3.0
_LABEL_WEIGHT = 4.0
# However many the texts, the name and the labels keep this part in a centre, so that it cannot
# drift to another topic. In that part a label has the second figure's weight beside the name.
_ANCHOR_SHARE = 0.2
_LABEL_WEIGHT_IN_ANCHOR = 0.4
_ROWS_AT_ONCE = 500


class SelfTrainer:
    """Holds the vectors of the unlabelled texts, on which any number of classifiers can be fitted.

    A vector is `n_encoders` unit vectors joined end to end.
    """

    def __init__(self, vectors: FloatArray, n_encoders: int) -> None:
        self._mean = vectors.mean(axis=0)
        self._texts = self._directions(vectors)
        self._neighbour_mean = _neighbour_mean(self._texts)
        self._scale = _PREDICTION_SCALE / n_encoders**0.5

    def fit(
        self, names: FloatArray, labelled: FloatArray, soft_labels: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Return a row of weights and a bias for each option.

        `names` has a vector for each option. `soft_labels` says how much each of the `labelled`
        vectors counts for each option, and both may be empty.
        """
        names = self._directions(names)
        label_sums = soft_labels.T @ self._directions(labelled)
        known_sums = _NAME_WEIGHT * names + _LABEL_WEIGHT * label_sums
        anchors = _unit_length(names + _LABEL_WEIGHT_IN_ANCHOR * label_sums)

        def centres_at(sums: FloatArray) -> FloatArray:
            centres = (1 - _ANCHOR_SHARE) * _unit_length(sums) + _ANCHOR_SHARE * anchors
            return centres.astype(np.float32)

        centres = centres_at(known_sums)
        for _ in range(_ROUNDS):
            shares = self._neighbour_mean @ softmax(_SHARING_SCALE * self._texts @ centres.T)
            shares /= (shares.sum(axis=0) + EPSILON) ** _BALANCING_POWER
            shares /= shares.sum(axis=1, keepdims=True)
            centres = centres_at(known_sums + shares.T @ self._texts)
        weights = self._scale * centres
        return weights, -weights @ self._mean

    def _directions(self, vectors: FloatArray) -> FloatArray:
        """Return unit vectors from the mean text, since what all texts share tells none apart."""
        return _unit_length(vectors - self._mean)


def _unit_length(vectors: FloatArray) -> FloatArray:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + EPSILON))


def _neighbour_mean(texts: FloatArray) -> sparse.csr_array:
    """Return the matrix that averages a value over each text and its nearest neighbours."""
    count = min(_NEIGHBOURS + 1, len(texts))
    blocks = np.split(texts, range(_ROWS_AT_ONCE, len(texts), _ROWS_AT_ONCE))
    nearest = np.vstack([np.argsort(-block @ texts.T)[:, :count].copy() for block in blocks])
    weights = np.full(nearest.size, 1 / count, np.float32)
    row_starts = np.arange(0, nearest.size + 1, count)
    return sparse.csr_array((weights, nearest.ravel(), row_starts), shape=(len(texts), len(texts)))
