"""Cross-validates what a user could fit in a second without any model: an SVM on TF-IDF."""

import warnings

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.examples import Examples
from decidedly.teaching.features.vocabulary import term_hashes


def tfidf_predictions(examples: Examples) -> FloatArray:
    """Return a row for each example, with a one for the outcome that the other folds predict."""
    targets = examples.targets
    features = TfidfVectorizer(analyzer=term_hashes, sublinear_tf=True).fit_transform(
        examples.texts
    )
    labels = targets.accepted.argmax(axis=1)
    predicted = np.zeros(len(examples), np.intp)
    for held_out in targets.held_out_masks(len(examples)):
        seen = np.unique(labels[~held_out])
        if len(seen) > 1:
            with warnings.catch_warnings(action="ignore"):  # of convergence, and of few labels
                svm = LinearSVC(random_state=0).fit(features[~held_out], labels[~held_out])
            predicted[held_out] = svm.predict(features[held_out])
        elif len(seen) == 1:
            predicted[held_out] = seen[0]
    return np.eye(targets.n_outcomes)[predicted]
