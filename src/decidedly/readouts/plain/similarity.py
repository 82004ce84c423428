"""How much a text resembles each option of a menu, by a sentence encoder."""

import logging
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from decidedly.encoders.encoder import Encoder
from decidedly.errors import DecidedlyError
from decidedly.progress import Progress, quietly
from decidedly.readouts.plain.profiles import Column

# Sentence encoders are trained on a softmax over cosines at this scale.
SCALE = 20.0

# The larger, the less is made of what sets similar options apart.
_RIDGE = 10.0
# An option like these resembles no text that it is right for.
_CATCH_ALLS = ("none of these", "none of the above", "other", "something else", "unknown")
_CATCH_ALL_COSINE = 0.6
_log = logging.getLogger(__name__)


def encoder(progress: Progress = quietly) -> Encoder | None:
    try:
        return Encoder(progress=progress)
    except DecidedlyError as error:
        _log.warning(
            "Long menus are judged less well without the sentence encoder, which "
            f"`decidedly models fetch` brings with any model. {error}"
        )
        return None


class Resemblance(NamedTuple):
    scores: Column
    catch_alls: NDArray[np.bool_]


class Likeness:
    """Loads the encoder when a menu first needs it. Without it, spellings are compared."""

    def __init__(self) -> None:
        self._measure = lru_cache(64)(self._measure_for)

    def __call__(self, text: str, options: tuple[str, ...]) -> Resemblance:
        return self._measure(options)(text)

    @cached_property
    def _embedder(self) -> Encoder | None:
        return encoder()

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
