"""The kinds of features that a classifier can use."""

from enum import StrEnum


class FeatureKind(StrEnum):
    """A way to turn a text into a vector. Taught files and reports hold these values."""

    # A small sentence encoder's vector, which tells topics and intents apart.
    EMBEDDING = "embedding"
    # A multilingual encoder's vector, for texts that are not English.
    MULTILINGUAL_EMBEDDING = "multilingual embedding"
    # Hashed character n-grams, which catch key words and codes, and need no model.
    NGRAMS = "wording"
    # The TF-IDF of words and pairs of words, which suits long texts, and needs no model.
    TFIDF = "tf-idf"
    # A larger sentence encoder's vector, which is better and about six times slower.
    LARGE_EMBEDDING = "large embedding"
    # The judge's hidden state once it has read the question and the text.
    HIDDEN_STATE = "hidden state"
    # The judge's log-probability of each outcome, which is of use even with very few labels.
    PROBABILITIES = "probabilities"


ENCODER_KINDS = frozenset(
    {FeatureKind.EMBEDDING, FeatureKind.MULTILINGUAL_EMBEDDING, FeatureKind.LARGE_EMBEDDING}
)
# These depend on the question as well as on the text, and are by far the slowest.
JUDGE_KINDS = frozenset({FeatureKind.HIDDEN_STATE, FeatureKind.PROBABILITIES})
