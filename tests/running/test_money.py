"""No price is assumed, and whatever may cost money has a cap."""

import json
from pathlib import Path

import pytest
from exams import chat_reply, exam, flags_for, literal, numbered_cases, saved
from loopback import system_one
from tickets import asking, numbered, reader


@pytest.fixture
def server(serve, monkeypatch):
    """A server that counts a million tokens for each request."""
    monkeypatch.setenv("MY_KEY", "sk-secret")
    usage = {"input_tokens": 1_000_000, "output_tokens": 0}
    return serve(lambda call: reader(call) | {"usage": usage})


@pytest.fixture
def command(server):
    return [*asking(numbered(40)), *server.flags, "--output", "out.csv", "--concurrency", 1]


def test_a_server_with_no_key_has_no_cap_and_is_shown_in_tokens(cli, command):
    outcome = cli(*command, "--json")
    assert (outcome.status, outcome.json["cost_usd"]) == (0, None)
    assert "40,000,000 tokens" in outcome.err
    assert "$" not in outcome.err + cli(*command, "--dry-run", "--fresh").out


def test_a_server_with_a_key_and_no_price_is_capped_by_tokens(cli, server, command):
    assert cli(*command, "--key-env", "MY_KEY").refuses("--max-tokens", status=3)
    assert len(server.calls) == 5
    assert cli(*command, "--key-env", "MY_KEY", "--max-tokens", 50_000_000).status == 0


def test_a_price_brings_the_cap_in_dollars(cli, server, command):
    assert cli(*command, "--key-env", "MY_KEY", "--price", 0.1).refuses("--max-cost", status=3)
    assert len(server.calls) == 10


def test_a_cap_in_dollars_needs_a_price(cli, server, command):
    assert cli(*command, "--max-cost", 1).refuses("--price", "--max-tokens")
    assert not server.calls


def test_jev_has_its_list_price(cli, server, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "key")
    monkeypatch.setenv("TYPESAFE_BASE_URL", server.url)
    assert cli("ask", "x", "--yes-no", "So?", "--json").json["cost_usd"] == 0.042


def wic_command(count):
    pair = {"word": "bank", "sentence2": "A bank lends.", "label": True}
    lines = [json.dumps(pair | {"sentence1": f"Bank {n} shut.", "idx": n}) for n in range(count)]
    return ["eval", "wic", "--data", saved("pairs.jsonl", "\n".join(lines))]


@pytest.mark.parametrize("suite", ["choices", "wic"])
def test_the_default_cap_covers_all_rows_of_an_evaluation(cli, serve, suite):
    usage = {"input_tokens": 1_000_000, "output_tokens": 0}
    server = serve(lambda call: system_one(call.body) | {"usage": usage})
    command = exam(numbered_cases(30)) if suite == "choices" else wic_command(30)
    command += [*server.flags, "--price", 0.05, "--concurrency", 1, "--output", "run.json"]
    stopped = cli(*command)
    assert (stopped.status, "--max-cost" in stopped.err, len(server.calls)) == (3, True, 20)
    assert (cli(*command, "--resume").status, len(server.calls)) == (0, 30)


def test_a_writer_with_a_key_is_capped_by_tokens(cli, serve, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-secret")
    usage = {"prompt_tokens": 1_000_000, "completion_tokens": 1}
    server = serve(lambda call: chat_reply('{"size": "large", "sound": "rain"}', usage=usage))
    flags = [*flags_for(server, "chat:test"), "--key-env", "MY_KEY", "--concurrency", 1]
    stopped = cli(*exam(numbered_cases(9)), *flags)
    assert (stopped.status, "--max-tokens" in stopped.err, len(server.calls)) == (3, True, 5)


def test_one_budget_covers_every_model_of_an_evaluation(cli, serve):
    server = serve(literal)
    cases = saved("cases.csv", "text,late\none,yes\ntwo,no\nthree,no\n")
    command = ["eval", "questions", "--yes-no", "late=Is it late?", "--cases", cases]
    models = [*flags_for(server, "systemone:a"), "--model", "systemone:b"]
    assert cli(*command, *models, "--max-requests", 4).status == 3
    assert len(server.calls) == 4


def test_a_sense_that_the_budget_cut_short_is_not_recorded(cli, serve):
    server = serve(lambda call: system_one(call.body))
    flags = [*server.flags, "--format", "decide-think", "--output", "run.json"]
    assert cli(*wic_command(1), *flags, "--max-requests", 1).status == 3
    assert not Path("run.json").exists()
