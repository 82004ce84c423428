"""A user's phrases, each of which is said whole or not at all."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Annotated, TypeAlias

from pydantic import AfterValidator

from decidedly.tasks.compose.vocabulary import distinct

MAX_PHRASES = 10_000
MAX_PHRASE_CHARS = 300

_BULLET = re.compile(r"^[-*\u2022] +")
_QUOTED = re.compile(r'"([^"]|"")*+"')


def phrase_lines(text: str) -> list[str]:
    """A file's lines, without comments, bullets, or the quotes and empty cells of a spreadsheet."""
    lines = (line.strip(" \t,;") for line in text.split("\n"))
    listed = (_BULLET.sub("", line) for line in lines if not line.startswith("# "))
    return [it[1:-1].replace('""', '"') if _QUOTED.fullmatch(it) else it for it in listed]


def whole_phrases(lines: Iterable[str]) -> tuple[str, ...]:
    spaced = (" ".join(unicodedata.normalize("NFC", line).split()) for line in lines)
    phrases = distinct(phrase for phrase in spaced if any(map(str.isalnum, phrase)))
    if not phrases:
        raise ValueError("there are no phrases")
    if len(phrases) > MAX_PHRASES:
        raise ValueError(f"there are {len(phrases):,} phrases; the limit is {MAX_PHRASES:,}")
    for phrase in phrases:
        if len(phrase) > MAX_PHRASE_CHARS or "Cc" in map(unicodedata.category, phrase):
            raise ValueError(
                f"{phrase[:30]!r} is not a phrase; one is a line of plain text, of at most "
                f"{MAX_PHRASE_CHARS} characters"
            )
    return phrases


Phrases: TypeAlias = Annotated[tuple[str, ...], AfterValidator(whole_phrases)]
