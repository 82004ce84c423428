"""Pairs of sentences, from WiC's tab-separated files or SuperGLUE's JSON Lines."""

import re
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from decidedly.checks import check_text, spelling_checked
from decidedly.errors import InputError, first_problem
from decidedly.evals.records import check_case_count
from decidedly.files.documents import filled_lines, holds_json, json_entries
from decidedly.files.text import read_text

MAX_SENTENCE_CHARS = 2_000

_COLUMNS = "word, N or V, positions such as 2-0, and two sentences"
_POSITIONS = re.compile(r"[\t,; ]\d+-\d+[\t,; ]|^\d+-\d+\t|\t\d+-\d+$")
_LABELS = {"t": True, "true": True, "f": False, "false": False}


class Pair(BaseModel, frozen=True, str_strip_whitespace=True):
    word: str
    pos: Literal["N", "V"] | None = None  # SuperGLUE does not say
    sentence1: str
    sentence2: str
    same: bool = Field(validation_alias="label", serialization_alias="label")

    _spelling = spelling_checked("word", "pos", "sentence1", "sentence2", "label")

    @field_validator("word", "sentence1", "sentence2")
    @classmethod
    def _is_text(cls, text: str) -> str:
        check_text(text, "text", MAX_SENTENCE_CHARS)
        return text

    def __str__(self) -> str:
        return f"{self.word}: {self.sentence1} / {self.sentence2}"


def read_pairs(path: Path) -> dict[str, Pair]:
    """The pairs by id, which is their place in the file, from 0."""
    text = read_text(path)
    entries = json_entries(text, path) if holds_json(text) else _tab_separated(text, path)
    check_case_count(len(entries), path, "pairs")
    pairs = {}
    for number, (place, given) in enumerate(entries.items()):
        try:
            pairs[str(number)] = Pair.model_validate(given)
        except ValidationError as error:
            problem = first_problem(error).rstrip(".")
            raise InputError(f"{path}, {place}: {problem}.") from error
    return pairs


def _tab_separated(text: str, path: Path) -> dict[str, dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {}
    swapped = False
    for number, line in filled_lines(text).items():
        cells = [_unquoted(cell.strip()) for cell in line.strip().split("\t")]
        if _in_order(cells):
            word, pos, _, first, second = cells
            first, second = (second, first) if swapped else (first, second)
            rows[f"line {number}"] = {
                "word": word,
                "pos": pos.upper(),
                "sentence1": first,
                "sentence2": second,
            }
        elif rows or _POSITIONS.search(line):
            raise InputError(
                f"{path}, line {number}: expected {_COLUMNS}, in that order, with tabs between."
            )
        else:  # a title or a header
            swapped = [cell[-1:] for cell in cells[3:]] == ["2", "1"]
    if not rows:
        raise InputError(f"{path} holds no pairs: expected {_COLUMNS}, with tabs between.")
    for row, label in zip(rows.values(), _gold_labels(path, len(rows)), strict=True):
        row["label"] = label
    return rows


def _in_order(cells: list[str]) -> bool:
    """The positions are not used, and a spreadsheet may have made a date of them."""
    if len(cells) != 5:
        return False
    word, pos, positions, *sentences = cells
    return (
        pos.upper() in ("N", "V")
        and not any(re.fullmatch(r"\d+-\d+", cell) for cell in (word, *sentences))
        and not (" " in positions and re.search(r"[^\W\d]{4}|[.?!]$", positions))
        and not (" " in word and len(word) > min(map(len, sentences)))
    )


def _unquoted(cell: str) -> str:
    """WiC quotes nothing, but a spreadsheet wraps a cell that holds quotes, and doubles them."""
    wrapped = re.fullmatch(r'"(?! )((?:[^"]|"")*)"', cell)
    return wrapped[1].replace('""', '"') if wrapped else cell


def _gold_labels(data: Path, count: int) -> list[bool]:
    before, found, after = data.name.rpartition("data")
    path = data.with_name(f"{before}gold{after}" if found else f"{data.stem}.gold.txt")
    if not path.exists():
        raise InputError(f"{data} needs its labels beside it, in {path.name}: a T or F a line.")
    labels = []
    for number, line in filled_lines(read_text(path)).items():
        if (word := line.strip().lower()) not in _LABELS:
            raise InputError(f"{path}, line {number}: expected T or F, not {word[:20]!r}.")
        labels.append(_LABELS[word])
    if len(labels) != count:
        raise InputError(f"{path} has {len(labels):,} labels for the {count:,} pairs of {data}.")
    return labels
