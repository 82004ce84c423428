"""Our System One requests, on a server as strict as SGLang, Ollama and llama.cpp together."""

import json
import unicodedata
from pathlib import Path

import pytest
from exams import saved
from hypothesis import given
from hypothesis import strategies as st
from lessons import TEAM, TICKETS, forgetful, teaching  # noqa: F401
from loopback import system_one

import decidedly
from decidedly.engine.engine import Engine
from decidedly.models.built_in import BUILT_IN
from decidedly.protocol.drafts import Option, Place, Quote
from decidedly.protocol.portable import portable, restored
from decidedly.protocol.questions import Choice, Noul, Request, Score


def validation_error(question):
    criteria = question.get("criteria", {})
    if not str(question.get("instructions") or "").strip():
        return "instructions"
    if question["type"] != "noul" and len(criteria) < 2:
        return "one option"
    if question["type"] == "score":
        return (
            None
            if all(isinstance(criterion, str) and criterion.strip() for criterion in criteria)
            else "level"
        )
    allowed = str | None if question["type"] == "choice" else str
    if not all(isinstance(criterion, allowed) for criterion in criteria.values()):
        return "description"
    folded = {name.strip().casefold() for name in criteria}
    kinds = set(map(unicodedata.category, "".join(criteria)))
    return "name" if len(folded - {""}) < len(criteria) or kinds & {"Cc", "Zl", "Zp"} else None


@pytest.fixture
def strict(serve):
    def reply(call):
        if faults := list(filter(None, map(validation_error, call.body["questions"].values()))):
            return 400, {"error": faults[0]}
        return system_one(call.body, lambda _: 0.9, lambda _, option: len(option))

    return serve(reply)


@pytest.mark.parametrize(
    "command",
    [
        ["pick", "The cat saw the\nTHE dog,\tthen\u2028left", "--field", "animal"],
        ["say", "Why?", "--max-words", 2],
        ["spell", "Why?", "--max-requests", 3],
        ["talk", "Why?", "--max-requests", 6],
        ["diffuse", "Why?", "--max-requests", 6],
    ],
)
def test_every_task_is_legal(cli, strict, command):
    outcome = cli(*command, *strict.flags)
    sent = [question for call in strict.calls for question in call.body["questions"].values()]
    assert sent
    assert not any(map(validation_error, sent)), outcome.err


def test_answers_come_back_under_the_names_that_were_asked(cli, strict):
    questions = {
        "case": {"type": "choice", "criteria": {"us": {"means": "we"}, "US": None, "a\nb": None}},
        "one": {"type": "choice", "instructions": "Which?", "criteria": ["only"]},
        "sided": {"type": "noul", "criteria": {"true": ["good"], "false": None}},
    }
    Path("questions.json").write_text(json.dumps(questions))
    answers = cli("ask", "Hi", "--questions", "questions.json", *strict.flags, "--json").json[
        "answers"
    ]
    [call] = strict.calls
    assert list(call.body["questions"]["case"]["criteria"]) == ["us", "US (2)", "a b"]
    expected = {"us": 2 / 11, "US": 6 / 11, "a\nb": 3 / 11}
    assert answers["case"]["probabilities"] == pytest.approx(expected, abs=1e-3)
    assert answers["one"]["probabilities"] == {"only": 1}


def test_a_foregone_answer_is_not_asked_for(strict):
    model = decidedly.Model("systemone:test", base_url=strict.url)
    asked = decidedly.ask("Hi", {"one": {"type": "score", "criteria": ["only"]}}, model=model)
    assert (asked.answers["one"].value, strict.calls) == ("only", [])


names = st.text("aAß \n\u2028(2)", max_size=4) | st.sampled_from(["a (2)", "(blank)", "SS"])
contents = st.text("ab", min_size=1) | st.dictionaries(names, names, max_size=2) | st.lists(names)


@given(st.dictionaries(names, st.none() | contents, min_size=2, max_size=12))
def test_any_choice_is_made_legal_and_can_be_restored(options):
    question = Choice(instructions="Which?", criteria=options)
    sent = portable(question)
    assert validation_error(sent.model_dump(exclude_none=True)) is None
    assert list(restored(sent).criteria.items()) == list(options.items())
    assert portable(sent) == sent


def test_our_own_engine_answers_either_form_alike():
    engine = Engine(BUILT_IN["small"])
    ending = Option(role="end").content()
    quote = Quote(question="Which?", kind="quote", field="city").content()
    requests = [
        Request(
            state={"messages": [{"role": "user", "content": "Hi"}], "draft": "hello"},
            questions={
                "next": Choice(
                    instructions=Place(question="Next?", kind="fill").content(),
                    criteria={"there": None, "(end)": ending},
                )
            },
        ),
        Request(
            state="From nice to Nice",
            questions={
                "quote": Choice(instructions=quote, criteria={"nice": None, "Nice": None}),
                "level": Score(criteria=[{"mood": "bad"}, {"mood": "good"}]),
                "noul": Noul(criteria={"true": {"is": "a trip"}, "false": None}),
            },
        ),
    ]
    for request in requests:
        questions = {name: portable(question) for name, question in request.questions.items()}
        narrowed = engine.answer(Request(state=request.state, questions=questions))
        for name, answer in engine.answer(request).answers.items():
            assert numbers(narrowed.answers[name]) == numbers(answer)


def numbers(answer):
    return list(answer.probabilities.values()) if answer.type != "noul" else [answer.noul]


def test_a_taught_question_is_known_in_its_portable_form(cli, forgetful):  # noqa: F811
    teams = {name: {"handles": name} for name in TEAM["team"]["criteria"]}
    assert cli(*teaching(TICKETS, {"team": {"type": "choice", "criteria": teams}})).status == 0
    command = ["ask", "Where is my parcel?", "--json", "--questions"]
    forms = Choice(criteria=teams), portable(Choice(criteria=teams))
    own, narrowed = (
        cli(*command, saved("q.json", {"team": form.model_dump()}), "--taught", "taught.json")
        for form in forms
    )
    assert "differs" not in narrowed.err
    assert narrowed.json["answers"] == own.json["answers"]
