"""The words and numerals that dates and times share."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from decidedly.tasks.pick.values.chart import Phrase, Rule, same
from decidedly.tasks.pick.values.lexicon import known_words, spelled_numbers
from decidedly.tasks.pick.values.tokens import Token

_MAX_PATTERN_TOKENS = 5
# The value of each phrase is its own text.
_PATTERNS = {
    "numeric_date": re.compile(
        r"\d{1,4} ?([./-]) ?\d\d? ?\1 ?\d{1,4}|\d{4} \d\d \d\d|\d\d \d\d \d{4}|(?:19|20)\d{6}"
    ),
    "numeric_day": re.compile(r"\d\d?/\d\d?|\d\d?\. ?\d\d?\."),
    "numeric_time": re.compile(r"\d\d?(?: ?: ?\d\d){1,2}|\d\d?:\d\d:\d\d\.\d{1,6}|\d\d?\.\d\d"),
    "compact_time": re.compile(r"\d{3,4}"),
    "numeric_offset": re.compile(r"[-+]\d\d:?\d\d"),
    "short_offset": re.compile(r"[-+\u2212] ?\d\d?(?::\d\d)?"),
}
_REGULAR_PAST = re.compile(r"[a-z]{2,}[^e]ed")

NUMBER_RULES = [
    Rule("digits", "in_words", int),
    Rule("numeral|in_words", "number", same),
]


def calendar_words(tokens: Sequence[Token], language: str) -> Iterator[Phrase]:
    """Yield each meaning that a word or numeral can have in a date or a time."""
    known = [
        word
        for word in known_words(tokens, language, "calendar")
        if not _is_everyday_word(word, tokens[word.first], language)
    ]
    # "Mañana" and "Morgen" are tomorrow, but not in "la mañana" and "am Morgen".
    mornings = [word for word in known if word.role == "no_date"]
    for word in known:
        if word.role != "day_word" or not any(morning.contains(word) for morning in mornings):
            yield word
    yield from spelled_numbers(tokens, language)
    explained = {word.first for word in known}
    for index, token in enumerate(tokens):
        yield from _patterns(tokens, index)
        if token.text.isdecimal() and len(token.text) <= 4:
            yield Phrase("numeral", int(token.text), index, index + 1)
            if role := {2: "two_digits", 4: "year"}.get(len(token.text)):
                yield Phrase(role, int(token.text), index, index + 1)
        elif index not in explained and token.text in _zone_abbreviations():
            yield Phrase("vague_zone", None, index, index + 1)
        elif token.text.istitle() and index not in explained:
            yield Phrase("name", None, index, index + 1)
        if language == "en" and _REGULAR_PAST.fullmatch(token.folded):
            yield Phrase("past_verb", None, index, index + 1)


def _is_everyday_word(word: Phrase, token: Token, language: str) -> bool:
    """Return whether an abbreviation is only spelt alike, as French "est" and German "am" are."""
    if token.text.isupper() or language == "en":
        return False
    return word.role == "zone" or (word.role, token.folded, language) == ("half", "am", "de")


def _patterns(tokens: Sequence[Token], first: int) -> Iterator[Phrase]:
    written = ""
    for last in range(first, min(first + _MAX_PATTERN_TOKENS, len(tokens))):
        if last > first and not tokens[last - 1].touches(tokens[last]):
            written += " "
        written += tokens[last].folded
        for role, pattern in _PATTERNS.items():
            if pattern.fullmatch(written):
                yield Phrase(role, written, first, last + 1)


@cache
def _zone_abbreviations() -> frozenset[str]:
    from dateparser.timezones import timezone_info_list

    names = (zone[0] for group in timezone_info_list for zone in group["timezones"])
    return frozenset(name for name in names if name.isalpha() and len(name) > 1)
