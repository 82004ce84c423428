"""Tells which language a text is written in.

The detector is py3langid: it is pure Python, takes 5 MB, and on one-line texts is as accurate as
detectors twenty times its size. Loading it takes a second and 80 MB, so that waits for first use.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

# Below this the detector is often wrong, as on texts of a word or two.
_MIN_CONFIDENCE = 0.5
# More text than this hardly ever changes the answer.
_MAX_CHARS = 1000
# The detector's label for numbers, identifiers and markup.
_NO_LANGUAGE = "zxx"
# Short texts in a widely written language are often taken for these, its relatives, which users
# seldom have. Leaving them out makes Nigerian Pidgin count as English, Luxembourgish as German.
_LOOKALIKES = frozenset(
    {"an", "ary", "arz", "ext", "gcf", "gcr", "la", "lb", "lij", "oc", "pcm", "vec", "vo", "wa"}
    | {"wuu", "yue"}
)

_SAMPLE_SIZE = 200
_MOSTLY = 0.8


def language_of(text: str) -> str | None:
    """Return the ISO 639 code of the text's language, such as "de", or None if that is unclear."""
    language, confidence = _detector().classify(text[:_MAX_CHARS])
    if language == _NO_LANGUAGE or confidence < _MIN_CONFIDENCE:
        return None
    return str(language)


def mostly_english(texts: Sequence[str]) -> bool:
    """Return whether at least four in five of the texts whose language is clear are English.

    It reads an evenly spaced sample of at most 200. If no text's language is clear, it is true.
    """
    step = max(1, math.ceil(len(texts) / _SAMPLE_SIZE))
    detected = [language_of(text) for text in texts[::step]]
    clear = [language for language in detected if language is not None]
    return clear.count("en") >= _MOSTLY * len(clear)


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    detector = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    detector.set_languages([label for label in detector.labels if label not in _LOOKALIKES])
    return detector
