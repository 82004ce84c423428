"""`/v1/decisions` on `decidedly serve`, with the official `openai` client."""

import openai
import pytest
from loopback import Loopback, system_one
from served import serving

QUESTIONS = [
    {"type": "predicate", "name": "wet", "instructions": "Is it raining?"},
    {
        "type": "choice",
        "instructions": "What is the weather?",
        "choices": [{"value": "sun"}, {"value": "rain", "description": "Water falls"}],
    },
    {"type": "score", "instructions": "How cold?", "levels": [{"label": "Warm"}, {"label": "Icy"}]},
]


def weight(question, option):
    return 3 if option in ("rain", "1", "true") else 1


@pytest.fixture(scope="module")
def model():
    with Loopback(lambda call: system_one(call.body, lambda question: 0.9, weight)) as server:
        yield server


@pytest.fixture(scope="module")
def client(model):
    with serving(*model.flags, "--key", "sesame") as server:
        url = str(server.base_url.join("/v1"))
        with openai.OpenAI(api_key="sesame", base_url=url, max_retries=0) as official:
            yield official


def decide(client, text="Rain all day.", questions=QUESTIONS):
    reply = client.decisions.create(model="any", input=text, questions=questions)
    return openai.types.Decision.model_validate(reply.to_dict())  # The client itself is lenient.


def test_the_official_client_needs_only_the_base_url(client, model):
    wet, sky, cold = decide(client).answers
    assert (wet.name, wet.probability) == ("wet", 0.9)
    assert (sky.name, sky.choice) == (None, "rain")
    assert [(entry.value, entry.probability) for entry in sky.probabilities] == [
        ("sun", 0.25),
        ("rain", 0.75),
    ]
    assert (cold.score, [entry.label for entry in cold.probabilities]) == (0.75, ["Warm", "Icy"])
    assert model.calls[-1].body["questions"]["1"]["criteria"] == {
        "sun": None,
        "rain": "Water falls",
    }


def test_a_boolean_stays_apart_from_the_text_that_spells_it(client):
    choices = [{"value": "true"}, {"value": True}]
    question = {"type": "choice", "instructions": "Which?", "choices": choices}
    [answer] = decide(client, questions=[question]).answers
    assert answer.choice is True


def test_a_conversation_reaches_the_model_whole(client, model):
    turns = [{"role": "user", "content": "Is it wet?"}, {"role": "assistant", "content": "Very."}]
    decide(client, turns)
    assert model.calls[-1].body["state"] == turns


def test_our_own_client_gets_the_models_answer_through_it(cli, client, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sesame")
    flags = ["--model", "openai:any", "--base-url", client.base_url, "--key-env", "MY_KEY"]
    outcome = cli("ask", "Wet", "--choice", "Sky?", "--option", "sun,rain", *flags, "--json")
    [answer] = outcome.json["answers"].values()
    assert answer["probabilities"] == {"sun": 0.25, "rain": 0.75}


def test_errors_come_as_the_clients_own(client):
    image = {"type": "input_image", "image_url": "data:image/png;base64,AA=="}
    with pytest.raises(openai.APIStatusError, match="text, not images") as refused:
        decide(client, [{"role": "user", "content": [image]}])
    assert (refused.value.status_code, refused.value.param) == (422, "input")
    with pytest.raises(openai.AuthenticationError):
        decide(client.with_options(api_key="wrong"))
