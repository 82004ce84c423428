"""pick with a schema or a class: numbers, dates, options and lists."""

import asyncio
import csv
import dataclasses
import datetime
import enum
import json
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Literal

import pydantic
import pytest
from babel.dates import format_date
from babel.numbers import format_currency
from exams import saved
from hypothesis import given
from hypothesis import strategies as st
from picking import filled, knowing
from scripted import HOSTILE, hostile, runner_for

import decidedly
from decidedly.tasks.pick.conventions import Conventions
from decidedly.tasks.pick.job import PickJob, Wanted

KINDS = {
    "number": {"type": "number"},
    "integer": {"type": "integer"},
    "date": {"type": "string", "format": "date"},
    "time": {"type": "string", "format": "time"},
}
TODAY = "2026-12-26"  # a Saturday
BILL = "Paid by card on 14 March 2026.\n\n- green tea\n- oat milk\n\nTotal $1,849.50 for 3 bags"
ON_THE_BILL = {
    "total": "$1,849.50",
    "day": "14 March 2026",
    "items": ["green tea", "oat milk"],
    "method": "card",
    "paid": "yes",
    "words in the text that show paid": "Paid by card",
}


class Method(enum.Enum):
    CASH = "cash"
    CARD = "card"


class Bill(pydantic.BaseModel):
    total: Decimal = pydantic.Field(description="the amount due")
    day: datetime.date
    items: list[str]
    method: Method
    paid: bool
    order: int | None
    unit: Literal["kg", "lb"] = "kg"


def read(kind, words, locale=None, today=None, frame="It is {} now"):
    wanted = Wanted.of({"properties": {"a": KINDS[kind]}})
    wanted = replace(wanted, conventions=Conventions.of(locale, today))
    return filled(PickJob(frame.format(words), wanted), {"a": words}).fields["a"]


def model_at(server):
    return decidedly.Model("systemone:test", base_url=server.url, requests_per_second=5000)


@pytest.mark.parametrize(
    ("kind", "words", "locale", "value"),
    [
        ("number", "$1,849.50", None, 1849.5),
        ("number", "1.234,56 €", None, 1234.56),
        ("number", "1 234,56 €", None, 1234.56),
        ("number", "CHF 1'234.50", None, 1234.5),
        ("number", "₹1,23,456", None, 123456),
        ("number", "₩15,000", None, 15000),
        ("number", "\u221245.20", None, -45.2),
        ("number", "-$45.20", "de", -45.2),
        ("number", "1,234", "en-US", 1234),
        ("number", "1,234", "de_DE.UTF-8", 1.234),
        ("number", "0,125", None, 0.125),
        ("number", "$1.5 million", None, 1_500_000),
        ("number", "12.5%", None, 12.5),
        ("integer", "1,234", None, 1234),
        ("integer", "forty-five", None, 45),
        ("integer", "Two hundred and five", None, 205),
        ("integer", "zwölf", None, 12),
        ("date", "2026-04-03", "en-GB", "2026-04-03"),
        ("date", "03/04/2026", "en-GB", "2026-04-03"),
        ("date", "Fri 03/04/2026", "en-US", "2026-03-04"),
        ("date", "13.04.26", None, "2026-04-13"),
        ("date", "Friday, March 13th, 2026", None, "2026-03-13"),
        ("date", "14. März 2026", None, "2026-03-14"),
        ("date", "3 de mayo de 2026", None, "2026-05-03"),
        ("date", "2026年3月14日", None, "2026-03-14"),
        ("date", "3 listopada 2026", "pl", "2026-11-03"),
        ("time", "7:30 p.m.", None, "19:30:00"),
        ("time", "12am", None, "00:00:00"),
        ("time", "19h30", None, "19:30:00"),
        ("time", "14.30 Uhr", None, "14:30:00"),
        ("time", "noon", None, "12:00:00"),
    ],
)
def test_a_value_is_read_as_its_type(kind, words, locale, value):
    picked = read(kind, words, locale)
    assert (picked.text, picked.value, picked.reason) == (words, value, None)


@pytest.mark.parametrize(
    ("words", "value"),
    [
        ("14 March", "2027-03-14"),
        ("3 December", "2026-12-03"),
        ("next Friday", "2027-01-01"),
        ("last Friday", "2026-12-25"),
        ("Tuesday", "2026-12-29"),
        ("tomorrow", "2026-12-27"),
        ("in 16 days", "2027-01-11"),
        ("25/12", "2026-12-25"),
    ],
)
def test_a_date_that_depends_on_today_is_never_guessed(words, value):
    assert read("date", words, today=TODAY).value == value
    unsettled = read("date", words)
    assert (unsettled.text, unsettled.value) == (words, None)
    assert "--today" in unsettled.reason


@pytest.mark.parametrize(
    ("kind", "words"), [("number", "1,234"), ("number", "$3.459"), ("date", "03/04/2026")]
)
def test_what_depends_on_the_locale_is_never_guessed(kind, words):
    picked = read(kind, words, today=TODAY)
    assert (picked.text, picked.value) == (words, None)
    assert "--locale" in picked.reason


@pytest.mark.parametrize(
    ("kind", "text", "offered"),
    [
        ("number", "A loss of \u221245.20 and forty-five more", {"\u221245.20", "forty-five"}),
        ("integer", "Rooms 10-20 cost 4.50", {"10", "20"}),
        ("date", "Pay $45.20 in March, by 3 May 2027", {"3 May", "3 May 2027"}),
        ("time", "Open 09:00-17:30, or to 7:30 pm for 4.50", {"09:00", "17:30", "7:30 pm"}),
    ],
)
def test_only_spans_of_the_type_are_offered(serve, kind, text, offered):
    server = serve(knowing({}))
    decidedly.pick(text, {"properties": {"a": KINDS[kind]}}, model=model_at(server))
    assert set(server.calls[0].body["questions"]["value"]["criteria"]) == offered


LOCALES = st.sampled_from(["en_US", "en_GB", "de_DE", "fr_FR", "es_ES", "pt_BR", "nl_NL", "de_CH"])


@given(st.decimals(0, 10**8, places=2), LOCALES)
def test_an_amount_reads_back_as_its_locale_writes_it(amount, locale):
    words = format_currency(amount, "EUR", locale=locale)
    assert read("number", words, locale).value == float(amount)


@given(
    st.dates(datetime.date(2000, 1, 1), datetime.date(2040, 1, 1)),
    LOCALES,
    st.sampled_from(["short", "long", "full"]),
)
def test_a_date_reads_back_as_its_locale_writes_it(day, locale, form):
    assert read("date", format_date(day, form, locale), locale).value == day.isoformat()


def test_a_class_gives_an_instance_and_each_value_keeps_its_span(serve):
    picks = decidedly.pick(BILL, Bill, model=model_at(serve(knowing(ON_THE_BILL))))
    assert picks.value == Bill(
        total=Decimal("1849.5"),
        day=datetime.date(2026, 3, 14),
        items=["green tea", "oat milk"],
        method=Method.CARD,
        paid=True,
        order=None,
    )
    assert picks.missing == ()
    found = [it for it in [*picks.fields.values(), *picks.fields["items"].items] if it.value]
    assert all(BILL[it.start : it.end] == it.text and it.probability > 0.8 for it in found)
    assert (len(found), picks.fields["paid"].text) == (7, "Paid by card")


def test_a_required_field_that_is_absent_or_refused_is_missing(serve):
    class Strict(pydantic.BaseModel):
        total: float = pydantic.Field(lt=1000)
        shop: str
        method: str

        @pydantic.field_validator("method")
        @classmethod
        def only_cash(cls, method):
            assert method == "cash"

    model = model_at(serve(knowing(ON_THE_BILL)))
    picks = decidedly.pick(BILL, Strict, model=model)
    assert (picks.value, picks.missing) == (None, ("total", "shop"))
    assert "less than 1000" in picks.fields["total"].reason
    model = model_at(serve(knowing({"total": "5", "shop": "Lidl", "method": "card"})))
    picks = decidedly.pick("5 at Lidl by card", Strict, model=model)
    assert (picks.value, picks.missing) == (None, ("method",))


def test_a_dataclass_serves_too(serve):
    shape = dataclasses.make_dataclass("Paid", [("total", float)])
    model = model_at(serve(knowing(ON_THE_BILL)))
    assert decidedly.pick(BILL, shape, model=model).value == shape(1849.5)


@pytest.mark.parametrize("fields", [int, {"total": float}, 3, [1], object])
def test_a_type_in_the_place_of_fields_is_explained(fields):
    with pytest.raises(decidedly.InputError):
        decidedly.pick("text", fields, model="local:small")


def test_a_schema_on_the_command_line_and_over_a_table(cli, serve):
    schema = Bill.model_json_schema()
    flags = ["--schema", saved("s.json", "\ufeff" + json.dumps(schema))]
    flags += serve(knowing(ON_THE_BILL)).flags
    result = cli("pick", "Total $1,849.50", *flags, "--json").json
    assert (result["value"]["total"], result["value"]["day"]) == (1849.5, None)
    assert result["missing"] == ["day", "items", "method"]
    assert "(missing)" in cli("pick", "Total $1,849.50", *flags).out

    table = saved("in.csv", f'text\n"{BILL}"\nNothing\n')
    assert cli("pick", "--input", table, "--output", "out.csv", *flags).status == 0
    with Path("out.csv").open(encoding="utf-8", newline="") as file:
        full, empty = csv.DictReader(file)
    assert (full["total_answer"], full["day_answer"]) == ("1849.5", "2026-03-14")
    assert json.loads(full["items_answer"]) == ["green tea", "oat milk"]
    assert (empty["total_answer"], empty["decidedly_error"]) == ("", "")


def one(field):
    return {"properties": {"a": field}}


@pytest.mark.parametrize(
    ("schema", "flags", "cause"),
    [
        (one({"type": "object"}), [], "field 'a': it is nested"),
        (one({"type": "array", "items": {"properties": {}}}), [], "field 'a': it is nested"),
        (one({"$ref": "#/properties/a"}), [], "too deeply"),
        (one({"$ref": "other.json"}), [], "leads to nothing"),
        (one({"type": "float"}), [], "'float'"),
        (one({"Type": "number"}), [], "'Type'"),
        (one({"type": ["string", "boolean"]}), [], "one type"),
        (one({"type": "string", "pattern": "("}), [], "limits"),
        (one({"enum": []}), [], "'enum'"),
        (one("number"), [], "expected a schema"),
        (one({}) | {"required": ["b"]}, [], "'b' is required"),
        ({"a": {"type": "number"}}, [], "'properties'"),
        (one({}), ["--field", "b"], "not both"),
        (one({}), ["--locale", "Klingon"], "--locale"),
        (one({}), ["--today", "3/4/26"], "--today"),
    ],
)
def test_a_bad_schema_is_refused_by_name(cli, serve, schema, flags, cause):
    server = serve(knowing({}))
    command = ["pick", "text", "--schema", saved("s.json", schema), *flags, *server.flags]
    assert cli(*command).refuses(cause)
    assert not server.calls


_KEYS = st.sampled_from(["type", "enum", "items", "anyOf", "$ref", "format", "minimum", "const"])
_LEAVES = st.sampled_from(["array", "string", "number", "null", "#", "date", 1, None, True])


@given(st.recursive(_LEAVES, lambda it: st.lists(it, max_size=2) | st.dictionaries(_KEYS, it)))
def test_any_schema_gives_fields_or_a_message(field):
    try:
        assert len(Wanted.of(one(field)).fields) == 1
    except decidedly.InputError as error:
        assert "field 'a'" in str(error)  # noqa: PT017


@pytest.mark.parametrize("name", [it for it in HOSTILE if it not in ("zeros", "ties", "escapes")])
def test_any_model_gives_spans_of_the_text(name):
    job = PickJob.of(BILL, Bill.model_json_schema())
    fields = asyncio.run(runner_for(hostile(name)).run(job.task()))[0].fields.values()
    assert all(it.text in (None, BILL[it.start : it.end]) for it in fields)
    assert all(0 <= it.probability <= 1 for it in fields)
