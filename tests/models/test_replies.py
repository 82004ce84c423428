"""Replies that are well-formed and yet no answer, and refusals that say why."""

import json
from pathlib import Path

import pytest
import typesafe_sdk
from exams import MENU, chat_reply, exam, flags_for, literal, numbered_cases, saved

DECISION = json.dumps({"size": "large", "sound": "rain"})


@pytest.fixture
def choose(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("DECIDEDLY_CACHE", str(tmp_path / "cache"))
    return lambda *flags, menu=MENU: cli(
        "choose", "my secret wish", "--options", saved("m.json", menu), *flags
    )


def giving(share, tokens=1):
    def reply(call):
        body = literal(call) | {"usage": {"input_tokens": tokens}}
        for answer in body["answers"].values():
            answer["probabilities"] = dict.fromkeys(answer["probabilities"], share)
        return body

    return reply


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (giving(0), "sum to 0"),
        (giving(1), "sum to 3"),
        (giving(0.2), "sum to 0.6"),
        (giving(0.33, tokens=-5), "negative"),
    ],
)
def test_an_impossible_reply_is_unusable_and_not_cached(choose, serve, reply, words):
    outcome = choose(*serve(reply).flags, menu={"sound": MENU["sound"]})
    assert outcome.refuses("unusable", words, status=1)
    assert not list(Path("cache").rglob("*.json"))


@pytest.mark.parametrize("options", [3, 6, 40, 70, 150])
def test_sums_that_rounding_explains_pass(choose, serve, options):
    server = serve(giving(round(1 / options, 2)))
    assert choose(*server.flags, menu={"n": list(range(options))}).status == 0


def test_an_unknown_model_gets_no_hint_about_caps(choose, serve):
    refusal = {"detail": {"error_type": "api_usage_error", "message": "Unknown model: test"}}
    outcome = choose(*serve(lambda call: (400, refusal)).flags)
    assert outcome.refuses("Unknown model", "model's name", status=1)
    assert "--max-options" not in outcome.err


def test_a_moved_jev_is_treated_as_any_other_server(choose, serve, monkeypatch):
    asked = {}

    def client(**settings):
        asked.update(settings)
        return real(**settings)

    real = typesafe_sdk.AsyncTypeSafeClient
    monkeypatch.setattr(typesafe_sdk, "AsyncTypeSafeClient", client)
    monkeypatch.setenv("TYPESAFE_API_KEY", "key")
    monkeypatch.setenv("TYPESAFE_BASE_URL", serve(literal).url)
    assert choose().status == 0
    assert (asked["compression"], asked["timeout"]) == (False, 120)


def thinker(call):
    """Needs 500 tokens to think, and names the cap as OpenAI's reasoning models do."""
    if "max_tokens" in call.body:
        return 400, {"error": {"message": "Unsupported", "param": "max_tokens"}}
    if call.body["max_completion_tokens"] > 500:
        return chat_reply([{"type": "thinking"}, {"type": "text", "text": DECISION}])
    return {"choices": [{"message": {"content": ""}, "finish_reason": "length"}]}


def test_a_cap_spent_on_reasoning_is_named_and_can_be_raised(cli, serve):
    server = serve(thinker)
    command = [*exam(numbered_cases(3)), *flags_for(server, "chat:m"), "--concurrency", 1, "--json"]
    outcome = cli(*command)
    assert (outcome.status, "--max-reply-tokens" in outcome.err) == (1, True)
    server.calls.clear()
    assert cli(*command, "--max-reply-tokens", 2000).json["explicit"]["passed"] == 3
    assert ["max_tokens" in call.body for call in server.calls] == [True, False, False, False]


@pytest.mark.parametrize(
    ("status", "error", "words"),
    [
        (400, {"message": "System role unsupported in: my secret wish"}, "System role unsupported"),
        (429, {"message": "Over quota", "code": "insufficient_quota"}, "credit"),
    ],
)
def test_a_refusal_gives_its_reason_but_not_the_users_text(choose, serve, status, error, words):
    server = serve(lambda call: (status, {"error": error}, {"retry-after-ms": "1"}))
    outcome = choose(*flags_for(server, "chat:m"))
    assert outcome.refuses(words, status=1)
    assert "secret" not in outcome.err
