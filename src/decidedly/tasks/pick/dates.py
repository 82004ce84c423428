"""The dates and times of day in a text.

dateparser makes a date of almost anything, and fills in what is missing. So it is given only
likely stretches, and a reading counts only as far as it stays the same on another day.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time
from functools import cache, lru_cache
from typing import Any, Literal

from babel import Locale
from dateparser.data.languages_info import language_order
from dateparser.date import DateDataParser
from dateparser.languages.loader import default_loader

from decidedly.tasks.pick.conventions import Conventions, Parsed
from decidedly.tasks.pick.spans import Span, runs, units

_MOST_UNITS = 10
_DAYS_APART = (datetime(2024, 6, 12, 1, 2, 3), datetime(2032, 9, 20, 4, 5, 6))
_NEEDS_TODAY = Parsed(None, "It depends on the day that it was written; --today settles it.")
_NUMERIC_DATE = re.compile(
    r"(?<![\d/.:])(?:\d{1,4}([./-])\d\d?\1\d{1,4}|\d\d?/\d\d?|\d\d?\.\d\d?\.)(?![\d/]|[.:]\d)"
)
_CLOCK = re.compile(
    r"(?<![\d:.,])(\d\d?)(?:([:.h])(\d\d)(?::(\d\d))?)?(?!\d)"
    r"( ?(?:[ap]\.m\.|[ap]\.?m\b|(?:uhr|uur|h)\b))?",
    re.IGNORECASE,
)
# dateparser skips these, and so would join two things into one date.
_APART = re.compile(r"\d[.,]\d|\n\n|\b(?:at|by|and|to)\b|^(?:on|of|the)\b|\b(?:in|on|of|the)$")


def dates(text: str, conventions: Conventions) -> dict[Span, Parsed]:
    found = {}
    for match in _NUMERIC_DATE.finditer(text):
        if parsed := _numeric(re.findall(r"\d+", match[0]), conventions):
            found[Span(*match.span())] = parsed
    numeric = dict(found)
    for span in _worded(text, conventions):
        if inner := next((it for it in numeric if it.overlaps(span)), None):
            # As in Fri 03/04/2026.
            if span.end == inner.end and text[span.start : inner.start].strip(", ").isalpha():
                found[span] = numeric[inner]
        elif parsed := _day(span.spoken(text), conventions):
            found[span] = parsed
    return found


def times(text: str, conventions: Conventions) -> dict[Span, Parsed]:
    found = {}
    for match in _CLOCK.finditer(text):
        hour, mark, minute, second, suffix = match.groups("")
        half = suffix.strip().lower()[:1]
        if (suffix or mark in (":", "h")) and not (half in ("a", "p") and int(hour) > 12):
            hours = int(hour) % 12 + 12 * (half == "p") if half in ("a", "p") else int(hour)
            with suppress(ValueError):
                clock = time(hours, int(minute or 0), int(second or 0))
                found[Span(*match.span())] = Parsed(clock.isoformat())
    clocks = list(found)
    for span in _worded(text, conventions):
        if not any(map(span.overlaps, clocks)):
            one, other = (_read(span.spoken(text), conventions.languages, it) for it in _DAYS_APART)
            if (
                one.period == other.period == "time"
                and one.date_obj.time() == other.date_obj.time()
            ):
                found[span] = Parsed(one.date_obj.time().isoformat())
    return found


def _numeric(parts: list[str], conventions: Conventions) -> Parsed | None:
    orders = ["ymd"] if len(parts[0]) == 4 else ["dmy", "mdy"]
    own = _order(conventions.locale) if conventions.locale and len(parts[0]) < 4 else None
    readings = {}
    for order in [*filter(None, [own]), *orders]:
        given = dict(zip(order if parts[2:] else order.replace("y", ""), parts, strict=True))
        written = f"{given.get('y', _DAYS_APART[0].year)} {given['m']} {given['d']}"
        with suppress(ValueError):
            form = "%y %m %d" if len(given.get("y", "")) == 2 else "%Y %m %d"
            readings[order] = datetime.strptime(written, form).date()
    days = [readings[own]] if own in readings else list(readings.values())
    if days and not parts[2:]:
        if conventions.today is None:
            return _NEEDS_TODAY
        days = [_nearest(day, conventions.today) for day in days]
    return Parsed.among(day.isoformat() for day in days)


def _order(locale: str) -> str:
    pattern = Locale.parse(locale).date_formats["short"].pattern.lower()
    return "".join(sorted("dmy", key=pattern.find))


def _nearest(day: date, today: date) -> date:
    """The same day of the same month, in the year that brings it closest."""
    candidates = []
    for year in range(today.year - 4, today.year + 5):
        with suppress(ValueError):
            candidates.append(day.replace(year=year))
    return min(candidates, key=lambda it: abs(it - today))


def _day(words: str, conventions: Conventions) -> Parsed | None:
    one, other = (_read(words, conventions.languages, base) for base in _DAYS_APART)
    if not (one.date_obj and other.date_obj) or one.period in ("time", "year"):
        return None
    if one.period == "month" and one.date_obj.time() == time():  # a month's name is no day
        return None
    if one.date_obj == other.date_obj:
        return Parsed(one.date_obj.date().isoformat())
    if (today := conventions.today) is None:
        return _NEEDS_TODAY
    if (one.date_obj.month, one.date_obj.day) == (other.date_obj.month, other.date_obj.day):
        return Parsed(_nearest(one.date_obj.date(), today).isoformat())
    coming = _read(words, conventions.languages, datetime.combine(today, time()), "future")
    return Parsed(coming.date_obj.date().isoformat()) if coming.date_obj else None


def _worded(text: str, conventions: Conventions) -> Iterator[Span]:
    """Stretches that hold a word, and only words of the calendar."""
    known = _vocabulary(conventions.languages)
    likely = [
        unit
        for unit in units(text)
        if (word := unit.of(text).casefold()) in known or word[0].isdigit() or word in ",.-/:"
    ]
    for span in runs(text, likely, _MOST_UNITS):
        words = span.of(text).casefold()
        few_numbers = len(re.findall(r"\d+", words)) <= 3
        if few_numbers and any(map(str.isalpha, words)) and not _APART.search(words):
            yield span


@cache
def _vocabulary(languages: tuple[str, ...]) -> frozenset[str]:
    locales = default_loader.get_locales(languages=_known(languages))
    everything = json.dumps([it.info for it in locales], ensure_ascii=False).casefold()
    return frozenset(it for unit in units(everything) if (it := unit.of(everything)).isalpha())


def _known(languages: tuple[str, ...]) -> list[str]:
    return [language for language in languages if language in language_order]


@lru_cache(10_000)
def _read(
    words: str,
    languages: tuple[str, ...],
    base: datetime,
    prefer: Literal["current_period", "future"] = "current_period",
) -> Any:
    settings: Any = {
        "RELATIVE_BASE": base,
        "PREFER_DATES_FROM": prefer,
        "RETURN_TIME_AS_PERIOD": True,
        "PARSERS": ["relative-time", "absolute-time"],
    }
    # A parser remembers the last language that it met, so each reading gets its own.
    parser = DateDataParser(_known(languages), use_given_order=True, settings=settings)
    return parser.get_date_data(words)
