"""pick: exact spans, absence, long texts and batches."""

import json
from pathlib import Path

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from picking import filled, knowing

import decidedly
from decidedly.tasks.pick.job import PickJob

FLIGHT = "Book a flight from Zürich to New York on 3 May"


def picked(cli, server, text, *names, flags=()):
    fields = [part for name in names for part in ("--field", name)]
    return cli("pick", text, *fields, *flags, *server.flags, "--json").json["fields"]


def texts(fields):
    return {name: field["text"] for name, field in fields.items()}


def test_the_small_model_copies_a_value():
    picks = decidedly.pick("My email is owl@example.org.", ["email"], model="local:small")
    email = picks.fields["email"]
    assert (email.text, email.start, email.end) == ("owl@example.org", 12, 27)
    assert picks.value == {"email": "owl@example.org"}


def test_each_question_sees_the_other_fields_and_what_they_took(cli, serve):
    server = serve(knowing({"origin": "Zürich", "date": "3 May"}))
    fields = picked(cli, server, FLIGHT, "origin", "airline", "date=when to fly")
    assert texts(fields) == {"origin": "Zürich", "airline": None, "date": "3 May"}
    assert FLIGHT[fields["date"]["start"] : fields["date"]["end"]] == "3 May"
    assert server.calls[-1].body["state"] == {
        "text": FLIGHT,
        "fields": {"origin": "", "airline": "", "date": "when to fly"},
        "found": {"origin": "Zürich", "airline": None},
    }
    questions = [q for call in server.calls for q in call.body["questions"].values()]
    assert all(option in FLIGHT for q in questions for option in q.get("criteria", ()))
    assert "(absent)" in cli("pick", FLIGHT, "--field", "airline", *server.flags).out


@pytest.mark.parametrize("order", [("total", "order"), ("order", "total")])
def test_a_span_goes_to_the_surer_field_unless_it_may_be_shared(cli, serve, order):
    server = serve(knowing({"total": "$45.20", "order": "45.20"}, sure={"order": 0.7}))
    fields = picked(cli, server, "Pay $45.20 now", *order)
    assert texts(fields) == {"total": "$45.20", "order": None}
    assert "went to total" in fields["order"]["reason"]
    shared = picked(cli, server, "Pay $45.20 now", *order, flags=["--share-spans"])
    assert texts(shared) == {"total": "$45.20", "order": "45.20"}


def test_a_field_that_loses_its_span_takes_a_close_second(cli, serve):
    server = serve(knowing({"origin": {"New York": 0.6, "Zürich": 0.4}, "to": "New York"}))
    fields = picked(cli, server, FLIGHT, "origin", "to")
    assert texts(fields) == {"origin": "Zürich", "to": "New York"}


def test_a_value_may_lie_within_another_and_equal_values_take_a_span_each(cli, serve):
    server = serve(knowing({"address": "4 Mill Lane, Derby", "city": "Derby", "boxes": "4"}))
    fields = picked(cli, server, "4 Mill Lane, Derby", "address", "city")
    assert texts(fields) == {"address": "4 Mill Lane, Derby", "city": "Derby"}
    fields = picked(cli, serve(knowing({"a": "4", "b": "4"})), "Bay 4 has 4", "a", "b")
    assert [field["start"] for field in fields.values()] == [4, 10]


def test_the_winner_and_its_rivals_are_on_one_scale(cli, serve):
    shares = {"New York": 0.5, "York": 0.3, "Zürich": 0.2}
    city = picked(cli, serve(knowing({"city": shares}, {"city": 0.6})), FLIGHT, "city")["city"]
    got = {span["text"]: span["probability"] for span in [city, *city["rivals"]]}
    assert got == pytest.approx({text: 0.6 * share for text, share in shares.items()})


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "\u2009"])
def test_the_model_sees_plain_spaces_and_the_value_keeps_its_own(cli, serve, space):
    server = serve(knowing({"date": "3 May"}))
    text = FLIGHT.replace(" ", space)
    date = picked(cli, server, text, "date")["date"]
    assert server.calls[0].body["state"]["text"] == FLIGHT
    assert date["text"] == date["value"] == text[date["start"] : date["end"]] == f"3{space}May"


def test_a_long_text_is_read_in_passages_whose_values_then_meet(cli, serve):
    text = "Old code AB-1. " + "Nothing happened on that day. " * 200 + "The code is QX-77. "
    text += "It rained, " * 300
    server = serve(knowing({"code": {"QX-77": 0.9, "AB-1": 0.1}}))
    fields = picked(cli, server, text, "code", "town")
    assert (fields["code"]["start"], fields["town"]["text"]) == (text.index("QX-77"), None)
    assert [rival["text"] for rival in fields["code"]["rivals"]] == ["AB-1"]
    assert max(len(call.body["state"]["text"]) for call in server.calls) <= 3000


@pytest.mark.parametrize(
    "value",
    [
        "first.last+tag@mail.example.co.uk",
        "https://example.org/a_(b)?c=1&d=2#e",
        "notes_v2.tar.gz",
        "~/.config/app.toml",
        "C:\\Users\\me\\a.txt",
        "AB-12/X",
        "$1,299.99",
        "-5°C",
        "15%",
        "2027-01-31",
        "7:45 p.m.",
        "May 3, 2027",
        "(020) 7946 0000",
        "Dr. Zoe\u0308 O'Neill",
        "C++",
        "Mar. 5",
        "New\nYork",
        " ".join(f"word{number}" for number in range(60)),
    ],
)
@pytest.mark.parametrize("frame", ["Take {}.", "({}), please!", 'Is it "{}"?', "{}'s, I said"])
def test_a_value_comes_whole_and_without_the_punctuation(value, frame):
    assert filled(PickJob.of(frame.format(value), ["a"]), {"a": value}).value == {"a": value}


@pytest.mark.parametrize(
    ("field", "words", "value"),
    [
        ("due_date", "21 MAR 2018 17:59", "21 MAR 2018"),
        ("day", "3 May, 7:41:46 AM", "3 May"),
        ("date and time", "21 MAR 2018 17:59", "21 MAR 2018 17:59"),
        ("date", "17:59", "17:59"),
        ("firm's name", "Mill (UK) Ltd (No. 0448213)", "Mill (UK) Ltd"),
        ("firm's name", "Mill (UK)", "Mill (UK)"),
        ("reference", "Mill (0448213)", "Mill (0448213)"),
    ],
)
def test_a_span_that_runs_on_into_another_value_is_cut_short(field, words, value):
    text = f"See {words} here"
    picked = filled(PickJob.of(text, [field]), {field: words}).fields[field]
    assert picked.value == text[picked.start : picked.end] == value


def test_the_picks_that_once_failed(shared):
    for line in shared("faults/picks.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        job = PickJob.of(case["text"], ["a"])
        found = filled(job, {"a": case["value"]}, occurrence=-1).fields["a"]
        assert (found.text, found.start) == (case["value"], case["start"])


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*'ab1 .,"()\n@$\u2212é😀大阪ใม่', "e\u0301", "…"]), max_size=50),
    st.data(),
)
def test_any_span_on_unicode_boundaries_can_win(pieces, data):
    text = "".join(pieces) + " z"
    words = [word for word in regex.finditer(r"(?V1ws)\b.+?\b|.", text) if word[0].strip()]
    first = data.draw(st.integers(0, len(words) - 1))
    start, end = words[first].start(), data.draw(st.sampled_from(words[first:])).end()
    job, value, places = PickJob.of(text, ["a"]), text[start:end], []
    for occurrence in range(len(words)):
        found = filled(job, {"a": value}, occurrence).fields["a"]
        assert found.text == text[found.start : found.end]
        assert found.text.split() == value.split()
        if (found.start, found.end) == (start, end):
            return
        places.append(found.start)
    pytest.fail(f"{start} is not among {places}")


def test_a_batch_gives_a_line_for_each_line(cli, serve):
    lines = [{"id": "a", "text": FLIGHT}, {"text": "Zürich!", "fields": {"town": "a place"}}]
    Path("batch.jsonl").write_bytes(("\ufeff" + "\r\n\r\n".join(map(json.dumps, lines))).encode())
    server = serve(knowing({"date": "3 May", "town": "Zürich"}))
    out = cli("pick", "--batch", "batch.jsonl", "--field", "date", *server.flags).out
    results = [json.loads(line) for line in out.splitlines()]
    assert [(r["id"], [f["text"] for f in r["fields"].values()]) for r in results] == [
        ("a", ["3 May"]),
        (3, ["Zürich"]),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["text"], "--field"),
        (["--field", "a"], "TEXT"),
        ([" ", "--field", "a"], "blank"),
        (["text", "--field", "=x"], "field name"),
        (["x" * 20_001, "--field", "a"], "20,000"),
        (["--batch", "bad.jsonl", "--field", "a"], "bad.jsonl, line 2"),
    ],
)
def test_bad_input_is_refused_before_any_request(cli, serve, arguments, cause):
    Path("bad.jsonl").write_text('{"text": "fine"}\n{"txt": "typo"}')
    server = serve(knowing({}))
    assert cli("pick", *arguments, *server.flags).refuses(cause)
    assert not server.calls
