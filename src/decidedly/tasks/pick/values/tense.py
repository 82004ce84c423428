"""Checks a date that had to be completed from today's date against the rest of its sentence.

"Friday" is taken for the next one, and "3 March" for the nearest. That is wrong in "It arrived on
Friday", and in "Last year we left on 3 March".
"""

from dataclasses import replace
from datetime import date
from typing import Literal

from decidedly.tasks.pick.values.chart import Chart, Doubt, Phrase
from decidedly.tasks.pick.values.date_rules import RECENT_YEARS
from decidedly.tasks.pick.values.days import PartialDate, resolved

_OTHER_PERIOD = Doubt("Its sentence names a week, month or year that it may belong to.")
_MAY_BE_PAST = Doubt("Its sentence speaks of the past, so it may not be the coming such day.")
# A verb this far before a date, in tokens, probably belongs to another clause.
_MAX_VERB_DISTANCE = 8


def fitted_to_sentence(
    given: PartialDate, phrase: Phrase, chart: Chart, today: date | None
) -> PartialDate | Doubt:
    """Return a date that has no year, or next year's if the tense demands it, or a doubt."""
    day = resolved(given, today)
    if today is None or given.year or isinstance(day, Doubt):
        return given
    if given.day and given.weekday is not None:  # its weekday has confirmed it
        return given
    if _names_another_period(given, day, chart):
        return _OTHER_PERIOD
    tense = _tense(phrase, chart)
    if tense == "past" and day > today:
        return _MAY_BE_PAST
    if tense == "future" and day < today:
        return replace(given, year=day.year + 1)
    return given


def _names_another_period(given: PartialDate, day: date, chart: Chart) -> bool:
    open_units = ["year"]
    if given.month is None:
        open_units.append("month")
    if given.day is None:
        open_units.append("week")
    for period in chart.with_role(["period"]):
        if not isinstance(period.value, Doubt) and period.value[0] in open_units:
            return True
    years = (year.value for year in chart.with_role(["year"]))
    return any(year in RECENT_YEARS and year != day.year for year in years)


def _tense(phrase: Phrase, chart: Chart) -> Literal["past", "future"] | None:
    """Return the tense of the nearest verb before a date that shows one."""
    earliest = max(0, phrase.first - _MAX_VERB_DISTANCE)
    for index in reversed(range(earliest, phrase.first)):
        # In "I booked it for Friday", the date is not that of the verb.
        if chart.starting_at(index, ["other_time"]):
            return None
        if chart.starting_at(index, ["future_verb"]):
            return "future"
        is_passive = index > 0 and chart.tokens[index - 1].folded == "be"
        if chart.starting_at(index, ["past_verb"]) and not is_passive:
            return "past"
    return None
