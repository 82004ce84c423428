"""With --think a model writes a reason before it decides, and the user gets both."""

import csv
import io

from exams import saved
from loopback import system_one
from served import serving

import decidedly

QUESTIONS = {
    "animal": {"type": "choice", "instructions": "Which animal?", "criteria": ["cat", "horse"]},
    "loud": {"type": "noul", "instructions": "Is it loud?"},
    "size": {"type": "score", "instructions": "How big?", "criteria": ["small", "large"]},
}
TEXT = "The cat purrs on my lap."
MODEL = ("--model", "local:medium")


def test_each_answer_has_a_reason_of_one_line_only_if_asked():
    answers = decidedly.ask(TEXT, QUESTIONS, model="local:medium", think=True).answers
    assert answers["animal"].value == "cat"
    assert all(answer.reason and "\n" not in answer.reason for answer in answers.values())
    plain = decidedly.ask(TEXT, {"loud": QUESTIONS["loud"]}, model="local:medium")
    assert "reason" not in plain.model_dump()["answers"]["loud"]


def test_a_table_gets_the_same_reasons_and_does_not_reuse_plain_answers(cli):
    question = {"animal": QUESTIONS["animal"]}
    table = saved("in.csv", f"text\n{TEXT}\nIt gallops.\n")
    command = ["ask", "--questions", saved("q.json", question), "--input", table, *MODEL]
    assert "animal_reason" not in cli(*command).out
    row, _ = csv.DictReader(io.StringIO(cli(*command, "--think").out))
    alone = decidedly.ask(TEXT, question, model="local:medium", think=True).answers["animal"]
    assert row["animal_reason"] == alone.reason


def test_reasoning_about_a_long_menu_cannot_overturn_a_sure_plain_answer():
    options = ["cat", "none of these", *(f"tool {number}" for number in range(28))]
    question = {"animal": QUESTIONS["animal"] | {"criteria": options}}
    plain, thought = (
        decidedly.ask(TEXT, question, model="local:medium", think=think).answers["animal"]
        for think in (False, True)
    )
    assert thought.value == plain.value == "cat"
    assert thought.probabilities != plain.probabilities
    for option in options:
        assert thought.probabilities[option] >= plain.probabilities[option] / 2 - 1e-4


def test_the_server_passes_the_reason_on():
    body = {"model": "jev-latest", "state": TEXT, "questions": {"loud": QUESTIONS["loud"]}}
    with serving("--model", "local:small", "--think") as server:
        assert server.post("/v1/systemone", json=body).json()["answers"]["loud"]["reason"]


def test_a_pure_decider_is_refused_before_any_request(cli, serve):
    server = serve(lambda call: system_one(call.body))
    outcome = cli("ask", TEXT, "--yes-no", "Loud?", "--think", *server.flags)
    assert outcome.refuses("only decides", "--think")
    assert not server.calls
