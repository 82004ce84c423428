"""Reads the labels of a question of tags, where one cell lists the tags that apply.

An empty cell can mean two things: that no tag applies, or that the row has no label yet. It means
the first, unless the column has a cell that says so outright, such as `none`.
"""

import re
from collections.abc import Collection, Sequence
from enum import Enum, auto
from itertools import groupby
from typing import Any

from decidedly.checks import nearest, quoted
from decidedly.errors import InputError
from decidedly.names import Scalar, name_of
from decidedly.tables.table import name_key
from decidedly.tasks.ask.tags import SEPARATOR

_NO_TAGS = ("none", "-", "[]")
_OTHER_SEPARATORS = re.compile(r"[,;\n]")
_LIST_PUNCTUATION = " \t\r'\"[]"  # as in "['a', 'b']", which is how pandas writes a list
_LISTED_TAGS = 10
# From this many, empty cells at the end of a column look like rows that nobody has come to yet.
_SUSPICIOUS_EMPTY_ROWS = 20


class EmptyCells(Enum):
    """What the empty cells in a column of tags stand for."""

    NO_TAGS = auto()
    NO_LABEL = auto()
    UNCLEAR = auto()


def tags_in(cell: Any, name: str, tags: Collection[str]) -> set[str]:
    """Return the tags that a cell lists, or raise an error if it lists anything else."""
    if isinstance(cell, list | tuple | set):
        parts = [_as_text(item) for item in cell]
    elif _says_no_tags(cell, tags):
        return set()
    else:
        parts = _as_text(cell).split(SEPARATOR)
    found = set()
    for part in parts:
        whole = _tag_named(part, tags)
        if whole is not None:
            found.add(whole)
            continue
        for piece in _OTHER_SEPARATORS.split(part):
            word = piece.strip(_LIST_PUNCTUATION)
            if word:
                found.add(_require_tag(word, name, tags))
    return found


def meaning_of_empty(cells: Sequence[Any], tags: Collection[str]) -> EmptyCells:
    """Return what the empty cells of a column mean. Among the `cells` they are None."""
    filled = [cell for cell in cells if cell is not None]
    if len(filled) in (0, len(cells)) or any(_says_no_tags(cell, tags) for cell in filled):
        return EmptyCells.NO_LABEL
    runs = [len(list(run)) for is_empty, run in groupby(cell is None for cell in cells) if is_empty]
    *earlier, last = runs
    if cells[-1] is None and last >= max(_SUSPICIOUS_EMPTY_ROWS, 3 * max(earlier, default=0)):
        return EmptyCells.UNCLEAR
    return EmptyCells.NO_TAGS


def no_tags_word(tags: Collection[str]) -> str:
    """Return what to write in a cell to say that none of these tags applies."""
    return next(word for word in _NO_TAGS if _tag_named(word, tags) is None)


def _says_no_tags(cell: Any, tags: Collection[str]) -> bool:
    if isinstance(cell, list | tuple | set):
        return not cell
    text = _as_text(cell)
    return name_key(text).removeprefix("'") in _NO_TAGS and _tag_named(text, tags) is None


def _tag_named(text: str, tags: Collection[str]) -> str | None:
    """Return the one tag that a text spells, in any letter case, or None."""
    if text in tags:
        return text
    # A spreadsheet guards "+1" with a quote, and pandas writes 1 as 1.0 in a column with gaps.
    typed = name_key(text)
    forms = {typed, typed.removeprefix("'"), typed.removesuffix(".0")}
    alike = [tag for tag in tags if name_key(tag) in forms]
    return alike[0] if len(alike) == 1 else None


def _require_tag(text: str, name: str, tags: Collection[str]) -> str:
    tag = _tag_named(text, tags)
    if tag is not None:
        return tag
    meant = nearest(text, list(tags))
    listed = ", ".join(quoted(tag) for tag in list(tags)[:_LISTED_TAGS])
    more = " and more" if len(tags) > _LISTED_TAGS else ""
    hint = f"did you mean {quoted(meant)}?" if meant else f"there are {listed}{more}."
    raise InputError(f"{quoted(text)} is not a tag of {name}; {hint}")


def _as_text(cell: Any) -> str:
    return name_of(cell) if isinstance(cell, Scalar) else str(cell)
