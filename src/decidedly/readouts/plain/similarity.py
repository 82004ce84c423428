"""How much a text resembles each option of a menu, by a sentence encoder."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from decidedly.readouts.plain.profiles import Column
from decidedly.readouts.probes import Floats

# Sentence encoders are trained on a softmax over cosines at this scale.
_SCALE = 20.0
# The larger this is, the less is made of what sets similar options apart.
_RIDGE = 10.0
# An option like these resembles no text that it is right for.
_CATCH_ALLS = ("none of these", "none of the above", "other", "something else", "unknown")
_CATCH_ALL_COSINE = 0.6


class TextEncoder(Hashable, Protocol):
    """What the readouts need of a sentence encoder."""

    def vectors(self, texts: Sequence[str]) -> Floats:
        """Return a unit vector for each text."""


# Returns an encoder that knows the language of a text and its options, or None if none can be had.
EncoderLoader: TypeAlias = Callable[[str, Sequence[str]], TextEncoder | None]


class Resemblance(NamedTuple):
    """How a text compares with each option, as logits.

    `cosines` are next to equal for options that are alike, such as "true" and "false", so they say
    little where an encoder knows little. `likeness` stresses what sets the options apart instead.
    """

    cosines: Column
    likeness: Column
    catch_alls: NDArray[np.bool_]


def resemblance(
    load_encoder: EncoderLoader | None, text: str, options: Sequence[str]
) -> Resemblance:
    """Compare a text with each option. With no encoder, only their spelling is compared."""
    encoder = load_encoder(text, options) if load_encoder else None
    if encoder is None:
        return _by_spelling(text, options)
    menu = _embedded_menu(encoder, tuple(options))
    [vector] = encoder.vectors([text])
    return Resemblance(
        cosines=_SCALE * (menu.vectors @ vector),
        likeness=_SCALE * (menu.axes @ (vector - menu.vectors.mean(axis=0))),
        catch_alls=menu.catch_alls,
    )


class _EmbeddedMenu(NamedTuple):
    """Each option's vector, and the direction that best tells it from the others."""

    vectors: NDArray[np.float64]
    axes: NDArray[np.float64]
    catch_alls: NDArray[np.bool_]


@lru_cache(64)
def _embedded_menu(encoder: TextEncoder, options: tuple[str, ...]) -> _EmbeddedMenu:
    vectors = encoder.vectors(options).astype(float)
    catch_alls = (vectors @ encoder.vectors(_CATCH_ALLS).T).max(axis=1) > _CATCH_ALL_COSINE
    # What the options have in common says nothing of which one is meant, so it is played down.
    centred = vectors - vectors.mean(axis=0)
    shared = centred.T @ centred / (_RIDGE * (centred**2).sum(axis=1).mean() + 1e-9)
    axes = np.linalg.solve(np.eye(len(shared)) + shared, centred.T).T
    axes /= np.sqrt((axes * centred).sum(axis=1, keepdims=True) + 1e-9)
    return _EmbeddedMenu(vectors, axes, catch_alls)


def _by_spelling(text: str, options: Sequence[str]) -> Resemblance:
    """Spelling is enough to help with a shortlist, and too poor a guide for a short menu."""
    likeness = np.array([_trigram_cosine(option, text) for option in options])
    catch_alls = [
        any(_trigram_cosine(option, phrase) > _CATCH_ALL_COSINE for phrase in _CATCH_ALLS)
        for option in options
    ]
    return Resemblance(np.zeros(len(options)), _SCALE / 2 * likeness, np.array(catch_alls))


def _trigram_cosine(one: str, other: str) -> float:
    other_trigrams = _trigrams(other)
    return sum(share * other_trigrams.get(run, 0) for run, share in _trigrams(one).items())


@lru_cache(1024)
def _trigrams(text: str) -> dict[str, float]:
    """Return how often each run of three characters occurs in a text, as a unit vector."""
    padded = f" {text.lower()} "
    counts = Counter(padded[start : start + 3] for start in range(len(padded) - 2))
    length = math.hypot(*counts.values())
    return {run: count / length for run, count in counts.items()}
