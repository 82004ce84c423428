"""pick: exact spans, absence, long texts and batches."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback import system_one

import decidedly
from decidedly.tasks.pick import spans

FLIGHT = "Book a flight from Zürich to New York on 3 May"


def knowing(values):
    def reply(call):
        def value(question):
            return values.get(question["instructions"]["field"])

        return system_one(
            call.body,
            noul=lambda question: 0.9 if (value(question) or "\0") in call.body["state"] else 0.1,
            weight=lambda question, option: 1.0 if option == value(question) else 0.005,
        )

    return reply


def test_the_small_model_copies_a_value():
    picked = decidedly.pick("My email is owl@example.org.", ["email"], model="local:small").fields[
        "email"
    ]
    assert (picked.text, picked.start, picked.end) == ("owl@example.org", 12, 27)


def test_all_fields_share_two_rounds_and_presence_is_asked_apart(cli, serve):
    server = serve(knowing({"origin": "Zürich", "date": "3 May"}))
    flags = ["--field", "origin", "--field", "date=when to fly", "--field", "airline"]
    fields = cli("pick", FLIGHT, *flags, *server.flags, "--json").json["fields"]
    assert {name: field["text"] for name, field in fields.items()} == {
        "origin": "Zürich",
        "date": "3 May",
        "airline": None,
    }
    assert FLIGHT[fields["date"]["start"] : fields["date"]["end"]] == "3 May"
    assert len(server.calls) == 2
    questions = [q for call in server.calls for q in call.body["questions"].values()]
    assert all(option in FLIGHT for q in questions for option in q.get("criteria", ()))
    assert "(absent)" in cli("pick", FLIGHT, *flags, *server.flags).out


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "\u2009"])
def test_the_model_sees_plain_spaces_and_the_value_keeps_its_own(cli, serve, space):
    server = serve(knowing({"date": "3 May"}))
    text = FLIGHT.replace(" ", space)
    date = cli("pick", text, "--field", "date", *server.flags, "--json").json["fields"]["date"]
    assert server.calls[0].body["state"] == FLIGHT
    assert date["text"] == text[date["start"] : date["end"]] == f"3{space}May"


def test_a_long_text_is_narrowed_first(cli, serve):
    text = "Nothing happened on that day. " * 200 + "The code is QX-77. " + "It rained, " * 300
    server = serve(knowing({"code": "QX-77"}))
    fields = cli("pick", text, "--field", "code", "--field", "town", *server.flags, "--json").json[
        "fields"
    ]
    assert (fields["code"]["start"], fields["town"]["text"]) == (text.index("QX-77"), None)
    assert sum("which code" in call.body["questions"] for call in server.calls) == 2


def offered(text):
    return spans.candidates(text, spans.sentences(text), 7, 220)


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
        "Apt. 4",
        "New\nYork",
    ],
)
@pytest.mark.parametrize("frame", ["Take {}.", "({}), please!", 'Is it "{}"?', "{}, I said"])
def test_candidates_keep_a_value_whole_and_leave_the_punctuation(value, frame):
    candidates = offered(frame.format(value))
    assert value in candidates
    if len(value.split()) == 1:
        assert [each for each in candidates if each in value] == [value]


@given(st.text(st.sampled_from("ab1 .,'\"()\n@$é😀"), max_size=60))
def test_a_candidate_is_exactly_its_span(text):
    assert all(text[start:end] == value != "" for value, (start, end) in offered(text).items())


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
