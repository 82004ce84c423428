"""No price is assumed, and whatever may cost money has a cap."""

import pytest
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
