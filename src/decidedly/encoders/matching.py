"""Gives each option of a Choice a probability, by how near in meaning it is to a text.

One vector for a long text is mostly that of its greetings, notices and signatures. So each of its
sentences is also compared with the options, and a sentence counts for more the more it favours one
option over the others. A sentence that is about none of them favours none, and counts for little.
"""

import textwrap
from collections.abc import Mapping

import numpy as np
import regex
from numpy.typing import NDArray

from decidedly.checks import quoted
from decidedly.encoders.encoder import Embedding, Encoder, UnreadableTextError
from decidedly.errors import InputError

# Sentence encoders are trained on a softmax over cosines at this scale.
_SCALE = 20.0
# Up to this length, reading a text's sentences apart does not make answers better.
_SHORT_TEXT_TOKENS = 48
# A fragment such as "Hello" resembles any one-word option by its form alone. So a sentence is
# weighted by its length, up to that of an ordinary sentence.
_FULL_WEIGHT_TOKENS = 16
# A longer run with no full stop is split between words.
_MAX_SENTENCE_CHARS = 240
_SENTENCE_BREAK = regex.compile(r"(?<=\p{Sentence_Terminal})\s+|(?<=[。！？])|\n")  # noqa: RUF001


def option_probabilities(
    encoder: Encoder, text: str, descriptions: Mapping[str, str]
) -> dict[str, float]:
    """Return each option's probability, by name.

    Raises an `InputError` if the encoder cannot read the text or one of the descriptions.
    """
    options = _option_vectors(encoder, descriptions)
    parts = _parts(encoder, text)
    cosines = np.array([part.vector for part in parts], float) @ options.T
    leads = cosines - cosines.mean(axis=1, keepdims=True)
    weights = np.clip([sum(part.token_counts) for part in parts], 1, _FULL_WEIGHT_TOKENS)
    support = weights @ np.exp(_SCALE * leads)
    return dict(zip(descriptions, (support / support.sum()).tolist(), strict=True))


def _option_vectors(encoder: Encoder, descriptions: Mapping[str, str]) -> NDArray[np.float64]:
    vectors = []
    for name, result in zip(descriptions, encoder.embed(list(descriptions.values())), strict=True):
        if isinstance(result, UnreadableTextError):
            raise InputError(f"The option {quoted(name)}: ", result)
        vectors.append(result.vector)
    return np.array(vectors, float)


def _parts(encoder: Encoder, text: str) -> list[Embedding]:
    """Return the embedding of the whole text and, if it is long, of each readable sentence."""
    [whole] = encoder.embed([text])
    if isinstance(whole, UnreadableTextError):
        raise whole
    if sum(whole.token_counts) <= _SHORT_TEXT_TOKENS:
        return [whole]
    if encoder.version == 1 and len(whole.pieces) == 1:  # Files taught on it rest on this answer.
        return [whole]
    sentences = encoder.embed(distinct_sentences(text))
    return [whole, *(sentence for sentence in sentences if isinstance(sentence, Embedding))]


def distinct_sentences(text: str) -> list[str]:
    """Return each sentence once, so that a notice gains nothing from being quoted in each reply."""
    sentences = []
    for sentence in _SENTENCE_BREAK.split(text):
        sentences += textwrap.wrap(sentence.strip(), _MAX_SENTENCE_CHARS)
    return list(dict.fromkeys(sentences))
