"""A closed vocabulary: the user's list of the only words that a reply may hold.

People save such lists in many ways: a word a line, words in a row, a JSON array, or a frequency
list with a count beside each word.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Annotated, TypeAlias

from pydantic import AfterValidator

from decidedly.checks import quoted
from decidedly.errors import InputError, Setting
from decidedly.tasks.compose.words import (
    MAX_WORD_CHARS,
    SEPARATING_COMMA,
    distinct,
    folded,
    has_letter_or_digit,
)

MAX_WORDS = 200_000

_SEPARATORS = re.compile(rf"[\s/;|]+|{SEPARATING_COMMA}")
_HASHTAG = re.compile(r"#\w+")

# The parts of a line in a frequency list. Lengths are capped, so that no line is slow to match.
_GAP = r"[,;:|=\t ]{1,40}+"
_COUNT = r'["(]?-?\d+(?:[,.]\d+)*(?:[eE]-?\d+)?[%.]?[")]?'
_LISTED_WORD = rf"(?P<word>[^,;|\t]{{1,{MAX_WORD_CHARS}}}?)"
_WORD_THEN_COUNT = re.compile(_LISTED_WORD + _GAP + _COUNT)
_COUNT_THEN_WORD = re.compile(_COUNT + _GAP + _LISTED_WORD)

# The headers of frequency lists, such as "term count" and "rank,word,part of speech".
_COUNT_NAME = r'"?(?:counts?|freq\w*|n|rank|weight)"?'
_TWO_COLUMN_HEADER = re.compile(rf'"?\w+"?{_GAP}{_COUNT_NAME}', re.IGNORECASE)
_CELL_START = r"(?:.*[,;\t])? *"
_CELL_END = r" *(?:[,;\t]|$)"
_TABLE_HEADER = re.compile(
    rf"^(?={_CELL_START}{_COUNT_NAME}{_CELL_END})"  # one cell names a column of counts
    rf'{_CELL_START}"?(?P<column>words?)"?{_CELL_END}',  # and one names the column of words
    re.IGNORECASE | re.MULTILINE,
)
# A title may stand above a header, so it is looked for in the start of each of the first lines.
_HEADER_LINES = 8
_HEADER_CHARS = 200


def closed_vocabulary(entries: Iterable[str]) -> tuple[str, ...]:
    """Return the distinct words of a user's list. An entry may hold several, as `grey/gray` does.

    It raises ValueError, so that it can serve as a validator.
    """
    pieces = (piece.strip('"[]') for entry in entries for piece in _SEPARATORS.split(entry))
    words = distinct(
        unicodedata.normalize("NFC", piece) for piece in pieces if has_letter_or_digit(piece)
    )
    if not words:
        raise ValueError("the vocabulary holds no words")
    if len(words) > MAX_WORDS:
        raise ValueError(f"the vocabulary has {len(words):,} words; the limit is {MAX_WORDS:,}")
    for word in words:
        if len(word) > MAX_WORD_CHARS or not word.isprintable():
            raise ValueError(
                f"{word[:30]!r} is not a word; a vocabulary is plain text, one word a line"
            )
    return words


ClosedVocabulary: TypeAlias = Annotated[tuple[str, ...], AfterValidator(closed_vocabulary)]


def check_within(
    vocabulary: Sequence[str], words: Iterable[str], words_from: Setting, vocabulary_from: Setting
) -> None:
    """Raise InputError if the vocabulary lacks any of the words, naming the two settings."""
    allowed = set(map(folded, vocabulary))
    for word in words:
        if folded(word) not in allowed:
            raise InputError(
                f"{quoted(word)} is in ", words_from, " but not in ", vocabulary_from, "."
            )


def word_column(text: str) -> str | None:
    """Return the name of the words' column, if the text is a table that also has one of counts."""
    first_lines = text.split("\n", _HEADER_LINES)[:_HEADER_LINES]
    header = _TABLE_HEADER.search("\n".join(line[:_HEADER_CHARS] for line in first_lines))
    # With no digit anywhere, "word" and "count" are only two words of the list.
    if header and re.search(r"\d", text):
        return header["column"]
    return None


def listed_lines(text: str) -> list[str]:
    """Return a word list's lines without its comments, and without counts if every line has one."""
    lines = _without_comments(text)
    if len(lines) == 1 and len(lines[0].split()) > 2:  # words in a row, not a word and its count
        return lines
    has_header = bool(lines and _TWO_COLUMN_HEADER.fullmatch(lines[0]))
    rows = lines[1:] if has_header else lines
    return _counted_words(rows, _WORD_THEN_COUNT) or _counted_words(rows, _COUNT_THEN_WORD) or lines


def _without_comments(text: str) -> list[str]:
    """Return the lines that are not blank, comments or code fences.

    If every line looks like a comment, the list is one of hashtags, and those are returned.
    """
    stripped = (line.strip(" \t,;") for line in text.split("\n"))
    lines = [line for line in stripped if line]
    content = [line for line in lines if not line.lstrip('"').startswith(("#", "```"))]
    return content or [line for line in lines if _HASHTAG.fullmatch(line)]


def _counted_words(rows: Sequence[str], layout: re.Pattern[str]) -> list[str] | None:
    """Return each row's word, or None unless every row is a word and a count in this layout."""
    words = []
    for row in rows:
        match = layout.fullmatch(row)
        if match is None:
            return None
        words.append(match["word"])
    # A list of numbers such as 1,000 would otherwise pass for words and their counts.
    return words if any(map(str.isalpha, "".join(words))) else None
