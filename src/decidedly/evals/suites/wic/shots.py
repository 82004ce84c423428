"""The worked examples that a prompt shows before its question."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from decidedly.files.documents import read_document


@dataclass(frozen=True)
class Shot:
    word: str
    sentence1: str
    sentence2: str
    meaning1: str
    meaning2: str
    same: bool


@cache
def shots_for(pos: str | None) -> list[Shot]:
    """Ten of that part of speech, or five of each if it is not known."""
    known = read_document(Path(__file__).with_name("shots.yaml"))
    return [Shot(*each) for each in (known[pos] if pos else known["N"][:5] + known["V"][:5])]
