"""Finds the labelled texts that are nearly alike, such as a message sent again with "Thanks" added.

A classifier that has seen one of them knows the label of the others, whether or not it has learned
anything. So they must be held out together, and are only one piece of evidence.

Two texts are near copies if most of their words are shared, with rare words counting for more than
common ones. A greeting or a notice that many texts have therefore neither joins nor parts them.
"""

import unicodedata
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache

import numpy as np
import regex
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import CountVectorizer

# This is the share of two texts' weight that must be in words that both have (Dice's coefficient).
_MIN_SHARED = 0.8
# Less will do between a text and its nearest. Between any two, it would chain up a whole topic.
_MIN_SHARED_WITH_NEAREST = 0.75
# A word weighs the logarithm of its rarity, up to this, so that one name cannot outweigh the rest.
_MAX_WORD_WEIGHT = 3.0
# A group with this share of all texts, in which this share of the labels dissent, is a form whose
# numbers decide the answer, such as "Reading: 41".
_FORM_SHARE_OF_TEXTS = 0.2
_FORM_SHARE_OF_DISSENT = 0.05
_PAIRS_AT_ONCE = 4_000_000

# Scripts that have no spaces are compared by pairs of characters, and an emoji counts as a word.
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{1,2}"
    r"|\w+|\p{Extended_Pictographic}"
)
# A reference number, a date, a code or an address. The look-behind keeps the search linear.
_IDENTIFIER = regex.compile(r"(?<![a-z0-9._@/:-])[a-z._/:-]*+[0-9@][a-z0-9._@/:-]*+")


def near_copy_groups(texts: Sequence[str], labels: Sequence[Hashable]) -> NDArray[np.intp]:
    """Return a number for each text, which it shares with its near copies and with theirs."""
    groups = _connected(tuple(texts), mask_identifiers=True).copy()
    sizes = np.bincount(groups)
    for group in np.flatnonzero(sizes > _FORM_SHARE_OF_TEXTS * len(texts)):
        members = np.flatnonzero(groups == group).tolist()
        agreeing = max(Counter(labels[member] for member in members).values())
        if agreeing <= (1 - _FORM_SHARE_OF_DISSENT) * len(members):
            form = tuple(texts[member] for member in members)
            groups[members] = groups.max() + 1 + _connected(form, mask_identifiers=False)
    return groups


@lru_cache(maxsize=2)  # The questions of one table usually have the same texts.
def _connected(texts: tuple[str, ...], *, mask_identifiers: bool) -> NDArray[np.intp]:
    """Return the connected components of the graph that links each text to its near copies."""
    vectorizer = CountVectorizer(analyzer=lambda text: _words(text, mask_identifiers), binary=True)
    has_word = sparse.csr_array(vectorizer.fit_transform(texts), dtype=np.float32)
    word_weights = np.log((len(texts) + 1) / has_word.sum(axis=0)).clip(max=_MAX_WORD_WEIGHT)
    weighted = sparse.csr_array(has_word * word_weights)
    totals = weighted.sum(axis=1)

    links = []
    step = max(1, _PAIRS_AT_ONCE // len(texts))
    for start in range(0, len(texts), step):
        shared = (weighted[start : start + step] @ has_word.T).toarray()
        shared /= (totals[start : start + step, None] + totals) / 2
        np.fill_diagonal(shared[:, start:], 0)
        needed = shared.max(axis=1, keepdims=True).clip(_MIN_SHARED_WITH_NEAREST, _MIN_SHARED)
        links.append(sparse.csr_array(shared >= needed))
    _, components = connected_components(sparse.vstack(links), directed=False)
    return np.asarray(components, np.intp)


def _words(text: str, mask_identifiers: bool) -> list[str]:
    """Return the words of a text, or the text itself if it has none."""
    text = unicodedata.normalize("NFKC", text).casefold()
    masked = _IDENTIFIER.sub(" 0 ", text) if mask_identifiers else text
    return _WORD.findall(masked) or ["".join(text.split())]
