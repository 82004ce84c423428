"""`openai:` against scripted servers, whose replies the official client's types must accept."""

import csv
from pathlib import Path

import pytest
from openai.types import Decision

KEY = "sk-secret-123"
QUESTIONS = """
urgent: {type: noul, instructions: Is it urgent, criteria: {"true": Money is at stake}}
team: {type: choice, instructions: Which team, criteria: {billing: Charges, tech: null}}
anger: {type: score, instructions: How angry, criteria: [Calm, Cross]}
"""
USAGE = {
    "input_tokens": 70,
    "output_tokens": 0,
    "total_tokens": 70,
    "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
    "output_tokens_details": {"reasoning_tokens": 0},
}


def answer(question, text):
    kind = question["type"]
    if "forbidden" in text:
        return {"type": "refusal", "name": None}
    if kind == "predicate":
        return {"type": kind, "name": None, "probability": 0.9}
    if kind == "choice":
        first, second = (choice["value"] for choice in question["choices"])
        shares = [{"value": second, "probability": 0.2}, {"value": first, "probability": 0.8}]
        fields = {"choice": first, "probabilities": shares}
    else:
        shares = [
            {"value": value, "label": level["label"], "probability": (0.3, 0.7)[value]}
            for value, level in enumerate(question["levels"])
        ]
        fields = {"score": 0.7, "probabilities": shares}
    return {"type": kind, "name": None, "confidence": 0.5, **fields}


def like_openai(call):
    answers = [answer(question, call.body["input"]) for question in call.body["questions"]]
    reply = {"model": "luna-1", "answers": answers, "usage": USAGE}
    Decision.model_validate(reply)
    return reply


@pytest.fixture
def ask(cli, monkeypatch):
    """Asks `openai:luna`, with a scripted server at OpenAI's address."""
    Path("questions.yaml").write_text(QUESTIONS)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def run(server, *flags):
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        return cli("ask", "--questions", "questions.yaml", "--model", "openai:luna", *flags)

    return run


def test_each_type_of_question_goes_there_and_back(ask, serve):
    server = serve(like_openai)
    result = ask(server, "Charged twice", "--json").json
    [call] = server.calls
    assert (call.path, call.headers["Authorization"]) == ("/v1/decisions", f"Bearer {KEY}")
    assert (call.body["model"], call.body["input"]) == ("luna", "Charged twice")
    urgent, team, _ = call.body["questions"]
    assert urgent["instructions"] == "Is it urgent\nIt is true when: Money is at stake"
    assert team["choices"] == [{"value": "billing", "description": "Charges"}, {"value": "tech"}]
    answers = result["answers"]
    assert answers["urgent"]["value"] is True
    assert answers["team"]["probabilities"] == {"billing": 0.8, "tech": 0.2}
    assert sorted(answers["anger"]["probabilities"].values()) == [0.3, 0.7]
    assert (result["model"], result["input_tokens"]) == ("luna-1", 70)


def test_a_refusal_is_its_rows_error(ask, serve):
    Path("in.csv").write_text("text\nfine\nforbidden\nalso fine\n")
    ask(serve(like_openai), "--input", "in.csv", "--output", "out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row["team_answer"] for row in rows] == ["billing", "", "billing"]
    assert "declined to answer" in rows[1]["decidedly_error"]


def test_the_key_goes_to_no_base_url_unasked(ask, serve):
    own, other = serve(like_openai), serve(like_openai)
    assert ask(own, "Hi", "--base-url", other.url).status == 0
    assert own.calls == []
    assert KEY not in str(other.calls[0].headers)


def test_the_default_cap_on_tokens_holds(ask, serve):
    server = serve(lambda call: like_openai(call) | {"usage": USAGE | {"input_tokens": 3_000_000}})
    Path("in.csv").write_text("text\n" + "".join(f"row {number}\n" for number in range(9)))
    outcome = ask(server, "--input", "in.csv", "--output", "out.csv", "--concurrency", 1)
    assert (outcome.status, len(server.calls)) == (3, 2)


@pytest.mark.parametrize(
    ("reply", "naming"),
    [
        ((401, {"error": {"message": f"Incorrect API key provided: {KEY}"}}), "OPENAI_API_KEY"),
        ({"model": "luna-1", "answers": []}, "0 answers to 3 questions"),
        ({"model": "luna-1", "answers": [{"type": "predicate", "probability": 1}] * 3}, "'team'"),
        ("<html>Welcome</html>", "unusable"),
    ],
)
def test_a_failure_is_one_line(ask, serve, reply, naming):
    outcome = ask(serve(lambda call: reply), "Hi")
    assert outcome.refuses(naming, status=1)
    assert KEY not in outcome.err
