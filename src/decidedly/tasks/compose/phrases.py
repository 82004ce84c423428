"""The user's list of phrases, each of which a reply says whole or not at all."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Annotated, TypeAlias

from pydantic import AfterValidator

from decidedly.tasks.compose.words import distinct, has_letter_or_digit

MAX_PHRASES = 10_000
MAX_PHRASE_CHARS = 300

_BULLET = re.compile(r"^[-*\u2022] +")
_QUOTED_CELL = re.compile(r'"([^"]|"")*+"')  # as a spreadsheet writes a cell that holds a comma


def phrase_lines(text: str) -> list[str]:
    """Return a file's lines, less comments, bullets, and a spreadsheet's quotes and empty cells."""
    phrases = []
    for raw_line in text.split("\n"):
        line = raw_line.strip(" \t,;")
        if line.startswith("# "):
            continue
        phrase = _BULLET.sub("", line)
        if _QUOTED_CELL.fullmatch(phrase):
            phrase = phrase[1:-1].replace('""', '"')
        phrases.append(phrase)
    return phrases


def whole_phrases(lines: Iterable[str]) -> tuple[str, ...]:
    """Return the distinct phrases of a user's list, with single spaces between their words.

    It raises ValueError, so that it can serve as a validator.
    """
    tidied = (" ".join(unicodedata.normalize("NFC", line).split()) for line in lines)
    phrases = distinct(phrase for phrase in tidied if has_letter_or_digit(phrase))
    if not phrases:
        raise ValueError("there are no phrases")
    if len(phrases) > MAX_PHRASES:
        raise ValueError(f"there are {len(phrases):,} phrases; the limit is {MAX_PHRASES:,}")
    for phrase in phrases:
        if len(phrase) > MAX_PHRASE_CHARS or _has_control_character(phrase):
            raise ValueError(
                f"{phrase[:30]!r} is not a phrase; one is a line of plain text, of at most "
                f"{MAX_PHRASE_CHARS} characters"
            )
    return phrases


Phrases: TypeAlias = Annotated[tuple[str, ...], AfterValidator(whole_phrases)]


def _has_control_character(text: str) -> bool:
    return any(unicodedata.category(character) == "Cc" for character in text)
