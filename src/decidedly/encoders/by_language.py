"""Chooses between the English encoder and the multilingual one, for one text at a time.

The multilingual encoder is a large download, and weaker on English. So a text counts as English
unless its script, or both a language detector and its words, say otherwise.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

import regex

from decidedly.encoders.files import MULTILINGUAL_ENCODER
from decidedly.hub.revisions import DEFAULT_ENCODER
from decidedly.languages import language_of

# More text than this hardly ever changes the choice.
_MAX_CHARS = 2000
# Letters within an address, a path or a key are not a word.
_LATIN_WORD = regex.compile(r"(?<![\w/@.=+])\p{Latin}{2,}(?![\w/@=+])")
# A word in another script. Where there are no spaces, it is a run of about a word's length.
_OTHER_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]{2}"
    r"|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{4}"
    r"|[\p{Letter}--\p{Latin}][[\p{Letter}\p{Mark}]--\p{Latin}]{2,}",
    regex.VERSION1,
)
# Some 7,000 English words are more frequent than this.
_COMMON_FREQUENCY = 1e-5
# A text is English at a glance if more than this share of its words are common in English.
_PLAINLY_ENGLISH = 2 / 3
# A word speaks for a language if it is this many times more frequent there than in the other.
_TELLING_RATIO = 20
# It takes this many points to switch, so that a name or a loan such as "déjà vu" does not.
_MIN_FOREIGN_POINTS = 4


def encoder_for(text: str, options: Sequence[str] = ()) -> str:
    """Return the repository of the encoder for a text and the options it is to be compared with.

    It is the multilingual one if either the text or the options are not English.
    """
    # Sorted, so that the order of a long menu cannot decide which of its options are looked at.
    if _is_foreign(text) or _is_foreign(", ".join(sorted(options)).replace("_", " ")):
        return MULTILINGUAL_ENCODER
    return DEFAULT_ENCODER


@lru_cache(maxsize=16)  # Every row of a table has the same options.
def _is_foreign(text: str) -> bool:
    text = unicodedata.normalize("NFKC", text[:_MAX_CHARS])
    words = _LATIN_WORD.findall(text.casefold())
    english = _frequencies("en")
    common_words = sum(english.get(word, 0) > _COMMON_FREQUENCY for word in words)
    other_words = len(_OTHER_WORD.findall(text))
    if other_words > common_words and (other_words > 1 or not words):
        return True
    # Nearly all English texts are settled here, which spares loading the detector.
    if not words or common_words > _PLAINLY_ENGLISH * len(words):
        return False
    language = language_of(text)
    if language is None or language == "en":
        return False
    return _foreign_points(words, english, _frequencies(language)) >= _MIN_FOREIGN_POINTS


def _foreign_points(words: list[str], english: dict[str, float], foreign: dict[str, float]) -> int:
    """Weigh the evidence that the words are of the foreign language.

    A word gets a point if English does not list it, and a point if it is far more frequent in the
    foreign language. A word that is far more frequent in English loses one.
    """
    points = 0
    for word in words:
        in_english, in_foreign = english.get(word, 0), foreign.get(word, 0)
        if not in_english:
            points += 1
        if in_foreign > _TELLING_RATIO * in_english:
            points += 1
        elif in_english > _TELLING_RATIO * in_foreign:
            points -= 1
    return points


@cache
def _frequencies(language: str) -> dict[str, float]:
    """Return the frequency of each of a language's words, or nothing if they are not listed."""
    from wordfreq import available_languages, get_frequency_dict

    if language not in available_languages("small"):
        return {}
    frequencies: dict[str, float] = get_frequency_dict(language, "small")
    return frequencies
