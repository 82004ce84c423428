"""Cuts a span short where it runs on into a second value that its field does not ask for.

A model that is copying tends to finish the line, so it gives a date with the time beside it, or a
name with its registration number.
"""

import re
from typing import NamedTuple

from decidedly.tasks.pick.fields import PickField
from decidedly.tasks.pick.spans import Span


class _RunOn(NamedTuple):
    """Describes a tail to cut, by words that a field's name or description has and lacks."""

    tail: re.Pattern[str]
    asks_for: frozenset[str]
    unless: frozenset[str]


_RUN_ONS = (
    _RunOn(
        re.compile(r"(?<=\w)[\s,]+(?:(?:at|-|@)\s+)?\d\d?(?: ?: ?\d\d){1,2}(?:\s?[ap]m)?$", re.I),
        asks_for=frozenset({"date", "dates", "day", "days", "datum", "fecha"}),
        unless=frozenset(
            {"time", "times", "timestamp", "hour", "when", "uhrzeit", "heure", "hora"}
        ),
    ),
    _RunOn(
        re.compile(r"(?<=\S)\s*\([^()]*\d{5}[^()]*\)$"),
        asks_for=frozenset({"name", "names"}),
        unless=frozenset({"number", "id", "code", "file", "with", "including"}),
    ),
)


def without_run_on(text: str, span: Span, field: PickField) -> Span:
    """Return the span less a tail that is no part of the value of a string field."""
    words = set(re.findall(r"[^\W_]+", f"{field.name} {field.description}".casefold()))
    for tail, asks_for, unless in _RUN_ONS:
        applies = field.kind == "string" and words & asks_for and not words & unless
        if applies and (found := tail.search(span.of(text))):
            return Span(span.start, span.start + found.start())
    return span
