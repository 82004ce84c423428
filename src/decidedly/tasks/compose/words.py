"""Splits text into words, and compares words without regard to how they were typed."""

import re
import unicodedata
from collections.abc import Iterable

MAX_WORD_CHARS = 100

# A letter or a digit. `\w` leaves out combining accents and the vowel signs of India's scripts.
_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0981-\u0dff])"
# What may stand inside a word (don't, R&D, well-known) or inside a number (1,000, 9:30).
_JOINER = r"(?:['&.-]|(?<=\d)[,:](?=\d))"
_DOTTED_INITIALS = r"(?:[A-Za-z]\.){2,}(?!\w)"  # such as U.S.
WORD = re.compile(rf"{_DOTTED_INITIALS}|{_LETTER}+(?:{_JOINER}{_LETTER}+)*")

# A comma separates words, unless it stands between digits.
SEPARATING_COMMA = r"(?<!\d),|,(?!\d)"

_SPACES_OR_COMMAS = re.compile(rf"\s+|{SEPARATING_COMMA}")
_SENTENCE_MARKS = '"\u201c\u201d();:!?'
_SENTENCE_BREAK = re.compile(r"(?<=[.?!])\s+|\n")
_INITIALISM = re.compile(r"([^\W\d]\.){2,}")


def words_in(text: str) -> list[str]:
    """Return a text's words and numbers in order, without the punctuation around them."""
    return [word for word in WORD.findall(_normalised(text)) if len(word) <= MAX_WORD_CHARS]


def words_as_typed(text: str) -> list[str]:
    """Return a text's words with their signs (C++, $5, -3), less a sentence's punctuation."""
    words = []
    for piece in _SPACES_OR_COMMAS.split(text):
        word = piece.strip(_SENTENCE_MARKS)
        if not _INITIALISM.fullmatch(word):
            word = word.rstrip(".")
        if has_letter_or_digit(word):
            words.append(word)
    return words


def words_to_reuse(text: str) -> tuple[str, ...]:
    """Return a text's distinct words, spelled as they would be in the middle of a reply.

    A capital inside a sentence marks a name, and is kept. One that only opens a sentence is not.
    """
    inner_words, opening_words = [], []
    for sentence in _SENTENCE_BREAK.split(text):
        words = words_in(sentence)
        if words:
            first, *others = words
            opening_words.append(first.lower() if first.istitle() else first)
            inner_words += others
    return distinct([*inner_words, *opening_words])


def folded(word: str) -> str:
    """Return the form in which a word is compared: one letter case, and one kind of apostrophe."""
    return _normalised(word).casefold()


def distinct(words: Iterable[str]) -> tuple[str, ...]:
    """Return the first spelling of each word, in order. Letter case makes no new word."""
    first_spellings: dict[str, str] = {}
    for word in words:
        first_spellings.setdefault(folded(word), word)
    return tuple(first_spellings.values())


def has_letter_or_digit(text: str) -> bool:
    """Tell whether a text is more than spaces and punctuation."""
    return any(map(str.isalnum, text))


def _normalised(text: str) -> str:
    """Return a text with composed accents, and with straight apostrophes for curly ones."""
    return unicodedata.normalize("NFC", text).replace("\u2019", "'")
