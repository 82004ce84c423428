"""The rules that build dates, from a day's name or number or from its distance to another day."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

from babel import Locale, localedata

from decidedly.tasks.pick.conventions import Conventions
from decidedly.tasks.pick.values.chart import Doubt, Rule, not_understood, same
from decidedly.tasks.pick.values.days import (
    NEEDS_TODAY,
    WRONG_WEEKDAY,
    Duration,
    PartialDate,
    full_year,
    month_after,
    resolved,
    shifted,
)
from decidedly.tasks.pick.values.lexicon import DOCUMENTED_LANGUAGES

_MONDAY, _SUNDAY = 0, 6
RECENT_YEARS = range(1900, 2100)

# A unit such as "week", and how many of them away from the present one it lies.
_Period = tuple[str, int]


def date_rules(conventions: Conventions, language: str) -> list[Rule]:
    """Return the rules whose phrases have the role `date`, and those for their parts."""
    return [*_named_dates(conventions, language), *_relative_dates(conventions, language)]


def _named_dates(conventions: Conventions, language: str) -> list[Rule]:
    short_year = partial(full_year, today=conventions.today)
    return [
        Rule("number", "day", _day),
        Rule("number ordinal_ending|day_mark", "nth", _day),
        Rule("ordinal", "nth", _day),
        Rule("day_word_first number|nth", "nth", _day),
        Rule("nth day_word_last?", "day", same),
        Rule("numeral month_mark", "month", lambda month: month if 1 <= month <= 12 else None),
        Rule("in_words", "year", lambda year: year if year in RECENT_YEARS else None),
        Rule("in_words in_words", "year", _year_in_pairs),
        Rule("year year_word", "year", same),
        Rule("apostrophe two_digits", "year", short_year),
        Rule("two_digits", "short_year", short_year),
        Rule("day month", "day_and_month", PartialDate),
        Rule("month day", "day_and_month", lambda month, day: PartialDate(day, month)),
        Rule("day_and_month", "named", same),
        Rule("day_and_month year", "named", lambda named, year: replace(named, year=year)),
        Rule("year day_and_month", "named", _with_year_first),
        Rule("day month short_year", "named", PartialDate),
        *(
            Rule(
                "numeric_date|numeric_day", "named", partial(_numeric, order, conventions, language)
            )
            for order in ("dmy", "mdy", "ymd")
        ),
        Rule("named", "date", same),
        Rule("weekday day", "date", lambda weekday, day: PartialDate(day, weekday=weekday)),
        Rule("shift weekday", "shifted_weekday", lambda _shift, weekday: weekday),
        Rule("weekday|shifted_weekday named|counted", "date", _on_weekday),
        Rule("named|counted weekday", "date", lambda day, weekday: _on_weekday(weekday, day)),
    ]


def _relative_dates(conventions: Conventions, language: str) -> list[Rule]:
    def from_today(parts: str, role: str, compute: Callable[..., Any]) -> Rule:
        """Return a rule whose function takes today's date before the values of the parts."""
        if conventions.today is None:
            return Rule(parts, role, lambda *_values: NEEDS_TODAY)
        return Rule(parts, role, partial(compute, conventions.today))

    def after(duration: Duration, start: PartialDate | date) -> date | Doubt:
        day = resolved(start, conventions.today)
        return day if isinstance(day, Doubt) else shifted(day, duration)

    rules = [
        from_today("day_word", "counted", lambda today, days: shifted(today, Duration(days=days))),
        from_today("now", "date", same),
        Rule("number|article unit", "duration", Duration.of),
        Rule("duration and? duration", "duration", _sum),
        from_today("in duration", "counted", shifted),
        from_today("duration hence", "counted", shifted),
        from_today("duration ago", "counted", _ago),
        from_today("ago_first duration", "counted", _ago),
        Rule("in? duration after date", "counted", after),
        Rule("duration before date", "counted", lambda duration, day: after(-duration, day)),
        Rule("next_day date", "counted", lambda days, day: after(Duration(days=days), day)),
        from_today("day_word in duration", "counted", _from_day_word),
        Rule("counted", "date", same),
        Rule("shift unit", "period", lambda shift, unit: (unit, shift)),
        Rule("unit shift", "period", lambda unit, shift: (unit, shift)),
        from_today("day period", "named", _in_month),
        from_today("day_and_month period", "named", _in_year),
        from_today("shift weekday", "date", _nearest_weekday),
        from_today("weekday shift", "date", _swapped(_nearest_weekday)),
        # Many people take "next Friday" for the Friday of next week. Where that is another day,
        # there are two readings.
        from_today("shift weekday", "date", _weekday_of_next_week),
        from_today("weekday shift", "date", _swapped(_weekday_of_next_week)),
        # Words that change a date in a way that is not read
        Rule("unit|weekday after|before date", "date", not_understood),
        Rule("vague_before|ordinal weekday", "date", not_understood),
        Rule("weekday vague_before? unit|vague_after vague_after?", "date", not_understood),
        Rule("in duration after|before", "date", not_understood),
        Rule(
            "expiry numeric_day", "date", not_understood
        ),  # On a card, 12/27 is a month and a year.
        Rule("weekday in duration", "date", not_understood),
        Rule("duration weekday|day_word", "date", not_understood),
    ]
    if language in DOCUMENTED_LANGUAGES:  # in any other, the word beside it might mean "last"
        rules.append(Rule("weekday", "date", lambda weekday: PartialDate(weekday=weekday)))
    for first_day in dict.fromkeys([_MONDAY, _first_weekday(conventions, language)]):
        in_week = partial(_in_week, first_day)
        rules += [
            from_today("weekday period", "date", in_week),
            from_today("period weekday", "date", _swapped(in_week)),
        ]
    return rules


def _swapped(compute: Callable[[date, Any, Any], Any]) -> Callable[[date, Any, Any], Any]:
    return lambda today, first, second: compute(today, second, first)


def _day(number: int) -> int | None:
    return number if 1 <= number <= 31 else None


def _year_in_pairs(century: int, rest: int) -> int | None:
    """Read "twenty twenty-six"."""
    return century * 100 + rest if century in (19, 20) and 10 <= rest < 100 else None


def _with_year_first(year: int, named: PartialDate) -> PartialDate | None:
    return replace(named, year=year) if year in RECENT_YEARS else None


def _numeric(
    order: str, conventions: Conventions, language: str, written: str
) -> PartialDate | Doubt | None:
    """Read 03/04/2026 or 03/04 in one order, if that is an order in which it may be written."""
    parts = re.findall(r"\d+", written)
    if len(parts) == 1:
        parts = [written[:4], written[4:6], written[6:]]
    usual = _usual_order(conventions.locale or language)
    if conventions.locale and _in_order(usual, parts):
        orders = [usual]
    else:
        orders = ["ymd"] if len(parts[0]) == 4 else ["dmy", "mdy", usual]
    numbers = _in_order(order, parts) if order in orders else None
    if numbers is None:
        return None
    day, month, year = numbers
    if len(year) != 2:
        return PartialDate(day, month, int(year) if year else None)
    meant = full_year(int(year), conventions.today)
    return meant if isinstance(meant, Doubt) else PartialDate(day, month, meant)


def _in_order(order: str, parts: list[str]) -> tuple[int, int, str] | None:
    """Return the day, the month and the year's digits, if the parts can be those."""
    named = dict(zip(order if len(parts) == 3 else order.replace("y", ""), parts, strict=True))
    day, month, year = int(named["d"]), int(named["m"]), named.get("y", "")
    if 1 <= day <= 31 and 1 <= month <= 12 and len(year) in (0, 2, 4):
        return day, month, year
    return None


def _usual_order(locale: str) -> str:
    pattern = _known_locale(locale).date_formats["short"].pattern.lower()
    return "".join(sorted("dmy", key=pattern.find))


def _first_weekday(conventions: Conventions, language: str) -> int:
    if conventions.locale is None and language == "en":  # it may be American
        return _SUNDAY
    return _known_locale(conventions.locale or language).first_week_day


def _known_locale(name: str) -> Locale:
    return Locale.parse(name if localedata.exists(name) else "en")


def _on_weekday(weekday: int, day: PartialDate | date) -> PartialDate | date | Doubt:
    if isinstance(day, PartialDate):
        return replace(day, weekday=weekday)
    return day if day.weekday() == weekday else WRONG_WEEKDAY


def _sum(one: Duration, other: Duration) -> Duration:
    return Duration(one.months + other.months, one.days + other.days)


def _ago(today: date, duration: Duration) -> date | Doubt:
    return shifted(today, -duration)


def _from_day_word(today: date, days: int, duration: Duration) -> date | Doubt:
    """Read German's "morgen in zwei Wochen"."""
    day = shifted(today, Duration(days=days))
    return day if isinstance(day, Doubt) else shifted(day, duration)


def _in_month(today: date, day: int, period: _Period) -> PartialDate | None:
    unit, shift = period
    year, month = month_after(today, shift)
    return PartialDate(day, month, year) if unit == "month" else None


def _in_year(today: date, named: PartialDate, period: _Period) -> PartialDate | None:
    unit, shift = period
    return replace(named, year=today.year + shift) if unit == "year" else None


def _in_week(first_day: int, today: date, weekday: int, period: _Period) -> date | Doubt:
    unit, shift = period
    if unit != "week":
        return not_understood()
    days = (weekday - first_day) % 7 - (today.weekday() - first_day) % 7
    return shifted(today, Duration(days=days + 7 * shift))


def _nearest_weekday(today: date, shift: int, weekday: int) -> date | Doubt:
    """Return the latest such day before today, or the first from today on, or the first after."""
    ahead = (weekday - today.weekday()) % 7
    days = ahead - 7 if shift < 0 else ahead or 7 * shift
    return shifted(today, Duration(days=days))


def _weekday_of_next_week(today: date, shift: int, weekday: int) -> date | Doubt | None:
    """Return that day of next week or, for "this Friday", of this week."""
    return _in_week(_MONDAY, today, weekday, ("week", shift)) if shift >= 0 else None
