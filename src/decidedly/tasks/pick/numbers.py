"""The numbers in a text, in digits or in words."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache, lru_cache

import regex
from babel.numbers import list_currencies, parse_decimal
from text_to_num import text2num

from decidedly.tasks.number_words import SPELLED_IN
from decidedly.tasks.pick.conventions import Conventions, Parsed
from decidedly.tasks.pick.spans import Span, runs, units

# Between them, they have every way to group digits and mark decimals.
_STYLES = ("en", "de", "en_IN")
_MOST_WORDS = 12
_MOST_DIGITS = 24
_SHORTHAND = {"k": 10**3, "K": 10**3, "M": 10**6, "bn": 10**9}
_DIGITS = (
    r"(?<![\d.,'\u2019])\d{1,3}(?:[ '\u2019]\d{3})+(?:[.,]\d+)?(?!\d)",
    r"(?<!\d[.,'\u2019]?)(?:(?<![\w.])\.)?\d++(?:[.,]\d++)*+(?!['\u2019]\d)",
)


@cache
def _amounts() -> list["regex.Pattern[str]"]:
    """Digits that spaces set apart may be one number or several, so each has a pattern."""
    money = r"(?:(?:\b[A-Z]{1,2})?\p{Sc}|(?<!\p{L})\L<codes>(?!\p{L}))"
    sign = r"(?P<sign>[-+\u2212\u2013])"
    before = rf"(?:(?<![\w)%]){sign})?(?:(?P<before>{money}) ?{sign}?)?"
    scale = r"(?:(?P<scale>(?:k|K|M|bn)\b| (?:hundred|thousand|[mb]illion)\b))?"
    after = rf"(?: ?%| ?(?P<after>{money})(?! ?\d))?"
    forms = (rf"{before}(?P<digits>{digits}){scale}{after}" for digits in _DIGITS)
    return [regex.compile(form, codes=sorted(list_currencies())) for form in forms]


def numbers(text: str, conventions: Conventions, *, whole: bool) -> dict[Span, Parsed]:
    found = {}
    for match in (match for pattern in _amounts() for match in pattern.finditer(text)):
        if parsed := Parsed.among(map(_plain, _readings(match, conventions.locale, whole))):
            found[Span(*match.span())] = parsed
            if not match["sign"]:  # the same without its currency
                found[Span(match.start("digits"), max(map(match.end, ("digits", "scale"))))] = (
                    parsed
                )
    scales = [span for span in found if span.of(text)[-1].isalpha()]
    return found | {
        span: parsed
        for span, parsed in _spelled(text, conventions)
        if not any(map(span.overlaps, scales))
    }


def _readings(match: "regex.Match[str]", locale: str | None, whole: bool) -> list[Decimal]:
    digits = regex.sub(r"[ '\u2019]", "", match["digits"])
    values = {}
    for style in [*filter(None, [locale]), *_STYLES] if len(digits) <= _MOST_DIGITS else ():
        with suppress(ValueError):
            values[style] = parse_decimal(digits, style, strict=True)
    # 1,200 and 1.200 are thousands in a count, and in $1,200 and 1.200 €, as each is written.
    usual = (
        _STYLES[:2] if whole else ["en"] if match["before"] else ["de"] if match["after"] else []
    )
    thousands = [it for it in usual if it in values and values[it].as_tuple().exponent == 0]
    styles = [locale] if locale in values else thousands[:1] * (not match["scale"]) or list(values)
    factor = 1 if match["sign"] in (None, "+") else -1
    if scale := match["scale"]:
        factor *= _SHORTHAND.get(scale) or text2num(scale.strip(), "en")
    readings = (values[style] * factor for style in styles if style)
    return [it for it in readings if not whole or it == it.to_integral_value()]


def _plain(number: Decimal) -> int | float:
    return int(number) if number == number.to_integral_value() else float(number)


def _spelled(text: str, conventions: Conventions) -> Iterator[tuple[Span, Parsed]]:
    """Only the longest run counts: there is no forty in forty-five."""
    languages = [it for it in conventions.languages if it in SPELLED_IN]
    words = [unit for unit in units(text) if unit.of(text).isalpha() or unit.of(text) == "-"]
    end = 0
    for first, word in enumerate(words):
        if word.start < end or not _values(word.of(text), *languages):
            continue
        longer = runs(text, words[first : first + _MOST_WORDS], _MOST_WORDS)
        own = [it for it in longer if it.start == word.start]
        span = next(it for it in reversed(own) if _values(it.spoken(text), *languages))
        values = _values(span.spoken(text), *languages)
        if parsed := Parsed.among(values[:1] if conventions.locale else values):
            yield span, parsed
        end = span.end


@lru_cache(10_000)
def _values(words: str, *languages: str) -> list[int]:
    values = []
    for language in languages:
        with suppress(ValueError):
            values.append(text2num(words, language))
    return values
