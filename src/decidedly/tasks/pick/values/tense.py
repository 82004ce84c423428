"""Checks a date that had to be completed from today's date against the rest of its sentence.

"Friday" is taken for the next one, and "3 March" for the nearest. That is wrong in "It arrived on
Friday", and in "Last year we left on 3 March".
"""

import re
from dataclasses import replace
from datetime import date
from typing import Literal

from decidedly.tasks.pick.values.chart import Chart, Doubt, Phrase
from decidedly.tasks.pick.values.date_rules import RECENT_YEARS
from decidedly.tasks.pick.values.days import PartialDate, resolved

_OTHER_PERIOD = Doubt("Its sentence names a week, month or year that it may belong to.")
_MAY_BE_PAST = Doubt("Its sentence speaks of the past, so it may not be the coming such day.")
# A verb this far from a date, in tokens, probably belongs to another clause.
_MAX_VERB_DISTANCE = 8
# The regular past tenses of languages other than English, whose "-ed" is a word of the chart. Most
# take an auxiliary and a participle, with words between them. A false match costs only a null.
_REGULAR_PAST = {
    "de": r"\b(habe?|hast|hat|haben|bin|ist|sind)\b.* (\w*ge\w{3,}(t|en)|(be|v?er)\w+t|\w+iert)\b",
    "nl": r"\b(heb|heeft|hebben|ben|is|zijn)\b.* (\w*ge\w{3,}(d|t|en)|(be|ver|ont)\w+(d|t|en))\b",
    "fr": r"\b(ai|as|a|avons|avez|ont|suis|est|sommes|sont) (\w+ )?\w+(ée?s?|u|is|it)\b",
    "it": r"\b(ho|hai|ha|abbiamo|hanno|sono|è|siamo) (\w+ )?\w+[aiu]t[aeio]\b",
    "es": r"\b(\w{2,}((?<![aei]r)é|ó|aron|ieron|[bd]í)|compré|(he|ha|hemos|han) \w+[ai]do)\b",
    "pt": r"\b(\w{3,}((?<![aei]r)ei|ou|aram|eram|iram|[bd][ei]u|bi))\b",
}


def fitted_to_sentence(
    given: PartialDate, phrase: Phrase, chart: Chart, today: date | None, language: str
) -> PartialDate | Doubt:
    """Return a date that has no year, or next year's if the tense demands it, or a doubt."""
    day = resolved(given, today)
    if today is None or given.year or isinstance(day, Doubt):
        return given
    if given.day and given.weekday is not None:  # its weekday has confirmed it
        return given
    if _names_another_period(given, day, chart):
        return _OTHER_PERIOD
    tense = _tense(phrase, chart, language)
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


def _tense(phrase: Phrase, chart: Chart, language: str) -> Literal["past", "future"] | None:
    """Return the tense of the nearest verb that shows one: before a date, or else after it."""
    first = max(0, phrase.first - _MAX_VERB_DISTANCE)
    stop = min(len(chart.tokens), phrase.stop + _MAX_VERB_DISTANCE)
    for index in [*reversed(range(first, phrase.first)), *range(phrase.stop, stop)]:
        # In "I booked it for Friday", the date is not that of the verb.
        if chart.starting_at(index, ["other_time"]):
            if index < phrase.first:
                return None
            break
        if chart.starting_at(index, ["future_verb"]):
            return "future"
        is_passive = index > 0 and chart.tokens[index - 1].folded == "be"
        if chart.starting_at(index, ["past_verb"]) and not is_passive:
            return "past"
    words = " ".join(token.text.casefold() for token in chart.tokens[first:stop])
    is_past = language in _REGULAR_PAST and re.search(_REGULAR_PAST[language], words)
    return "past" if is_past else None
