"""A Choice's options as the model reads them, and which of a long menu's it gets to read."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from decidedly.readouts.plain.profiles import Column

# Models lose their way in a longer list, so its likeliest options get a second, closer reading.
_LONGEST_LIST = 24
_SHORTLIST = 6
_MOST_FAVOURED = 3
_FEWEST_LISTED = 4
_MAX_LISTED_CHARS = 6000
# A long menu's first reading is rough, and not worth more than this.
_MAX_SKIMMED_CHARS = 3000


class MenuItem(NamedTuple):
    """An option or a level, in the words that the model is shown."""

    name: str
    description: str = ""

    @property
    def line(self) -> str:
        """The item as one line of a list."""
        return f"{self.name}: {self.description}" if self.description else self.name


def items_of(descriptions: Mapping[str, str]) -> list[MenuItem]:
    """Return options with their names in plain words, unless that would make two of them one."""
    counts = Counter(map(plain_words, descriptions))
    return [
        MenuItem(plain_words(name) if counts[plain_words(name)] == 1 else name, description)
        for name, description in descriptions.items()
    ]


def plain_words(text: str) -> str:
    """Return a name such as `Card_Lost` as the words `card lost`."""
    return " ".join(text.lower().replace("_", " ").split()) or text


def is_short(items: Sequence[MenuItem]) -> bool:
    """Tell whether the model can choose well from the whole menu at once."""
    return len(items) <= min(_LONGEST_LIST, _affordable_count(items))


def skimmed(items: Sequence[MenuItem]) -> list[str]:
    """Return what a long menu's first reading shows: whole options, or their names, or nothing."""
    for lines in ([item.line for item in items], [item.name for item in items]):
        if sum(len(f"\n- {line}") for line in lines) <= _MAX_SKIMMED_CHARS:
            return lines
    return []


def mentions(text: str, items: Sequence[MenuItem]) -> Column:
    """Return 1 for each name that the text holds whole, or else 0. Neither 19 nor 9.5 holds 9."""
    words = plain_words(text)

    def holds(name: str) -> bool:
        whole = rf"(?<![a-z0-9])(?<![0-9][.,]){re.escape(name)}(?![a-z0-9]|[.,][0-9])"
        return bool(name.strip()) and name in words and re.search(whole, words) is not None

    return np.array([holds(plain_words(item.name)) for item in items], float)


def shortlist(items: Sequence[MenuItem], scores: Column, favour: Column) -> list[int]:
    """Return the indices of the best items by score, in the menu's order.

    A few of those with the most `favour` get in whatever their score.
    """
    favoured = [index for index in np.lexsort((-scores, -favour)) if favour[index]]
    best_first = dict.fromkeys([*favoured[:_MOST_FAVOURED], *np.argsort(-scores, kind="stable")])
    return sorted(map(int, list(best_first)[: min(_SHORTLIST, _affordable_count(items))]))


def _affordable_count(items: Sequence[MenuItem]) -> int:
    """Return how many items of this menu's mean length fit in one list."""
    characters = max(1, sum(len(item.line) for item in items))
    return max(_FEWEST_LISTED, _MAX_LISTED_CHARS * len(items) // characters)
