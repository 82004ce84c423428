"""ask over one text, and from Python."""

import pytest
import typesafe_sdk as sdk
from exams import saved
from tickets import ADDED, QUESTIONS, reader

import decidedly


def hosted(server):
    return decidedly.Model("systemone:test", server.url, requests_per_second=5000)


def test_each_answer_is_in_the_users_terms(cli, serve):
    server = serve(reader)
    flags = ["--questions", saved("q.json", QUESTIONS), *server.flags]
    assert cli("ask", "tech is glad", *flags, "--json").json["answers"] == {
        "team": {
            "value": "tech",
            "probability": 0.8889,
            "probabilities": {"sales": 0.1111, "tech": 0.8889},
        },
        "urgent": {"value": False, "probability": 0.8, "probabilities": {"yes": 0.2, "no": 0.8}},
        "mood": {
            "value": "glad",
            "probability": 0.8,
            "probabilities": {"sad": 0.1, "calm": 0.1, "glad": 0.8},
        },
    }
    assert cli("ask", "sales!", *flags).out.split()[:6] == [
        "team",
        "sales",
        "89%",
        "urgent",
        "yes",
        "90%",
    ]
    assert server.calls[0].body["state"] == "tech is glad"


def test_the_small_model_answers():
    colour = {"type": "choice", "instructions": "What colour is it?", "criteria": ["red", "blue"]}
    rows = decidedly.ask_many(
        ["The car is blue.", "The car is red."], {"q": colour}, model="local:small"
    )
    assert [row["q_answer"] for row in rows] == ["blue", "red"]


def test_flags_make_the_same_questions_as_a_file(cli, serve):
    server = serve(reader)
    flags = [
        *("--choice", "team=Which?", "--option", "sales", "--option", "tech=IT"),
        *(
            "--yes-no",
            "urgent=Is it urgent?",
            "--scale",
            "mood=How is it?",
            "--level",
            "sad, calm,glad",
        ),
    ]
    assert cli("ask", "x", *flags, *server.flags).status == 0
    assert server.calls[0].body["questions"] == QUESTIONS


def test_yaml_may_be_written_as_people_do(cli, serve):
    text = """
    refund: {type: Noul, criteria: {true: money back, no: anything else}}
    stars: {type: score, criteria: [1, 2, 3]}
    light: {type: choice, criteria: [on, off, 7]}
    """
    server = serve(reader)
    result = cli("ask", "off 3", "--questions", saved("q.yaml", text), *server.flags, "--json")
    assert [answer["value"] for answer in result.json["answers"].values()] == [False, "3", "off"]
    sides = server.calls[0].body["questions"]["refund"]["criteria"]
    assert sides == {"true": "money back", "false": "anything else"}


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ({"type": "choice", "instruction": "?", "criteria": ["a", "b"]}, "'instructions'?"),
        ({"type": "yesno", "instructions": "?"}, "noul"),
        ({"type": "noul"}, "instructions"),
        ({"type": "choice", "criteria": ["a", "a"]}, "twice"),
        ({"type": "choice", "criteria": {" ": None}}, "blank"),
        ({"type": "score", "criteria": {"a": 1}}, "lowest first"),
        ({"type": "score", "criteria": list(range(11))}, "1 to 10"),
        ("Is it so?", "expected an object"),
    ],
)
def test_a_bad_question_is_named(cli, serve, question, words):
    server = serve(reader)
    outcome = cli("ask", "x", "--questions", saved("q.json", {"mine": question}), *server.flags)
    assert outcome.refuses("q.json", "'mine'", words)
    assert not server.calls


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["x"], "--yes-no"),
        (["--yes-no", "So?"], "TEXT"),
        ([" ", "--yes-no", "So?"], "blank"),
        (["x", "--choice", "Which?", "--option", "a"], "two or more"),
        (["x", "--yes-no", "So?", "--output", "o.csv"], "--input"),
        (["x", "--yes-no", "So?", "--model", "embed"], "only Choices"),
    ],
)
def test_a_bad_command_is_refused(cli, arguments, words):
    assert cli("ask", *arguments).refuses(words)


def test_the_sdks_questions_and_an_object_are_accepted(serve):
    questions = {
        "team": sdk.Choice(instructions="Which?", criteria={"sales": None, "tech": "IT"}),
        "urgent": sdk.Noul(instructions="Is it urgent?"),
        "mood": sdk.Score(instructions="How is it?", criteria=["sad", "calm", "glad"]),
    }
    server = serve(reader)
    result = decidedly.ask({"body": "tech!"}, questions, model=hosted(server))
    assert (result.answers["team"].value, result.answers["urgent"].value) == ("tech", True)
    assert server.calls[0].body["questions"] == QUESTIONS


def test_ask_many_gives_a_flat_row_for_every_row(serve):
    server = serve(reader)
    rows = [{"n": 1, "Text": "tech"}, {"n": 2, "Text": float("nan")}, {"n": 3, "Text": "tech"}]
    results = decidedly.ask_many(iter(rows), QUESTIONS, model=hosted(server))
    assert [list(row) for row in results] == [["n", "Text", *ADDED, "decidedly_error"]] * 3
    assert [row["team_answer"] for row in results] == ["tech", None, "tech"]
    assert (results[1]["decidedly_error"], len(server.calls)) == ("The text is blank.", 1)
    assert decidedly.ask_many([], QUESTIONS, model=hosted(server)) == []
    with pytest.raises(decidedly.InputError, match="list"):
        decidedly.ask_many("tech", QUESTIONS, model=hosted(server))


def test_ask_many_keeps_what_was_paid_for_when_the_budget_ends(serve):
    texts, budget = [f"tech {n}" for n in range(30)], decidedly.Budget(max_requests=3)
    with pytest.warns(UserWarning, match="max_requests"):
        results = decidedly.ask_many(texts, QUESTIONS, model=hosted(serve(reader)), budget=budget)
    assert [row["text"] for row in results] == texts
    assert [row["team_answer"] for row in results] == ["tech"] * 3 + [None] * 27
