"""pick with a schema or a class: numbers, dates, options and lists."""

import asyncio
import csv
import dataclasses
import datetime
import enum
import json
import re
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Literal

import pydantic
import pytest
from exams import saved
from hypothesis import given
from hypothesis import strategies as st
from picking import filled, knowing
from scripted import HOSTILE, hostile, runner_for

import decidedly
from decidedly.tasks.pick.conventions import Conventions
from decidedly.tasks.pick.job import PickJob, PickSpec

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
    spec = PickSpec.of({"properties": {"a": KINDS[kind]}})
    spec = replace(spec, conventions=Conventions.of(locale, today))
    return filled(PickJob(frame.format(words), spec), {"a": words}).fields["a"]


def model_at(server):
    return decidedly.Model("systemone:test", base_url=server.url, requests_per_second=5000)


@pytest.mark.parametrize(
    ("kind", "words", "locale", "value"),
    [
        ("number", "1 234,56 €", None, 1234.56),
        ("number", "1,234", "de_DE.UTF-8", 1.234),
        ("integer", "Two hundred and five", None, 205),
        ("integer", "9007199254740993", None, 2**53 + 1),
        ("date", "03/04/2026", "en-GB", "2026-04-03"),
        ("date", "2026年3月14日", None, "2026-03-14"),
        ("time", "7:30 p.m.", None, "19:30:00"),
    ],
)
def test_a_value_is_read_as_its_type(kind, words, locale, value):
    """pick_values.txt has many more, which go to the reader alone."""
    picked = read(kind, words, locale)
    assert (picked.value, picked.reason) == (value, None)


def test_the_values_that_once_were_wrong(shared):
    reports = json.loads(shared("faults/reports.json").read_text(encoding="utf-8"))
    cases = {name: case for name, case in reports.items() if case.get("or_null")}
    assert len(cases) == 10
    for name, case in cases.items():
        spec = PickSpec.of(one(case["schema"]))
        spec = spec.with_settings(case.get("locale"), case.get("today"), share_spans=False)
        picked = filled(PickJob(case["text"], spec), {"a": case["words"]}).fields["a"]
        assert picked.text == case["words"], name
        if name == "two_digit_year":
            assert (picked.value, picked.reason) == (None, "Its year may be 1962 or 2062.")
        else:
            assert picked.value == case["right"], name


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
    assert "today" in unsettled.reason


@pytest.mark.parametrize(
    ("kind", "words"), [("number", "1,234"), ("number", "$3.459"), ("date", "03/04/2026")]
)
def test_what_depends_on_the_locale_is_never_guessed(kind, words):
    picked = read(kind, words, today=TODAY)
    assert (picked.text, picked.value) == (words, None)
    assert "locale" in picked.reason


def test_words_that_are_not_understood_keep_their_span_and_get_a_reason(cli, serve):
    flags = ["--schema", saved("s.json", one(KINDS["integer"])), "--locale", "en-GB"]
    flags += serve(knowing({"a": "due"})).flags
    picked = cli("pick", "Payment is due on receipt", *flags, "--json").json["fields"]["a"]
    assert (picked["text"], picked["value"]) == ("due", None)
    assert picked["reason"] == "Not all of it is understood as a number in English."
    shown = cli("pick", "Payment is due on receipt", *flags)
    assert "(unclear)" in shown.out
    assert picked["reason"] in shown.err


def test_a_decimal_keeps_every_digit():
    class Transfer(pydantic.BaseModel):
        amount: Decimal

    digits = "1.234567890123456789"
    form = filled(PickJob.of(f"Sent {digits} ETH.", Transfer), {"amount": digits})
    assert form.value.amount == Decimal(digits)


class Cause(enum.Enum):
    DAMAGED_IN_TRANSIT = "R1"
    WRONG_SIZE = "R2"


@pytest.mark.parametrize(
    "fields",
    [
        pydantic.create_model("Return", a=(Cause, ...)),
        {
            "properties": {
                "a": {
                    "oneOf": [
                        {"const": "R1", "description": "damaged in transit"},
                        {"const": "R2", "title": "wrong size"},
                    ]
                }
            }
        },
        {
            "properties": {
                "a": {
                    "enum": ["R1", "R2"],
                    "x-enum-descriptions": ["damaged in transit", "wrong size"],
                }
            }
        },
    ],
)
def test_what_an_option_means_reaches_the_model(serve, fields):
    server = serve(knowing({"a": "R1"}))
    decidedly.pick("The parcel came crushed.", fields, model=model_at(server))
    request = server.calls[0].body
    for part in (request["state"], request["questions"]["value"]["criteria"]):
        words = json.dumps(part).lower().replace("_", " ")
        assert "damaged in transit" in words
        assert "wrong size" in words


@pytest.mark.parametrize(("known", "value"), [({}, None), ({"a": "no"}, False)])
def test_a_boolean_that_the_text_is_silent_on_is_null(known, value):
    known["words in the text that show a"] = "Not paid"
    assert filled(PickJob.of("Not paid", one({"type": "boolean"})), known).value == {"a": value}


class Stay(pydantic.BaseModel):
    first: int
    last: int | None

    @pydantic.model_validator(mode="after")
    def in_order(self):
        if self.first > self.last:
            raise ValueError("The stay ends before it begins")
        return self


@pytest.mark.parametrize(
    ("last", "reason"), [("3", "The stay ends before it begins."), (None, "raised TypeError")]
)
def test_a_model_validator_that_refuses_loses_no_pick(serve, last, reason):
    model = model_at(serve(knowing({"first": "9", "last": last})))
    picks = decidedly.pick("Days 9 and 3", Stay, model=model)
    assert (picks.value, picks.fields["first"].value) == (None, 9)
    assert reason in picks.reason


@pytest.mark.parametrize("pattern", [r"^\p{Lu}\w+$", re.compile(r"^(?!x)öl\w+$", re.IGNORECASE)])
def test_any_pattern_that_pydantic_accepts_is_obeyed(pattern):
    shape = pydantic.create_model("Named", a=(str, pydantic.Field(pattern=pattern)))
    forms = [shape] if isinstance(pattern, re.Pattern) else [shape, shape.model_json_schema()]
    for fields in forms:
        job = PickJob.of("Ölberg or x1", fields)
        assert filled(job, {"a": "Ölberg"}).fields["a"].value == "Ölberg"
        assert "pattern" in filled(job, {"a": "x1"}).fields["a"].reason


def test_pick_many_gives_each_row_its_values_spans_and_reasons(serve):
    server = serve(knowing({"first": {"9": 0.5, "a few": 0.5}, "last": {"3": 0.5, "12": 0.5}}))
    rows = [{"id": 1, "note": "9 until 12"}, {"id": 2, "note": "9 and 3"}, {"note": "a few, 12"}]
    options = {"text_column": "note", "model": model_at(server), "locale": "en"}
    valid, refused, unread = decidedly.pick_many(rows, Stay, **options)
    assert (valid["id"], valid["first_answer"], valid["last_text"]) == (1, 9, "12")
    assert (valid["decidedly_reason"], valid["decidedly_error"]) == (None, None)
    assert refused["decidedly_reason"] == "The stay ends before it begins."
    assert (unread["first_answer"], unread["first_text"]) == (None, "a few")
    assert "understood" in unread["first_reason"]

    class AnyStay(Stay):
        model_config = {"title": "Stay"}

        @pydantic.model_validator(mode="after")
        def in_order(self):
            return self

    asked = len(server.calls)
    assert decidedly.pick_many(rows, AnyStay, **options)[1]["decidedly_reason"] is None
    assert len(server.calls) == asked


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
    found = [span for span in [*picks.fields.values(), *picks.fields["items"].items] if span.value]
    assert all(BILL[span.start : span.end] == span.text for span in found)
    assert all(span.probability > 0.8 for span in found)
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
    assert (picks.value, picks.missing) == (None, ("total", "shop", "method"))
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
    assert (full["total_text"], full["total_reason"]) == ("$1,849.50", "")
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


@given(
    st.recursive(_LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner))
)
def test_any_schema_gives_fields_or_a_message(field):
    try:
        assert len(PickSpec.of(one(field)).fields) == 1
    except decidedly.InputError as error:
        assert "field 'a'" in str(error)  # noqa: PT017


@pytest.mark.parametrize(
    "name", [name for name in HOSTILE if name not in ("zeros", "ties", "escapes")]
)
def test_any_model_gives_spans_of_the_text(name):
    job = PickJob.of(BILL, Bill.model_json_schema())
    fields = asyncio.run(runner_for(hostile(name)).run(job.task()))[0].fields.values()
    assert all(picked.text in (None, BILL[picked.start : picked.end]) for picked in fields)
    assert all(0 <= picked.probability <= 1 for picked in fields)
