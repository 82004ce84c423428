"""The kinds of features that a classifier can use."""

from enum import StrEnum


class FeatureKind(StrEnum):
    """A way to turn a text into a vector. Taught files and reports hold these values."""

    # A small sentence encoder's vector, which tells topics and intents apart.
    EMBEDDING = "embedding"
    # Hashed character n-grams, which catch key words and codes, and need no model.
    NGRAMS = "wording"
    # A larger sentence encoder's vector, which is better and about six times slower.
    LARGE_EMBEDDING = "large embedding"
    # The judge's hidden state once it has read the question and the text.
    HIDDEN_STATE = "hidden state"
    # The judge's log-probability of each outcome, which is of use even with very few labels.
    PROBABILITIES = "probabilities"


ENCODER_KINDS = frozenset({FeatureKind.EMBEDDING, FeatureKind.LARGE_EMBEDDING})
# These depend on the question as well as on the text, and are by far the slowest.
JUDGE_KINDS = frozenset({FeatureKind.HIDDEN_STATE, FeatureKind.PROBABILITIES})
