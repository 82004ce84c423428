"""Programs written for Jev with Pydantic AI and LangChain, run unchanged against `serve`."""

import asyncio
import json
from pathlib import Path
from typing import Literal

import langchain_typesafe
import pytest
from loopback import Loopback, system_one
from paths import SAMPLES
from pydantic import BaseModel, Field
from pydantic_ai import Agent
from served import serving

pytestmark = pytest.mark.filterwarnings("ignore:The class `TypeSafeClassifier` is in beta")


class Ticket(BaseModel):
    team: Literal["billing", "delivery"] = Field(description="Which team should handle this?")
    urgent: bool = Field(description="Is it urgent?")


def scripted(call):
    def weight(question, option):
        return 9.0 if option in ("delivery", "1") else 1.0

    return system_one(call.body, noul=lambda question: 0.9, weight=weight)


@pytest.fixture(scope="module")
def server():
    with Loopback(scripted) as model, serving(*model.flags) as client:
        yield client


@pytest.fixture
def pointed_at(monkeypatch):
    """Return a function that sets the two variables which the manual tells users to set."""

    def point(server):
        monkeypatch.setenv("TYPESAFE_BASE_URL", str(server.base_url).rstrip("/"))
        monkeypatch.setenv("TYPESAFE_API_KEY", "anything")

    for tracing in ("LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"):
        monkeypatch.delenv(tracing, raising=False)
    return point


def test_a_pydantic_ai_agent_fills_its_output(server, pointed_at):
    pointed_at(server)
    agent = Agent("typesafe:jev-latest", output_type=Ticket)
    # The text is long enough for the SDK to compress it.
    result = asyncio.run(agent.run("Where is my parcel? " * 100))
    assert result.output == Ticket(team="delivery", urgent=True)


def test_a_langchain_classifier_answers_each_type_of_question(server, pointed_at):
    pointed_at(server)
    request = {
        "state": "Where is my parcel?",
        "questions": {
            "team": langchain_typesafe.Choice(
                instructions="Which team?", criteria={"billing": None, "delivery": None}
            ),
            "urgent": langchain_typesafe.Noul(instructions="Is it urgent?"),
            "mood": langchain_typesafe.Score(instructions="How is it?", criteria=["calm", "cross"]),
        },
    }
    classifier = langchain_typesafe.TypeSafeClassifier()
    for reply in (classifier.invoke(request), asyncio.run(classifier.ainvoke(request))):
        assert reply.choices["team"].choice == "delivery"
        assert (reply.nouls["urgent"].noul, reply.scores["mood"].score) == (0.9, 0.9)


class TaughtTicket(BaseModel):
    """A ticket from a shop's customer."""

    team: Literal["billing", "delivery", "account", "faults"] = Field(
        description="Which team should handle this ticket?"
    )
    refund: bool = Field(description="Does the customer ask for money back?")


def test_taught_questions_match_through_the_wrapper_and_name_the_encoder(serve, pointed_at):
    judge = serve(scripted)
    flags = ["--taught", SAMPLES / "taught-v1.json", "--record", "calls.jsonl"]
    with serving(*judge.flags, *flags) as server:
        pointed_at(server)
        agent = Agent("typesafe:jev-latest", output_type=TaughtTicket, instructions="Be careful.")
        result = asyncio.run(agent.run("You charged my card twice. Refund me."))
        assert result.output == TaughtTicket(team="billing", refund=True)
        assert not judge.calls

        recorded = json.loads(Path("calls.jsonl").read_text().splitlines()[1])
        assert recorded["model"] == "embed"
        recorded["questions"]["refund"]["instructions"]["premise"] = "If it is a gift."
        reply = server.post("/v1/systemone", json=recorded).json()
    assert list(judge.calls[0].body["questions"]) == ["refund"]
    assert reply["model"] == "test-1.0, embed"
