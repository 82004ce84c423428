"""The one account of `serve`, and the model flags that it shares with the other commands."""

import re

import pytest
import typesafe_sdk as sdk
from loopback import system_one
from served import logged, serving, stop

WET = {"wet": {"type": "noul", "instructions": "Is it wet?"}}
LOG_EVERY_TOTAL = "from decidedly.cli.commands import serve; serve._SECONDS_BETWEEN_TOTALS = 0"


def billing(tokens):
    """Return a script for a model that bills so many tokens for each request."""

    def reply(call):
        answered = system_one(call.body, weight=lambda question, option: len(option))
        return answered | {"usage": {"input_tokens": tokens, "output_tokens": 0}}

    return reply


def test_past_the_cap_new_requests_get_402_and_recorded_ones_their_answers(serve):
    upstream = serve(billing(10_000))
    flags = ["--price", 1, "--max-cost", 0.03, "--record", "calls.jsonl"]
    with (
        serving(*upstream.flags, *flags) as server,
        sdk.TypeSafeClient(api_key="any", base_url=str(server.base_url)) as client,
    ):
        for state in ("a", "b", "c"):
            client.system_one(state, WET)
        with pytest.raises(sdk.TypeSafeAPIError, match="--max-cost") as refused:
            client.system_one("d", WET)
        assert client.system_one("a", WET).nouls["wet"].noul == 0.5
        log = stop(server)
    assert (refused.value.status, len(upstream.calls)) == (402, 3)
    assert refused.value.body["detail"]["error_type"] == "billing_error"
    assert "Total: test-1.0 · 3 requests · 30,000 tokens · $0.0300" in log


def test_there_is_no_cap_by_default_and_the_total_is_logged_as_it_grows(serve):
    upstream = serve(billing(5_000_000))
    with serving(*upstream.flags, "--price", 1, setup=LOG_EVERY_TOTAL) as server:
        for total in ("$5.0000", "$10.0000"):
            assert server.post("/v1/systemone", json={"state": "a", "questions": WET}).is_success
            assert total in logged(server, "Total")


def test_a_request_is_split_to_the_models_caps_and_its_usage_is_that_of_all_parts(serve):
    upstream = serve(billing(100))
    options = ["a" * length for length in range(1, 8)]
    questions = WET | {"size": {"type": "choice", "criteria": dict.fromkeys(options)}}
    with serving(*upstream.flags, "--max-options", 3, "--max-questions", 2) as server:
        reply = server.post("/v1/systemone", json={"state": "a", "questions": questions}).json()
    expected = {option: len(option) / 28 for option in options}
    assert reply["answers"]["size"]["probabilities"] == pytest.approx(expected)
    assert reply["usage"]["input_tokens"] == 100 * len(upstream.calls)
    for call in upstream.calls:
        sent = call.body["questions"].values()
        assert len(sent) <= 2
        assert all(len(question.get("criteria") or []) <= 3 for question in sent)


def test_it_has_the_model_flags_of_the_other_commands(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")

    def model_flags(command):
        panel = cli(command, "--help").out.partition("─ Model ")[2].partition("╰")[0]
        return set(re.findall(r"^│ (--[a-z-]+)", panel, re.MULTILINE))

    shared = model_flags("talk") - {"--key-env"}
    assert {"--slots", "--max-options"} <= shared
    assert shared | {"--model-key-env"} <= model_flags("serve")
