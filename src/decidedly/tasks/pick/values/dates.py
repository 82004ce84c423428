"""The grammar of dates, and what a date shares with the range or list that it stands in."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

from decidedly.tasks.pick.values.calendar_words import NUMBER_RULES, calendar_words
from decidedly.tasks.pick.values.chart import Chart, Doubt, Phrase, Rule, same
from decidedly.tasks.pick.values.date_rules import RECENT_YEARS, date_rules
from decidedly.tasks.pick.values.days import PartialDate, resolved
from decidedly.tasks.pick.values.grammar import Grammar, ListItem, items_after, items_before
from decidedly.tasks.pick.values.tense import fitted_to_sentence
from decidedly.tasks.pick.values.time_rules import TIME_RULES
from decidedly.tasks.pick.values.tokens import Token

_UNCLEAR_SHARING = Doubt("It is unclear what it shares with the dates beside it.")
_HALF_A_YEAR = 6


class DateGrammar(Grammar):
    """Reads a date, which may come with a time of day."""

    role = "date_value"
    noun = "date"

    def words(self, tokens: Sequence[Token]) -> Iterable[Phrase]:
        return calendar_words(tokens, self.language)

    def rules(self) -> list[Rule]:
        return [
            *NUMBER_RULES,
            *TIME_RULES,
            *date_rules(self.conventions, self.language),
            Rule("clock|part", "any_time"),
            Rule("any_time? date any_time?", self.role, same),
            Rule("nth any_time", self.role, PartialDate),
            # These are the two ends of "3-5 March" and of "March 3-5, 2026".
            Rule("day", self.role, PartialDate),
            Rule("day year", self.role, lambda day, year: PartialDate(day, year=year)),
        ]

    def completes(self, value: PartialDate | date, wider: PartialDate | date) -> bool:
        if isinstance(value, PartialDate) and isinstance(wider, PartialDate) and value.day:
            adds_year = value.year is None and wider.year in RECENT_YEARS
            is_same_day = value.day == wider.day and value.month in (None, wider.month)
            return is_same_day and (adds_year or value.year == wider.year)
        day = resolved(value, self.conventions.today)
        return isinstance(day, date) and day == resolved(wider, self.conventions.today)

    def in_context(self, phrase: Phrase, chart: Chart) -> PartialDate | date | Doubt:
        shared = self._in_list(phrase, chart)
        if isinstance(shared, PartialDate):
            return fitted_to_sentence(shared, phrase, chart, self.conventions.today, self.language)
        return shared

    def _in_list(self, phrase: Phrase, chart: Chart) -> PartialDate | date | Doubt:
        """Give a date the month and the year that it shares with the rest of its range or list."""
        own: PartialDate | date = phrase.value
        if isinstance(own, date) or (own.month and own.year):
            return own
        later = list(items_after(chart, phrase, [self.role]))
        earlier = list(items_before(chart, phrase, [self.role]))
        if own.day is None:  # as in "Monday or Tuesday next week"
            others = [item for item in [*later, *earlier] if item.connector != "comma"]
            is_plain = all(isinstance(item.values[0], PartialDate) for item in others)
            return own if is_plain else _UNCLEAR_SHARING
        if any(len(set(item.values)) > 1 or item.is_doubtful for item in [*later, *earlier]):
            return _UNCLEAR_SHARING
        dated = _with_shared_month(own, _named(earlier), _named(later))
        if isinstance(dated, Doubt):
            return dated
        return _with_shared_year(dated, _named(earlier), _named(later))

    def settled(self, value: PartialDate | date) -> list[str | Doubt]:
        day = resolved(value, self.conventions.today)
        return [day if isinstance(day, Doubt) else day.isoformat()]


def _named(items: Sequence[ListItem]) -> list[PartialDate]:
    """Return the items that name a day of the month."""
    values = (item.values[0] for item in items)
    return [value for value in values if isinstance(value, PartialDate) and value.day]


def _with_shared_month(
    own: PartialDate, earlier: Sequence[PartialDate], later: Sequence[PartialDate]
) -> PartialDate | Doubt:
    before = next((other for other in earlier if other.month), None)
    after = next((other for other in later if other.month), None)
    if own.month or not (before or after):
        return own
    months = set()
    if before and _place(before)[1] < _place(own)[1]:
        months.add(before.month)
    if after and _place(own)[1] < _place(after)[1]:
        months.add(after.month)
    return replace(own, month=months.pop()) if len(months) == 1 else _UNCLEAR_SHARING


def _with_shared_year(
    own: PartialDate, earlier: Sequence[PartialDate], later: Sequence[PartialDate]
) -> PartialDate:
    """Lend a year. In "28 December to 3 January 2027", the range runs over New Year."""
    if own.year:
        return own
    for direction, others in ((1, later), (-1, earlier)):
        for other in others:
            if other.year:
                months_out_of_order = direction * (_place(own)[0] - _place(other)[0])
                wraps = other.month and months_out_of_order > _HALF_A_YEAR
                return replace(own, year=other.year - direction if wraps else other.year)
    return own


def _place(given: PartialDate) -> tuple[int, int]:
    return given.month or 0, given.day or 0
