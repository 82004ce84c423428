"""Reads pairs of sentences, from WiC's tab-separated files or SuperGLUE's JSON Lines."""

import re
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from decidedly.checks import check_text, quoted, spelling_checked
from decidedly.errors import InputError, first_problem
from decidedly.evals.records import check_case_count
from decidedly.files.documents import filled_lines, holds_json, json_entries
from decidedly.files.text import read_text

MAX_SENTENCE_CHARS = 2_000

_COLUMN_COUNT = 5
_COLUMNS_IN_WORDS = "word, N or V, positions such as 2-0, and two sentences"
_POSITIONS = re.compile(r"\d+-\d+")
_POSITIONS_IN_LINE = re.compile(r"[\t,; ]\d+-\d+[\t,; ]|^\d+-\d+\t|\t\d+-\d+$")
_WORD_OR_FULL_STOP = re.compile(r"[^\W\d]{4}|[.?!]$")  # longer than a month's abbreviation
_LABELS = {"t": True, "true": True, "f": False, "false": False}


class Pair(BaseModel, frozen=True, str_strip_whitespace=True):
    """A word in two sentences, and whether it means the same in both.

    Stored records hold a fingerprint of its `repr`, so a run could not be resumed after this class
    or one of its fields was renamed.
    """

    word: str
    pos: Literal["N", "V"] | None = None  # the part of speech, which SuperGLUE does not give
    sentence1: str
    sentence2: str
    same: bool = Field(validation_alias="label", serialization_alias="label")

    _spelling = spelling_checked("word", "pos", "sentence1", "sentence2", "label")

    @field_validator("word", "sentence1", "sentence2")
    @classmethod
    def _check_text(cls, text: str) -> str:
        check_text(text, "text", MAX_SENTENCE_CHARS)
        return text

    def __str__(self) -> str:
        return f"{self.word}: {self.sentence1} / {self.sentence2}"


def read_pairs(path: Path) -> dict[str, Pair]:
    """Return the pairs of a file by their ids, which are their places in it, from 0."""
    text = read_text(path)
    entries = json_entries(text, path) if holds_json(text) else _tab_separated_entries(text, path)
    check_case_count(len(entries), path, "pairs")
    pairs = {}
    for number, (place, given) in enumerate(entries.items()):
        try:
            pairs[str(number)] = Pair.model_validate(given)
        except ValidationError as error:
            problem = first_problem(error).rstrip(".")
            raise InputError(f"{path}, {place}: {problem}.") from error
    return pairs


def _tab_separated_entries(text: str, path: Path) -> dict[str, dict[str, Any]]:
    """Return the fields of each pair in one of WiC's own files, by places such as "line 3"."""
    entries: dict[str, dict[str, Any]] = {}
    sentences_are_swapped = False
    for number, line in filled_lines(text).items():
        cells = [_unquote(cell.strip()) for cell in line.strip().split("\t")]
        if _is_pair(cells):
            word, pos, _, first, second = cells
            if sentences_are_swapped:
                first, second = second, first
            entries[f"line {number}"] = {
                "word": word,
                "pos": pos.upper(),
                "sentence1": first,
                "sentence2": second,
            }
        elif entries or _POSITIONS_IN_LINE.search(line):
            raise InputError(
                f"{path}, line {number}: expected {_COLUMNS_IN_WORDS}, in that order, "
                "with tabs between."
            )
        else:  # a title, or a header whose last two columns may be sentence2 and sentence1
            sentences_are_swapped = [cell[-1:] for cell in cells[3:]] == ["2", "1"]
    if not entries:
        raise InputError(f"{path} holds no pairs: expected {_COLUMNS_IN_WORDS}, with tabs between.")
    for entry, label in zip(entries.values(), _read_labels(path, len(entries)), strict=True):
        entry["label"] = label
    return entries


def _is_pair(cells: list[str]) -> bool:
    """Return whether the cells of a line look like WiC's columns, in their proper order.

    The positions are not used, and a spreadsheet may have made a date of them, so that cell may
    hold anything but a sentence.
    """
    if len(cells) != _COLUMN_COUNT:
        return False
    word, pos, positions, *sentences = cells
    if pos.upper() not in ("N", "V"):
        return False
    positions_are_elsewhere = any(_POSITIONS.fullmatch(cell) for cell in (word, *sentences))
    positions_are_a_sentence = " " in positions and _WORD_OR_FULL_STOP.search(positions)
    word_is_a_sentence = " " in word and len(word) > min(map(len, sentences))
    return not (positions_are_elsewhere or positions_are_a_sentence or word_is_a_sentence)


def _unquote(cell: str) -> str:
    """Undo the quoting that a spreadsheet gives to a cell with quotes. WiC itself quotes none."""
    wrapped = re.fullmatch(r'"(?! )((?:[^"]|"")*)"', cell)
    return wrapped[1].replace('""', '"') if wrapped else cell


def _read_labels(data: Path, count: int) -> list[bool]:
    """Read the labels of `count` pairs from the gold file that lies beside their data file."""
    before, found, after = data.name.rpartition("data")
    path = data.with_name(f"{before}gold{after}" if found else f"{data.stem}.gold.txt")
    if not path.exists():
        raise InputError(f"{data} needs its labels beside it, in {path.name}: a T or F a line.")
    labels = []
    for number, line in filled_lines(read_text(path)).items():
        word = line.strip().lower()
        if word not in _LABELS:
            raise InputError(f"{path}, line {number}: expected T or F, not {quoted(word)}.")
        labels.append(_LABELS[word])
    if len(labels) != count:
        raise InputError(f"{path} has {len(labels):,} labels for the {count:,} pairs of {data}.")
    return labels
