"""What the words of a language can mean in a number, a date or a time.

Months, weekdays, scales and currencies come from Unicode's CLDR, through Babel and dateparser, and
numbers in words from text2num. words.toml holds the rest, for the languages that are documented.
"""

import importlib
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal, TypeAlias

from babel import Locale, localedata
from babel.numbers import get_currency_name
from text_to_num import alpha2digit

from decidedly.tasks.number_words import SPELLED_IN
from decidedly.tasks.pick.values.chart import Phrase
from decidedly.tasks.pick.values.tokens import MAX_ABBREVIATION_CHARS, Token, folded_tokens

Topic: TypeAlias = Literal["number", "calendar"]
# A spelling, its role and its value.
_Entry: TypeAlias = tuple[str, str, Any]

DOCUMENTED_LANGUAGES = (*SPELLED_IN, "ja", "zh")

_MAX_PHRASE_TOKENS = 6
_MAX_NUMBER_TOKENS = 30
_NOUN_COMES_FIRST = ("es", "fr", "it", "pt")
_NUMBER_JOINERS = ("and", "und", "y", "et", "e", "en", "-")
# People often type these without their accents, which text2num needs.
_ACCENTS = {
    "de": {"fuenf": "fünf", "zwoelf": "zwölf"},
    "es": {"veintidos": "veintidós", "veintitres": "veintitrés", "veintiseis": "veintiséis"},
    "fr": {"ieme": "ième", "zero": "zéro"},
}
_DATEPARSER_UNITS = ("day", "week", "month", "year")
_DATEPARSER_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)


def known_words(tokens: Sequence[Token], language: str, topic: Topic) -> Iterator[Phrase]:
    """Yield each meaning that the lexicon has for a token, or for several in a row."""
    lexicon = _lexicon(language, topic)
    spellings = tuple(token.folded for token in tokens)
    for first in range(len(tokens)):
        for stop in range(first + 1, min(first + _MAX_PHRASE_TOKENS, len(tokens)) + 1):
            is_short = len(spellings[stop - 1]) <= MAX_ABBREVIATION_CHARS
            for role, value in lexicon.get(spellings[first:stop], ()):
                yield Phrase(role, value, first, stop)
                if (
                    is_short
                    and spellings[stop - 1].isalpha()
                    and spellings[stop : stop + 1] == (".",)
                ):
                    yield Phrase(role, value, first, stop + 1)


def spelled_numbers(tokens: Sequence[Token], language: str) -> Iterator[Phrase]:
    """Yield the numbers in words, as `digits` ("05"), `ordinal` (fifth) or `parts` (fifths)."""
    if language not in SPELLED_IN:
        return
    words = [token.text.lower() for token in tokens]
    is_number = [word.isalpha() and _in_digits(word, language)[0].isdigit() for word in words]
    for first in range(len(words)):
        if not is_number[first]:
            continue
        for last in range(first, min(first + _MAX_NUMBER_TOKENS, len(words))):
            if is_number[last]:
                run = " ".join(word for word in words[first : last + 1] if word != "-")
                yield from _spelled_number(_in_digits(run, language), first, last + 1)
            elif words[last] not in _NUMBER_JOINERS:
                break


def _spelled_number(digits: str, first: int, stop: int) -> Iterator[Phrase]:
    if digits.isdecimal():
        yield Phrase("digits", digits, first, stop)
    elif ordinal := re.fullmatch(r"(\d+)([^\d\s]+)", digits):
        is_plural = ordinal[2].endswith(("s", "\u02e2"))
        yield Phrase("parts" if is_plural else "ordinal", int(ordinal[1]), first, stop)


@lru_cache(10_000)
def _in_digits(words: str, language: str) -> str:
    for plain, accented in _ACCENTS.get(language, {}).items():
        words = words.replace(plain, accented)
    return str(alpha2digit(words, language, 0)) or words


@cache
def _lexicon(language: str, topic: Topic) -> dict[tuple[str, ...], list[tuple[str, Any]]]:
    entries = [*_own_entries("all", topic), *_own_entries(language, topic)]
    if localedata.exists(language) and topic == "number":
        entries += [*_scales(language), *_currencies(language)]
    elif localedata.exists(language):
        entries += [*_calendar_names(language), *_dateparser_entries(language)]
    lexicon = defaultdict(list)
    for spelling, role, value in entries:
        lexicon[folded_tokens(spelling)].append((role, value))
    if topic == "number":
        # Texts mix languages, and a short one may be taken for another. So a scale word of any
        # language is enough to keep the digits beside it from standing alone.
        for other in DOCUMENTED_LANGUAGES:
            for spelling, role, _ in _own_entries(other, topic):
                if role == "scale":
                    lexicon[folded_tokens(spelling)].append(("vague_after", None))
    return dict(lexicon)


@cache
def _own_words() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))


def _own_entries(language: str, topic: Topic) -> Iterator[_Entry]:
    sections = _own_words().get(language, {})
    for role, given in [*sections.get("both", {}).items(), *sections.get(topic, {}).items()]:
        by_value = given if isinstance(given, dict) else {None: given}
        for key, spellings in by_value.items():
            for spelling in spellings.split("|"):
                yield spelling, role, _value_of(key)


def _value_of(key: str | None) -> Fraction | int | str | None:
    if key is None or key[0].isalpha():
        return key
    number = Fraction(key)
    return int(number) if number.denominator == 1 else number


def _scales(language: str) -> Iterator[_Entry]:
    """Yield the words of the language's compact numbers, such as "mln" in "5 mln"."""
    if language in SPELLED_IN:  # CLDR's single letters, such as English's "T", are too ambiguous
        return
    for plural_forms in Locale.parse(language).compact_decimal_formats.values():
        for patterns in plural_forms.values():
            for magnitude, pattern in patterns.items():
                parts = re.fullmatch(r"0\s*([^0\s]+)", pattern.pattern.replace("'", ""))
                if parts and not (len(parts[1]) == 1 and parts[1].isascii()):
                    yield parts[1].removesuffix("."), "scale", int(magnitude)


def _currencies(language: str) -> Iterator[_Entry]:
    """Yield the names of currencies, both whole ("Canadian dollar") and by their noun."""
    locale = Locale.parse(language)
    for code in locale.currencies:
        for count in (1, 2):
            words = (
                get_currency_name(str(code), count, locale)
                .partition("(")[0]
                .replace("-", " ")
                .split()
            )
            if words:
                yield " ".join(words), "currency_name", None
                yield words[0 if language in _NOUN_COMES_FIRST else -1], "currency_name", None


def _calendar_names(language: str) -> Iterator[_Entry]:
    locale = Locale.parse(language)
    for role, names in (("month", locale.months), ("weekday", locale.days)):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for number, name in names[context][width].items():
                    # Japanese puts a weekday of one character in brackets: alone, it is a unit.
                    yield f"({name})" if len(name) == 1 else name.removesuffix("."), role, number


def _dateparser_entries(language: str) -> Iterator[_Entry]:
    """Yield more spellings of months and, where words.toml has none, words such as "tomorrow"."""
    try:
        words = importlib.import_module(f"dateparser.data.date_translation_data.{language}").info
    except ModuleNotFoundError:
        return
    for number, month in enumerate(_DATEPARSER_MONTHS, 1):
        yield from _entries(words.get(month, ()), "month", number)
    if language in DOCUMENTED_LANGUAGES:
        return
    for unit in _DATEPARSER_UNITS:
        yield from _entries(words.get(unit, ()), "unit", unit)
    for offset, key in ((-1, "1 day ago"), (0, "0 day ago"), (1, "in 1 day")):
        yield from _entries(words.get("relative-type", {}).get(key, ()), "day_word", offset)
    yield from _entries(words.get("year", ()), "year_word", None)
    yield from _entries(words.get("in", ()), "in", None)
    yield from _entries(words.get("ago", ()), "ago", None)
    yield from _entries(words.get("ago", ()), "ago_first", None)


def _entries(spellings: Iterable[str], role: str, value: Any) -> Iterator[_Entry]:
    return ((spelling, role, value) for spelling in spellings)
