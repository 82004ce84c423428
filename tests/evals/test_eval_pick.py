"""eval pick: its figures, how it reads labels, and its records, gates, comparison and report."""

import json
from pathlib import Path

import pytest
from exams import saved
from picking import knowing

CASES = [
    {"text": "Fly to Oslo on Friday", "city": "Oslo", "day": "Friday"},
    {"text": "Fly to New York", "city": "New York", "day": None},
    {"text": "Leave Oslo on Friday", "city": None, "day": "Friday"},
    {"text": "Go to Rome", "city": "Rome", "day": ""},
]
# It finds Oslo twice, once wrongly, cuts New York short, and misses Rome.
SLOPPY = {"city": {"Oslo": 0.5, "York": 0.5}, "day": "Friday"}
TYPED = {
    "properties": {
        "total": {"type": "number"},
        "day": {"type": "string", "format": "date"},
        "paid": {"type": "boolean"},
        "items": {"type": "array"},
    }
}


def command(cases=CASES):
    table = saved("cases.jsonl", "\n".join(map(json.dumps, cases)))
    fields = saved("fields.json", {"city": "where to", "day": "when"})
    return ["eval", "pick", "--cases", table, "--schema", fields]


def test_each_field_is_counted_against_its_labels(cli, serve):
    server = serve(knowing(SLOPPY))
    result = cli(*command(), *server.flags, "--json").json
    city, day = result["fields"]["city"], result["fields"]["day"]
    assert (city["n"], city["correct"], city["wrong"], city["absent"]) == (4, 1, 2, 1)
    assert (city["f1"], day["f1"], day["correct"]) == (pytest.approx(1 / 3), 1, 4)
    assert result["f1"] == pytest.approx(0.6)
    assert server.calls[0].body["state"]["fields"] == {"city": "where to", "day": "when"}
    assert "5 of 8 in all; F1 0.60" in cli(*command(), *server.flags).out


@pytest.mark.parametrize(
    "labels",
    ["1849.5,2026-03-14,TRUE,milk|tea", '"$1,849.50",14 March 2026,yes,"[""tea"", ""milk""]"'],
)
def test_typed_values_are_compared_as_values(cli, serve, labels):
    text = '"Paid $1,849.50 on March 14, 2026 for tea and milk"'
    table = saved("cases.csv", f"\ufeffText,Total,day,paid,items\r\n{text},{labels}\r\n")
    known = {"total": "$1,849.50", "day": "March 14, 2026", "paid": "yes", "items": ["tea", "milk"]}
    flags = ["--cases", table, "--schema", saved("s.json", TYPED), *serve(knowing(known)).flags]
    result = cli("eval", "pick", *flags, "--json").json
    assert (result["correct"], result["n"]) == (4, 4)


def test_a_record_is_scored_gated_compared_and_reported_with_no_model(cli, serve):
    careful = {"city": {"New York": 0.5, "Rome": 0.5}, "day": "Friday"}
    for name, known in (("a.json", SLOPPY), ("b.json", careful)):
        assert cli(*command(), *serve(knowing(known)).flags, "--output", name).status == 0
    rescore = ["eval", "pick", "--input"]
    assert cli(*rescore, "a.json", "--json").json["f1"] == pytest.approx(0.6)
    assert cli(*rescore, "a.json", "--min-f1", "0.7").status == 1
    assert cli(*rescore, "b.json", "--min-f1", "0.7").status == 0
    assert cli(*rescore, "a.json", "--min-correct", "50%").status == 1
    assert cli(*rescore, "b.json", "--min-correct", "50%").status == 0
    assert "3 fixed, 1 broke" in cli("compare", "a.json", "b.json").out
    report = cli("report", "a.json").out
    assert "Picked values" in report
    assert "Fly to New York" in report
    assert cli("report", "a.json", "b.json", "--html", "r.html", "--csv", "r.csv").status == 0
    assert "New York" in Path("r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("text,total,day,paid\nx,1,,", "items"),
        ("text,total,day,paid,items\nx,lots,,,", "'lots' is not a label of total"),
        ("text,total,day,paid,items\nx,,03/04/2026,,", "locale"),
        ("text,total,day,paid,items\nx,,,maybe,", "'maybe' is not a label of paid"),
    ],
)
def test_bad_labels_are_refused_before_any_request(cli, serve, table, cause):
    server = serve(knowing({}))
    flags = ["--cases", saved("cases.csv", table), "--schema", saved("s.json", TYPED)]
    assert cli("eval", "pick", *flags, *server.flags).refuses(cause)
    assert not server.calls
