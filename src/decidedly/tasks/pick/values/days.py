"""Turns what a text says of a day into a date, counting from today where it must."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from decidedly.tasks.pick.values.chart import Doubt

NEEDS_TODAY = Doubt("It depends on when the text was written, and today's date was not given.")
NO_SUCH_DAY = Doubt("There is no such day.")
WRONG_WEEKDAY = Doubt("Its weekday does not fit its date.")
_NO_MONTH = Doubt("It does not say which month.")

_YEARS_BACK, _YEARS_AHEAD = 20, 10
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS_IN = {"month": 1, "year": 12}


@dataclass(frozen=True)
class PartialDate:
    """The parts of a date that a text names. Monday is weekday 0."""

    day: int | None = None
    month: int | None = None
    year: int | None = None
    weekday: int | None = None


@dataclass(frozen=True)
class Duration:
    """A length of time. Months are kept apart from days, since they differ in length."""

    months: int = 0
    days: int = 0

    @classmethod
    def of(cls, count: int, unit: str) -> "Duration":
        """Return so many days, weeks, fortnights, months or years."""
        return cls(count * _MONTHS_IN.get(unit, 0), count * _DAYS_IN.get(unit, 0))

    def __neg__(self) -> "Duration":
        return Duration(-self.months, -self.days)


def resolved(given: PartialDate | date, today: date | None) -> date | Doubt:
    """Return the date that is meant, checked against its weekday if that is named."""
    if isinstance(given, date):
        return given
    day = _filled_in(given, today)
    if isinstance(day, date) and given.weekday not in (None, day.weekday()):
        return WRONG_WEEKDAY
    return day


def _filled_in(given: PartialDate, today: date | None) -> date | Doubt:
    if given.day and given.month and given.year:
        return _nearest([(given.year, given.month)], given.day, date.min)
    if given.year:
        return _NO_MONTH
    if today is None:
        return NEEDS_TODAY
    if given.day and given.month:
        years = range(today.year - 1, today.year + 2)
        return _nearest([(year, given.month) for year in years], given.day, today)
    if given.day:
        day = _nearest([month_after(today, step) for step in (-1, 0, 1)], given.day, today)
        # With no weekday to check it by, the nearest such day counts only if it is the next too.
        if isinstance(day, date) and day < today and given.weekday is None:
            return _NO_MONTH
        return day
    assert given.weekday is not None
    if given.weekday == today.weekday():
        return Doubt("It may be today or a week from today.")
    return shifted(today, Duration(days=(given.weekday - today.weekday()) % 7))


def _nearest(months: list[tuple[int, int]], day: int, today: date) -> date | Doubt:
    """Return that day in whichever of the months, each a year and a month, is nearest today."""
    candidates = []
    for year, month in months:
        with suppress(ValueError):
            candidates.append(date(year, month, day))
    if not candidates:
        return NO_SUCH_DAY
    return min(candidates, key=lambda candidate: abs(candidate - today))


def month_after(day: date, months: int) -> tuple[int, int]:
    """Return the year and the month that lie so many months after a day."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return year, month + 1


def shifted(day: date, duration: Duration) -> date | Doubt:
    """Return the date so long after a day. A month after 31 January is no one day."""
    try:
        return date(*month_after(day, duration.months), day.day) + timedelta(duration.days)
    except (ValueError, OverflowError):
        return NO_SUCH_DAY


def full_year(two_digits: int, today: date | None) -> int | Doubt:
    """Return the year that ends so, from 20 years before today to 10 years after."""
    if today is None:
        return Doubt("Its year has two digits, and today's date was not given.")
    year = today.year - _YEARS_BACK + (two_digits - today.year + _YEARS_BACK) % 100
    if year > today.year + _YEARS_AHEAD:
        return Doubt(f"Its year may be {year - 100} or {year}.")
    return year
