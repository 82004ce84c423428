"""pick reads the whole of a number, a date or a time, or gives null and a reason."""

import datetime
from pathlib import Path

import pytest
from babel.dates import format_date, format_time
from babel.numbers import format_compact_decimal, format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from decidedly.tasks.pick.conventions import Conventions
from decidedly.tasks.pick.spans import Span, segments
from decidedly.tasks.pick.values.reader import read_value

LOCALES = st.sampled_from(
    ["en_US", "en_GB", "de_DE", "de_CH", "fr_FR", "es_ES", "it_IT", "pt_BR", "nl_NL", "ja_JP"]
)


def read(kind, marked, locale=None, today=None):
    """Read the span that ⟦brackets⟧ mark."""
    marked = marked.replace("\u00a0", " ").replace("\u202f", " ").replace("¶", "\n")
    span = Span(marked.index("⟦"), marked.index("⟧") - 1)
    text = marked.replace("⟦", "").replace("⟧", "")
    return read_value(kind, text, span, Conventions.of(locale, today))


def listed_cases():
    heading = []
    for line in Path(__file__).with_name("pick_values.txt").read_text("utf-8").splitlines():
        if line.startswith("@"):
            heading = [None if word == "-" else word for word in line.split()[1:]]
        elif line and not line.startswith("#"):
            yield pytest.param(*heading, *line.split(" => "), id=line)


@pytest.mark.parametrize(("kind", "locale", "today", "marked", "expected"), list(listed_cases()))
def test_a_span_has_its_listed_value(kind, locale, today, marked, expected):
    value, reason = read(kind, marked, locale, today)
    if expected.startswith("null"):
        assert value is None
        assert expected.removeprefix("null").strip() in reason
        assert "--" not in reason
    else:
        assert (str(value), reason) == (expected, None)


@given(st.decimals(-(10**8), 10**8, places=2), LOCALES, st.sampled_from(["standard", "accounting"]))
def test_an_amount_reads_back_as_its_locale_writes_it(amount, locale, style):
    words = format_currency(amount, "EUR", locale=locale, format_type=style)
    assert read("number", f"⟦{words}⟧", locale).value == float(amount)


@given(st.integers(11, 999), st.integers(2, 9), LOCALES)
def test_a_scale_reads_back_as_its_locale_writes_it(digits, power, locale):
    number = digits * 10**power
    words = format_compact_decimal(number, format_type="long", locale=locale, fraction_digits=3)
    assert read("number", f"⟦{words}⟧", locale).value == number


@given(
    st.dates(datetime.date(2006, 1, 1), datetime.date(2036, 12, 31)),
    LOCALES,
    st.sampled_from(["short", "medium", "long", "full"]),
)
def test_a_date_reads_back_as_its_locale_writes_it(day, locale, form):
    words = format_date(day, form, locale)
    assert read("date", f"⟦{words}⟧", locale, "2026-05-11").value == day.isoformat()


@given(st.times(), LOCALES)
def test_a_time_reads_back_as_its_locale_writes_it(time, locale):
    words = format_time(time, "medium", locale=locale)
    assert read("time", f"⟦{words}⟧", locale).value == time.isoformat("seconds")


PIECES = """0 1 7 12 31 100 2026 9999 1,200 .5 1e99 ½ ² ٣ 7:30 24:00 - . , / ( ) $ % + : ' k m a
    half and to of in ago next last Friday March tomorrow days years million pm UTC noon third
    年 ⅟ ↉"""


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.sampled_from(PIECES.split()), st.sampled_from(["", " "])), min_size=1),
    st.sampled_from(["number", "integer", "decimal", "date", "time"]),
    st.sampled_from([None, "0001-01-01", "2026-05-31", "9999-12-31"]),
    st.data(),
)
def test_any_span_gives_either_a_value_or_a_reason(pieces, kind, today, data):
    text = "".join(piece + gap for piece, gap in pieces)
    first, last = sorted(data.draw(st.sampled_from(segments(text))) for _ in range(2))
    value, reason = read_value(kind, text, Span(first.start, last.end), Conventions.of("en", today))
    assert (value is None) != (reason is None)
