"""A Choice's options as the model reads them, and which of a long menu's it gets to read."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from decidedly.readouts.plain.profiles import Column

# Models lose their way in a longer list, so its likeliest options get a second, closer reading.
_LONGEST_LIST = 24
_SHORTLIST = 8
_MOST_FAVOURED = 4
_FEWEST_LISTED = 4
_MAX_LISTED_CHARS = 6000
# A long menu's first reading is rough, and not worth more than this.
_MAX_SKIMMED_CHARS = 3000


class Item(NamedTuple):
    name: str
    description: str = ""

    @property
    def line(self) -> str:
        return f"{self.name}: {self.description}" if self.description else self.name


def items_of(descriptions: Mapping[str, str]) -> list[Item]:
    """Names in plain lower-case words, unless that would make two of them one."""
    spoken = [plainly(name) for name in descriptions]
    counts = Counter(spoken)
    return [
        Item(plain if counts[plain] == 1 else name, description)
        for plain, (name, description) in zip(spoken, descriptions.items(), strict=True)
    ]


def plainly(text: str) -> str:
    return " ".join(text.lower().replace("_", " ").split()) or text


def is_short(items: Sequence[Item]) -> bool:
    return len(items) <= min(_LONGEST_LIST, _affordable(items))


def skimmed(items: Sequence[Item]) -> list[str]:
    """What a long menu's first reading shows: whole options, or else their names, or nothing."""
    forms = ([item.line for item in items], [item.name for item in items])
    return next((it for it in forms if sum(len(line) + 3 for line in it) <= _MAX_SKIMMED_CHARS), [])


def crowding(items: Sequence[Item]) -> float:
    """How much evidence other than the model's counts: nothing in a short menu, and then more."""
    return max(0.0, 1 - _SHORTLIST / len(items))


def mentions(text: str, items: Sequence[Item]) -> Column:
    """1 for each name that the text holds whole. Neither 19 nor 9.5 holds 9."""
    plain = plainly(text)

    def holds(name: str) -> bool:
        whole = rf"(?<![a-z0-9])(?<![0-9][.,]){re.escape(name)}(?![a-z0-9]|[.,][0-9])"
        return bool(name.strip()) and name in plain and re.search(whole, plain) is not None

    return np.array([holds(plainly(item.name)) for item in items], float)


def shortlist(items: Sequence[Item], scores: Column, favour: Column) -> list[int]:
    """The best by score, in their own order. A few of the most favoured get in with any score."""
    favoured = [index for index in np.lexsort((-scores, -favour)) if favour[index]]
    best_first = dict.fromkeys([*favoured[:_MOST_FAVOURED], *np.argsort(-scores, kind="stable")])
    return sorted(map(int, list(best_first)[: min(_SHORTLIST, _affordable(items))]))


def _affordable(items: Sequence[Item]) -> int:
    characters = max(1, sum(len(item.line) for item in items))
    return max(_FEWEST_LISTED, _MAX_LISTED_CHARS * len(items) // characters)
