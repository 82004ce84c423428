"""Finding a server's caps from its refusals, which are worded here as each server words them."""

import json
from pathlib import Path

import pytest
from loopback import system_one

OPTIONS = [f"topic{number}" for number in range(60)]
CHOICE = ["--choice", "Which topic?", "--option", ",".join(OPTIONS)]


def capped(refusal, options=255, questions=1000):
    """Return a server's reply function, which knows that the answer is topic41."""

    def reply(call):
        asked = call.body["questions"]
        if len(asked) > questions or most_options(call) > options:
            return refusal
        return system_one(call.body, weight=lambda _, option: 200 if option == "topic41" else 1)

    return reply


def most_options(call):
    return max(len(question.get("criteria") or ()) for question in call.body["questions"].values())


def llama_cpp(status, message):
    return status, {"error": {"code": status, "message": message, "type": "error"}}


@pytest.mark.parametrize(
    ("cap", "refusal"),
    [
        (52, llama_cpp(400, "questions.q: too many options (60), this model supports at most 52")),
        (26, (400, {"error": 'question "q": criteria must contain 2\u201326 candidates'})),
        (20, (422, {"detail": [{"loc": ["body", "criteria"], "msg": "At most 20 items"}]})),
        (15, (400, {"detail": "Too many options."})),
    ],
)
def test_a_cap_on_options_is_found_and_kept_for_later_rows(cli, serve, cap, refusal):
    server = serve(capped(refusal, options=cap))
    Path("in.csv").write_text("text\none\ntwo\nthree\n")
    table = ["--input", "in.csv", "--output", "out.csv", "--concurrency", 1]
    outcome = cli("ask", *CHOICE, *table, *server.flags)
    assert outcome.status == 0, outcome.err
    assert Path("out.csv").read_text().count("topic41") == 3
    assert {call.body["state"] for call in server.calls if most_options(call) > cap} == {"one"}


def test_a_cap_on_questions_is_found(cli, serve):
    server = serve(
        capped((400, {"error": "questions must contain 1\u201364 fields"}), questions=64)
    )
    questions = {f"q{number}": {"type": "noul", "instructions": "So?"} for number in range(150)}
    Path("questions.json").write_text(json.dumps(questions))
    outcome = cli("ask", "Hi", "--questions", "questions.json", *server.flags, "--json")
    assert list(outcome.json["answers"]) == list(questions)
    assert sorted(len(call.body["questions"]) for call in server.calls) == [22, 64, 64, 150]


TOO_LONG = [
    (400, {"error": {"message": "This model's maximum context length is 4096 tokens."}}),
    (400, {"error": {"message": "The prompt is longer than the maximum model length of 4096."}}),
    (400, {"object": "error", "message": "Input length exceeds the maximum allowed length."}),
    (400, {"message": "The input (5000 tokens) is longer than the model's context length."}),
    (413, {"error": "request body too large"}),
    llama_cpp(400, "request (9000 tokens) exceeds the available context size (8192 tokens)"),
]


@pytest.mark.parametrize("refusal", TOO_LONG)
def test_a_request_that_is_too_long_is_split(cli, serve, refusal):
    server = serve(capped(refusal, options=30))
    outcome = cli("ask", "Hi", *CHOICE, *server.flags, "--json")
    assert [answer["value"] for answer in outcome.json["answers"].values()] == ["topic41"]


def test_a_text_that_is_too_long_by_itself_is_refused_after_few_requests(cli, serve):
    server = serve(lambda call: TOO_LONG[0])
    assert cli("ask", "Hi", *CHOICE, *server.flags).refuses("too long", "Shorten the text")
    assert len(server.calls) < 10


def test_a_refusal_that_names_a_cap_which_was_kept_is_not_tried_again(cli, serve):
    server = serve(lambda call: (400, {"error": "criteria must contain 2\u2013255 candidates"}))
    assert cli("ask", "Hi", *CHOICE, *server.flags).refuses("answered 400", status=1)
    assert len(server.calls) == 1
