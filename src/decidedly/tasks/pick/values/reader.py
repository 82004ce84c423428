"""Gives a span its one value, or the reason why it has none.

A span has a value only if one phrase accounts for all of its words, no longer phrase around it
means something else, and every way to read it agrees.
"""

import re
from collections.abc import Sequence
from decimal import Context
from fractions import Fraction
from itertools import takewhile
from typing import Any

from babel import Locale

from decidedly.checks import quoted
from decidedly.languages import language_of
from decidedly.tasks.pick.conventions import Conventions
from decidedly.tasks.pick.fields import Kind, Parsed
from decidedly.tasks.pick.spans import Span
from decidedly.tasks.pick.values.chart import FILLER, NOT_UNDERSTOOD, Chart, Doubt, Phrase
from decidedly.tasks.pick.values.dates import DateGrammar
from decidedly.tasks.pick.values.grammar import Grammar
from decidedly.tasks.pick.values.lexicon import DOCUMENTED_LANGUAGES
from decidedly.tasks.pick.values.numbers import NumberGrammar
from decidedly.tasks.pick.values.times import TimeGrammar
from decidedly.tasks.pick.values.tokens import Token, tokens_around

_MAX_SPAN_TOKENS = 40
_NEVER_IN_A_LABEL = ("scale", "vague", "vague_before", "minus", "bound", "shift", "period")
_EXACT = Context(prec=200)
_DEPENDS_ON_LOCALE = re.compile(r"\d[.,/-]\d")


def read_value(kind: Kind, text: str, span: Span, conventions: Conventions) -> Parsed:
    """Read `span` as a number, a date or a time, in the locale's language or else the text's."""
    tokens = tokens_around(text, *span)
    language = conventions.language or language_of(text) or "en"
    grammar = _grammar(kind, conventions, language)
    readings = _readings(grammar, text, tokens)
    has_digits = any(map(str.isdecimal, span.of(text)))
    if not readings and has_digits and kind in ("date", "time") and not conventions.locale:
        # Unlike a lone word, "14. März 2026" shows its own language, whatever the text's is.
        for other in DOCUMENTED_LANGUAGES:
            readings += _readings(_grammar(kind, conventions, other), text, tokens)
    if not readings:
        return Parsed(None, f"Not all of it is understood as a {grammar.noun}{_in(language)}.")
    for reading in readings:
        if isinstance(reading, Doubt):
            return Parsed(None, reading.reason)
    values = [_as_json(reading, kind) for reading in dict.fromkeys(readings)]
    if len(values) == 1:
        return Parsed(values[0])
    reason = f"It may be {' or '.join(sorted(map(str, values)))}"
    if conventions.locale is None and _DEPENDS_ON_LOCALE.search(span.of(text)):
        reason += "; a locale would settle it"
    return Parsed(None, f"{reason}.")


def _grammar(kind: Kind, conventions: Conventions, language: str) -> Grammar:
    if kind == "date":
        return DateGrammar(conventions, language)
    if kind == "time":
        return TimeGrammar(conventions, language)
    return NumberGrammar(conventions, language, whole=kind == "integer")


def _readings(grammar: Grammar, text: str, tokens: Sequence[Token]) -> list[Any]:
    """Return every final value or doubt that the span has; none if it is not understood."""
    inside = [index for index, token in enumerate(tokens) if token.in_span]
    if len(inside) > _MAX_SPAN_TOKENS:
        return []
    chart = Chart(tokens, grammar.words(tokens), grammar.rules())
    phrases = _covering(grammar, chart, inside[0], inside[-1] + 1)
    if not phrases or phrases[0].value == NOT_UNDERSTOOD:
        return []
    if isinstance(phrases[0].value, Doubt):
        return [phrases[0].value]
    if wider := _wider(grammar, chart, phrases[0]):
        for other in wider:
            if isinstance(other.value, Doubt) or not any(
                grammar.completes(phrase.value, other.value) for phrase in phrases
            ):
                words = text[tokens[other.first].start : tokens[other.stop - 1].end]
                return [Doubt(f"The words beside it change its meaning: {quoted(words)}.")]
        phrases = wider
    readings: list[Any] = []
    for phrase in phrases:
        value = grammar.in_context(phrase, chart)
        readings += [value] if isinstance(value, Doubt) else grammar.settled(value)
    return readings


def _covering(grammar: Grammar, chart: Chart, first: int, stop: int) -> list[Phrase]:
    """Return the longest phrases that leave nothing of a span but fillers, or a number's unit."""

    def leaves_nothing(phrase: Phrase) -> bool:
        end = stop - 1 if chart.tokens[stop - 1].text in ".,;:!?" else stop
        rest = chart.past_fillers(phrase.stop)
        return phrase.stop <= stop and (
            stop in rest or end in rest or grammar.is_unit(chart, phrase.stop, end)
        )

    for start in _starts(chart, first, stop):
        if phrases := list(filter(leaves_nothing, chart.starting_at(start, [grammar.role]))):
            return _longest(phrases)
    return []


def _starts(chart: Chart, first: int, stop: int) -> list[int]:
    """Return where a span's value may begin: also after a label, or after a word such as "by"."""
    starts = [first]
    words = takewhile(lambda index: chart.tokens[index].text.isalpha(), range(first, stop - 1))
    for index in words:
        if chart.starting_at(index, _NEVER_IN_A_LABEL):
            break
        if chart.tokens[index + 1].text == ":":
            starts.append(index + 2)
    for start in starts:
        following = chart.starting_at(start, [FILLER, "lead_in"])
        starts.extend(word.stop for word in following if word.stop not in starts)
    return sorted(starts)


def _wider(grammar: Grammar, chart: Chart, own: Phrase) -> list[Phrase]:
    """Return the longest phrases that take in words beside the span.

    One does not count if it tears a neighbouring value apart, as "3 March, 17" would in
    "3 March, 17 March".
    """
    values = chart.with_role([grammar.role])
    apart = (other for other in values if other.stop <= own.first or other.first >= own.stop)
    neighbours = [other for other in apart if not isinstance(other.value, Doubt)]

    def tears(phrase: Phrase) -> bool:
        edges = (phrase.first, phrase.stop)
        return any(other.first < edge < other.stop for other in neighbours for edge in edges)

    return _longest([phrase for phrase in values if phrase.contains(own) and not tears(phrase)])


def _longest(phrases: Sequence[Phrase]) -> list[Phrase]:
    """Keep the phrases that no other contains, and a doubt only where the words have no value."""
    longest = [phrase for phrase in phrases if not any(o.contains(phrase) for o in phrases)]
    read = {
        (phrase.first, phrase.stop) for phrase in longest if not isinstance(phrase.value, Doubt)
    }
    return [
        phrase
        for phrase in longest
        if not isinstance(phrase.value, Doubt) or (phrase.first, phrase.stop) not in read
    ]


def _as_json(reading: Fraction | str, kind: Kind) -> str | int | float:
    """Return a value as JSON holds it. Digits that a float would lose go to a Decimal as text."""
    if isinstance(reading, str):
        return reading
    if reading.denominator == 1:
        return int(reading)
    exact = _EXACT.divide(reading.numerator, reading.denominator)
    if kind == "decimal" and exact == reading and Fraction(repr(float(reading))) != reading:
        return f"{exact:f}"
    return float(reading)


def _in(language: str) -> str:
    name = Locale("en").languages.get(language)
    return f" in {name}" if name else ""
