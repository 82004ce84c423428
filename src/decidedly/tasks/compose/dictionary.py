"""A large word list as pages that each fit one Choice.

A page lists its most frequent words and points to other pages for the rest, by how those words
start. So any word is a few Choices away, and a common one is nearer. Numbers are pages too, made
up as they are opened.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from string import digits

_NUMBER = re.compile(r"(0|[1-9]\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?")
_NUMBER_START = re.compile(r"(0|[1-9]\d*|[1-9]\d{0,2}(,\d{3})*,\d{0,3})|[\d,]*\d\.\d*")


@dataclass(frozen=True)
class Section:
    """The words that start so and were not listed on an earlier page, most frequent first."""

    start: str
    words: Sequence[str] = ()
    numbers: bool = False  # whether every number that starts so belongs here too


@dataclass(frozen=True)
class Page:
    words: Sequence[str]
    sections: Sequence[Section]


def open_page(section: Section, listed: int, sections: int) -> Page:
    """List `listed` words, and divide the others among about `sections` sections."""
    start = section.start
    # A word that is all start could not be told from its section on any later page.
    whole = [word for word in section.words[listed:] if word.casefold() == start]
    words = [*section.words[:listed], *whole]
    groups = _grouped(
        [word for word in section.words[listed:] if word not in whole], len(start) + 1
    )
    _carve(groups, sections, listed)
    longer: list[str] = []
    if section.numbers:
        words += [number for number in _numbers(start) if number not in words]
        longer = [start + mark for mark in f"{digits},." if _NUMBER_START.fullmatch(start + mark)]
    starts = dict.fromkeys([*groups, *longer])
    return Page(words, [Section(each, groups.get(each, ()), each in longer) for each in starts])


def _grouped(words: Sequence[str], length: int) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = defaultdict(list)
    for word in words:
        groups[word.casefold()[:length]].append(word)
    return groups


def _carve(groups: dict[str, list[str]], most: int, sample: int) -> None:
    """Give the commonest longer starts sections of their own, while there is room for more."""
    # Judged by the frequent words, since those are the ones that get looked up.
    counts = Counter(
        word.casefold()[: len(start) + 1]
        for start, words in groups.items()
        if len(words) > sample
        for word in words[: max(sample, len(words) // 8)]
        if len(word) > len(start)
    )
    carved = {start for start, _ in counts.most_common(max(0, most - len(groups)))}
    for start, words in list(groups.items()):
        parts = _grouped(words, len(start) + 1)
        groups |= {longer: parts[longer] for longer in parts if longer in carved}
        groups[start] = [word for word in words if word.casefold()[: len(start) + 1] not in carved]
        if not groups[start]:
            del groups[start]


def _numbers(start: str) -> list[str]:
    """The numbers that are `start` and up to two more digits, and its ordinal and decade."""
    if not start:
        return []
    endings = ["", *digits, *(first + second for first in digits for second in digits)]
    numbers = [start + ending for ending in endings if _NUMBER.fullmatch(start + ending)]
    if not start.isdigit():
        return numbers
    teen = start[-2:-1] == "1"
    ordinal = "th" if teen else {"1": "st", "2": "nd", "3": "rd"}.get(start[-1], "th")
    return [*numbers, start + ordinal, *([f"{start}s"] if start.endswith("0") else [])]
