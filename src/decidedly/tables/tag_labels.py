"""Reads the labels of a question of tags, where one cell lists the tags that apply.

An empty cell can mean two things: that no tag applies, or that the row has no label yet. It means
the first, unless the column has a cell that says so outright, such as `none`.
"""

import logging
import re
from collections.abc import Collection, Sequence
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

_log = logging.getLogger(__name__)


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


def empty_means_no_tags(cells: Sequence[Any], column: str, tags: Collection[str]) -> bool:
    """Return whether a column's empty cells, given as None, are rows to which no tag applies."""
    filled = [cell for cell in cells if cell is not None]
    if len(filled) in (0, len(cells)) or any(_says_no_tags(cell, tags) for cell in filled):
        return False
    runs = [len(list(run)) for is_empty, run in groupby(cell is None for cell in cells) if is_empty]
    *earlier, last = runs
    if cells[-1] is None and last >= max(_SUSPICIOUS_EMPTY_ROWS, 3 * max(earlier, default=0)):
        raise InputError(
            f"the last {last:,} cells of {quoted(column)} are empty, so those rows may have no "
            "label yet. Write - wherever no tag applies, and an empty cell is then no label."
        )
    _log.warning(
        "The %s empty cells of %s are taken to mean that no tag applies. If some rows have no "
        "label yet, write - wherever no tag applies, and an empty cell is then no label.",
        f"{sum(runs):,}",
        quoted(column),
    )
    return True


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
