"""The grammar of times of day, and what a time takes from the sentence around it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import time, timedelta, timezone

from decidedly.tasks.pick.values.calendar_words import NUMBER_RULES, calendar_words
from decidedly.tasks.pick.values.chart import Chart, Doubt, Phrase, Rule, same
from decidedly.tasks.pick.values.date_rules import date_rules
from decidedly.tasks.pick.values.grammar import Grammar, ListItem, items_after, items_before
from decidedly.tasks.pick.values.time_rules import TIME_RULES, Clock, in_part_of_day
from decidedly.tasks.pick.values.tokens import Token

_MINUTES_IN_A_DAY = 24 * 60
_EARLY_AND_UNPADDED = re.compile(r"(?<![\d:.])[1-6][:.]\d\d(?![\d:.])")
_UNCLEAR_HALF = Doubt("The words around it suggest that it is not on the 24-hour clock.")


class TimeGrammar(Grammar):
    """Reads a time of day, which may come with a date."""

    role = "time_value"
    noun = "time"

    def words(self, tokens: Sequence[Token]) -> Iterable[Phrase]:
        return calendar_words(tokens, self.language)

    def rules(self) -> list[Rule]:
        return [
            *NUMBER_RULES,
            *TIME_RULES,
            *date_rules(self.conventions, self.language),
            Rule("date", "any_date"),
            Rule("any_date? clock any_date?", self.role, same),
            Rule("clock any_date part", self.role, in_part_of_day),
            Rule("number", self.role, Clock.spoken),
        ]

    def completes(self, value: Clock, wider: Clock) -> bool:
        return _minutes(wider) in map(_minutes, value.halves())

    def in_context(self, phrase: Phrase, chart: Chart) -> Clock | Doubt:
        """Give the 7:30 of "7:30-9:30 pm EST" the half of the day and the zone that it shares."""
        own: Clock = phrase.value
        # In "tonight at 7" the first word is a date, but also names the part of the day.
        for other in chart.starting_at(phrase.first, [self.role]):
            if other.stop == phrase.stop and isinstance(other.value, Clock):
                own = other.value if other.value.part_is_named and not own.part_is_named else own
        later = list(items_after(chart, phrase, [self.role]))
        earlier = list(items_before(chart, phrase, [self.role]))
        for item in later:
            if item.is_doubtful and own.utc_offset_minutes is None:
                return Doubt(
                    f"It may share something with a time after it. {item.values[0].reason}"
                )
        for clock in [*_clocks(later), *_clocks(earlier)]:
            if own.utc_offset_minutes is None:
                own = replace(own, utc_offset_minutes=clock.utc_offset_minutes)
        if own.is_settled:
            return own
        for direction, items in ((1, later), (-1, earlier)):
            for clock in _clocks(items):
                if clock.part_is_named:
                    return _nearest_half(own, clock, direction)
        if earlier and earlier[0].connector == "range":  # as in 9:00-5:30
            for start in _clocks(earlier[:1]):
                if not start.is_settled and _minutes(own) < _minutes(start):
                    return _UNCLEAR_HALF
        for part in chart.with_role(["part", "meal"]):  # as in "This evening we meet at 7:30"
            meant = in_part_of_day(own, part.value)
            if isinstance(meant, Clock) and meant.hour != own.hour:
                return _UNCLEAR_HALF
        # In English, "at 3:00" is seldom in the night, whereas "03:00" is.
        words = "".join(token.text for token in chart.tokens[phrase.first : phrase.stop])
        if self.language == "en" and _EARLY_AND_UNPADDED.search(words):
            return replace(own, is_spoken=True)
        return own

    def settled(self, value: Clock) -> list[str | Doubt]:
        clocks = value.halves() if value.is_spoken else [value]
        return [_iso(clock) for clock in clocks]


def _clocks(items: Sequence[ListItem]) -> list[Clock]:
    return [item.values[0] for item in items if isinstance(item.values[0], Clock)]


def _nearest_half(own: Clock, other: Clock, direction: int) -> Clock:
    """Return the reading that comes soonest before a later item, or after an earlier one."""

    def gap(half: Clock) -> int:
        return (direction * (_minutes(other) - _minutes(half)) - 1) % _MINUTES_IN_A_DAY

    return min(own.halves(), key=gap)


def _minutes(clock: Clock) -> int:
    return clock.hour * 60 + clock.minute


def _iso(clock: Clock) -> str:
    offset = clock.utc_offset_minutes
    zone = None if offset is None else timezone(timedelta(minutes=offset))
    second, microsecond = divmod(int(clock.second * 10**6), 10**6)
    return time(clock.hour, clock.minute, second, microsecond, zone).isoformat()
