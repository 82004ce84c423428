"""The rules that build times of day, with their part of the day and their zone."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction

from decidedly.tasks.pick.values.chart import Doubt, Rule, not_understood, same

# The hours that each part of the day can hold. Those from 24 on lie after midnight.
_HOURS_OF = {
    "am": range(12),
    "pm": range(12, 24),
    "morning": range(12),
    "midday": range(11, 16),
    "afternoon": range(12, 22),
    "evening": range(16, 25),
    "night": range(18, 30),
}
_WRONG_PART = Doubt("Its hour does not fit its part of the day.")
_UNCLEAR_ZONE = Doubt("Its time zone does not have one fixed offset.")


@dataclass(frozen=True)
class Clock:
    """A time of day, which may yet be twelve hours later unless it `is_settled`.

    A spoken time, such as "half past seven", says nothing of which half of the day it is in.
    A written one, such as 7:30, is on the 24-hour clock unless the words around it disagree.
    """

    hour: int
    minute: int = 0
    second: Fraction = Fraction(0)
    is_spoken: bool = False
    is_settled: bool = False
    part_is_named: bool = False
    utc_offset_minutes: int | None = None

    @classmethod
    def spoken(cls, hour: int, minute: int = 0) -> "Clock | None":
        """Return a spoken time, or None if there is no such time."""
        return _clock(hour, minute, is_spoken=True)

    def halves(self) -> list["Clock"]:
        """Return each settled time that this may be."""
        hours = [self.hour] if self.is_settled else [self.hour % 12, self.hour % 12 + 12]
        return [replace(self, hour=hour, is_settled=True) for hour in hours]


def in_part_of_day(clock: Clock, part: str) -> Clock | Doubt:
    """Return the time that the clock shows in that part of the day."""
    hours = _HOURS_OF[part]
    if part == "morning" and clock.hour == 12:  # midnight in English, but noon in Spanish
        return _WRONG_PART
    for half in clock.halves():
        if half.hour in hours or half.hour + 24 in hours:
            return replace(half, part_is_named=True)
    return _WRONG_PART


def _clock(
    hour: int, minute: int = 0, second: Fraction | int = 0, *, is_spoken: bool = False
) -> Clock | None:
    if minute >= 60 or second >= 60 or hour > 24 or (hour == 24 and minute):
        return None
    return Clock(hour % 24, minute, Fraction(second), is_spoken, is_settled=not 1 <= hour <= 12)


def _in_pairs(hour: int, minute: int) -> Clock | None:
    """Read "seven thirty"."""
    return Clock.spoken(hour, minute) if minute >= 10 else None


def _noon_or_midnight(*hours: int) -> Clock | None:
    """Read "noon", and "12 noon"."""
    if hours[:-1] not in ((), (12,)):
        return None
    return Clock(hours[-1], is_settled=True, part_is_named=True)


def _numeric(written: str) -> Clock | None:
    hour, minute, *second = re.split(r"[:.]", written.replace(" ", ""), maxsplit=2)
    return _clock(int(hour), int(minute), Fraction(second[0] if second else 0))


def _compact(written: str) -> Clock | None:
    return _clock(*divmod(int(written), 100))


def _compact_in_half(written: str, half: str) -> Clock | Doubt | None:
    clock = _compact(written)
    return clock and in_part_of_day(clock, half)


def _later(clock: Clock, minutes: int) -> Clock | None:
    """Return the time so many minutes after a full or half hour, or before it."""
    if clock.minute not in (0, 30) or abs(minutes) >= 60 - clock.minute:
        return None
    hour, minute = divmod(clock.hour * 60 + clock.minute + minutes, 60)
    if clock.is_settled:
        return replace(clock, hour=hour % 24, minute=minute)
    return replace(clock, hour=hour or 12, minute=minute, is_spoken=clock.is_spoken or not hour)


def _past(minutes: int, clock: Clock) -> Clock | None:
    return _later(clock, minutes)


def _to(minutes: int, clock: Clock) -> Clock | None:
    return _later(clock, -minutes)


def _offset_minutes(written: str) -> int | None:
    parts = re.fullmatch(r"(\D) ?(\d\d?):?(\d\d)?", written)
    assert parts is not None
    hours, minutes = int(parts[2]), int(parts[3] or 0)
    if hours > 14 or minutes not in (0, 30, 45):
        return None
    return (hours * 60 + minutes) * (1 if parts[1] == "+" else -1)


def _in_zone(clock: Clock, minutes: int) -> Clock | None:
    if clock.utc_offset_minutes is not None:
        return None
    return replace(clock, utc_offset_minutes=minutes)


def _with_offset(time: str, offset: str) -> Clock | None:
    """Read 10:00:00-05:00. Without its seconds, that would be a range."""
    clock, minutes = _numeric(time), _offset_minutes(offset)
    if clock is None or minutes is None or (offset.startswith("-") and time.count(":") < 2):
        return None
    return _in_zone(replace(clock, is_settled=True), minutes)


def _from_utc(zone: int, offset: str) -> int | None:
    return _offset_minutes(offset) if zone == 0 else None


TIME_RULES = [
    Rule("numeric_time hour_mark|hours_word?", "clock", _numeric),
    Rule("compact_time hour_mark|hours_word", "clock", _compact),
    Rule("compact_time half", "clock", _compact_in_half),
    Rule("number", "hour", Clock.spoken),
    Rule("at hour", "clock", same),
    Rule("number oclock", "clock", Clock.spoken),
    Rule("number hour_mark", "clock", _clock),
    Rule("number hour_mark and? number minute_word?", "clock", _clock),
    Rule("number hour_mark number minute_word number second_word", "clock", _clock),
    Rule("in_words in_words", "clock", _in_pairs),
    Rule("in_words oh in_words", "clock", Clock.spoken),
    Rule("number? fixed_hour", "clock", _noon_or_midnight),
    # Minutes past or to an hour. In digits, "10 to 5" is more likely a range.
    Rule("number minute_word", "minutes", same),
    Rule("article? part_of_hour", "minutes", lambda *values: values[-1]),
    Rule("in_words", "minutes", same),
    Rule("minutes|numeral past clock|hour", "clock", _past),
    Rule("minutes|numeral before clock|hour", "clock", _to),
    Rule("minutes to clock|hour", "clock", _to),
    Rule("half_to clock|hour", "clock", lambda clock: _to(30, clock)),
    Rule("half_past hour", "clock", lambda clock: _past(30, clock)),
    Rule("clock|hour plus minutes", "clock", _later),
    Rule("number hour_mark part_of_hour", "clock", _clock),
    Rule("clock|hour minus minutes|numeral", "clock", lambda clock, minutes: _to(minutes, clock)),
    # Parts of the day, and zones
    Rule("clock|hour half|part", "clock", in_part_of_day),
    Rule("half_first|part clock|hour", "clock", lambda part, clock: in_part_of_day(clock, part)),
    Rule("zone short_offset", "zone", _from_utc),
    Rule("clock|hour zone", "clock", _in_zone),
    Rule("numeric_time numeric_offset", "clock", _with_offset),
    Rule("name name? time_word", "vague_zone"),
    Rule("time_of name", "vague_zone"),
    Rule("clock|hour vague_zone", "clock", lambda _clock: _UNCLEAR_ZONE),
    # Words that change a time in a way that is not read
    Rule("number|article|part_of_hour? hours_word before|after clock", "clock", not_understood),
    Rule("in|ago_first number hours_word", "clock", not_understood),
    Rule("number hours_word ago", "clock", not_understood),
    Rule("vague_time clock|hour", "clock", not_understood),
]
