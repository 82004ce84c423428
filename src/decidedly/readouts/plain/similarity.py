"""How much a text resembles each option of a menu, by a sentence encoder."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from decidedly.readouts.plain.profiles import Column
from decidedly.readouts.probes import Floats

# Sentence encoders are trained on a softmax over cosines at this scale.
SCALE = 20.0

# The larger, the less is made of what sets similar options apart.
_RIDGE = 10.0
# An option like these resembles no text that it is right for.
_CATCH_ALLS = ("none of these", "none of the above", "other", "something else", "unknown")
_CATCH_ALL_COSINE = 0.6


class TextEncoder(Protocol):
    """What the readouts need of a sentence encoder."""

    def vectors(self, texts: Sequence[str]) -> Floats:
        """Return a unit vector for each text."""


# It returns None where no encoder can be had.
EncoderLoader: TypeAlias = Callable[[], TextEncoder | None]


class Resemblance(NamedTuple):
    scores: Column
    catch_alls: NDArray[np.bool_]


class Likeness:
    """Loads the encoder when a menu first needs it. Without it, spellings are compared."""

    def __init__(self, load_encoder: EncoderLoader | None) -> None:
        self._load_encoder = load_encoder
        self._measure = lru_cache(64)(self._measure_for)

    def __call__(self, text: str, options: tuple[str, ...]) -> Resemblance:
        return self._measure(options)(text)

    @cached_property
    def _embedder(self) -> TextEncoder | None:
        return self._load_encoder() if self._load_encoder else None

    def _measure_for(self, options: tuple[str, ...]) -> Callable[[str], Resemblance]:
        if (embedder := self._embedder) is None:
            return _by_spelling(options)
        vectors = embedder.vectors(options).astype(float)
        catch_alls = (vectors @ embedder.vectors(_CATCH_ALLS).T).max(axis=1) > _CATCH_ALL_COSINE
        # What the options have in common says nothing of which one is meant, so it is played down.
        centre = vectors.mean(axis=0)
        own = vectors - centre
        shared = own.T @ own / (_RIDGE * (own**2).sum(axis=1).mean() + 1e-9)
        axes = np.linalg.solve(np.eye(len(centre)) + shared, own.T).T
        axes *= SCALE / np.sqrt((axes * own).sum(axis=1, keepdims=True) + 1e-9)
        return lambda text: Resemblance(axes @ (embedder.vectors([text])[0] - centre), catch_alls)


def _by_spelling(options: tuple[str, ...]) -> Callable[[str], Resemblance]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    trigrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3))
    known = trigrams.fit_transform([*options, *_CATCH_ALLS])
    vectors, others = known[: len(options)], known[len(options) :]
    catch_alls = (vectors @ others.T).toarray().max(axis=1) > _CATCH_ALL_COSINE
    return lambda text: Resemblance(
        SCALE / 2 * (vectors @ trigrams.transform([text]).T).toarray()[:, 0], catch_alls
    )
