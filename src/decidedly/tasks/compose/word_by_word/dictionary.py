"""Cuts a large word list into pages that each fit one Choice.

A page lists its most frequent words, and divides the rest into sections by their next letter. Each
section opens as a page in turn. So any word is a few Choices away, and a common one is nearer.
Numbers have sections too, whose pages are made up as they are opened.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from string import digits

# A whole number, with or without commas between its thousands, and perhaps with decimals.
_NUMBER = re.compile(r"(0|[1-9]\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?")
# What such a number can begin with, such as "8,8" or "3.".
_NUMBER_START = re.compile(r"(0|[1-9]\d*|[1-9]\d{0,2}(,\d{3})*,\d{0,3})|[\d,]*\d\.\d*")
_UP_TO_TWO_DIGITS = ("", *digits, *(first + second for first in digits for second in digits))
_ORDINAL_SUFFIXES = {"1": "st", "2": "nd", "3": "rd"}


@dataclass(frozen=True)
class DictionarySection:
    """The words with one start that no earlier page listed, most frequent first."""

    start: str
    words: Sequence[str] = ()
    has_numbers: bool = False  # whether every number with this start belongs here too


@dataclass(frozen=True)
class DictionaryPage:
    """The options of one Choice: words to take, and sections to look further in."""

    words: Sequence[str]
    sections: Sequence[DictionarySection] = ()


def open_page(section: DictionarySection, listed_count: int) -> DictionaryPage:
    """Return the page that lists a section's first `listed_count` words, and leads to the rest."""
    start = section.start
    listed = list(section.words[:listed_count])
    words_by_start: dict[str, list[str]] = defaultdict(list)
    for word in section.words[listed_count:]:
        folded_word = word.casefold()
        if folded_word == start:  # it has no next letter, so no later page could hold it
            listed.append(word)
        else:
            words_by_start[folded_word[: len(start) + 1]].append(word)

    number_starts = []
    if section.has_numbers:
        listed += [number for number in _numbers_starting(start) if number not in listed]
        longer_starts = [start + character for character in f"{digits},."]
        number_starts = [longer for longer in longer_starts if _NUMBER_START.fullmatch(longer)]

    sections = [
        DictionarySection(longer, words_by_start.get(longer, ()), longer in number_starts)
        for longer in dict.fromkeys([*words_by_start, *number_starts])
    ]
    return DictionaryPage(listed, sections)


def _numbers_starting(start: str) -> list[str]:
    """Return the numbers that are `start` and up to two more digits, and its ordinal and decade."""
    if not start:
        return []
    numbers = [start + more for more in _UP_TO_TWO_DIGITS if _NUMBER.fullmatch(start + more)]
    if start.isdigit():
        numbers.append(_ordinal(start))
        if start.endswith("0"):
            numbers.append(f"{start}s")
    return numbers


def _ordinal(number: str) -> str:
    is_teen = number[-2:-1] == "1"  # 11th, 12th and 13th
    suffix = "th" if is_teen else _ORDINAL_SUFFIXES.get(number[-1], "th")
    return number + suffix
