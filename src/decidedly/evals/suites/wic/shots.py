"""The worked examples that a prompt shows before its question."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from decidedly.files.documents import read_document

_SHOTS_FILE = Path(__file__).with_name("shots.yaml")


@dataclass(frozen=True)
class Shot:
    """A worked example: a word in two sentences, its meaning in each, and the verdict."""

    word: str
    sentence1: str
    sentence2: str
    meaning1: str
    meaning2: str
    same: bool


@cache
def shots_for(pos: str | None) -> list[Shot]:
    """Return the ten examples for a part of speech, or five of each if it is not known."""
    by_pos = read_document(_SHOTS_FILE)
    entries = by_pos[pos] if pos else by_pos["N"][:5] + by_pos["V"][:5]
    return [Shot(*entry) for entry in entries]
