"""Who may call `serve`, and what they are told. Foreign names appear only in headers."""

import json

import pytest
from paths import SAMPLES
from served import logged, serving

SAMPLE = SAMPLES / "recording-v1.jsonl"
RAIN = json.loads(SAMPLE.read_text(encoding="utf-8").splitlines()[1])


@pytest.fixture(scope="module")
def keyless():
    allowed = ["--allow-host", "Proxy.example:8443", "--allow-host", "https://app.example/"]
    with serving("--replay", SAMPLE, *allowed) as client:
        yield client


def post(server, headers, body=RAIN):
    return server.post("/v1/systemone", json=body, headers=headers)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "localhost"},
        {"Host": "LOCALHOST:9000"},
        {"Host": "[::1]:8000"},
        {"Host": "proxy.example"},
        {"Host": "proxy.example", "Origin": "https://app.example"},
        {"Host": "localhost:3000", "Origin": "http://localhost:3000"},
    ],
    ids=str,
)
def test_its_own_names_and_the_allowed_ones_are_admitted(keyless, headers):
    assert post(keyless, headers).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "127.0.0.1.other.example:8000"},
        {"Host": "[broken"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Origin": "https://other.example", "Content-Type": "text/plain"},
        {"Origin": "https://app.example.other.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused_on_every_route(keyless, headers):
    replies = [keyless.get(path, headers=headers) for path in ("/v1/models", "/health")]
    for reply in [*replies, post(keyless, headers)]:
        assert reply.status_code == 403
        assert "--allow-host" in reply.json()["detail"]["message"]


def test_with_a_key_any_host_and_origin_will_do():
    headers = {"Host": "other.example", "Origin": "https://page.example"}
    with serving("--replay", SAMPLE, "--key", "sesame") as server:
        assert post(server, headers).status_code == 200
        assert post(server, headers | {"Authorization": "Bearer wrong"}).status_code == 401


def test_without_a_key_only_the_log_quotes_the_recording(keyless):
    other_question = {"dry": {"type": "noul", "instructions": "Is it dry?"}}
    for body in (RAIN | {"state": "It is"}, RAIN | {"questions": other_question}):
        reply = post(keyless, {}, body)
        assert (reply.status_code, reply.json()["detail"]["error_type"]) == (400, "not_recorded")
        assert "The nearest is on line" in reply.text
        assert not any(recorded in reply.text for recorded in ("raining", "wet"))
    assert 'is recorded as "It is raining."' in logged(keyless, "state was sent")


@pytest.mark.parametrize("flags", [["--replay", SAMPLE], ["--record", "new.jsonl"]])
def test_a_recording_is_served_off_loopback_only_with_a_key(cli, monkeypatch, flags):
    monkeypatch.setattr("decidedly.cli.ports.is_loopback", lambda listener: False)
    assert cli("serve", "--port", 0, *flags).refuses(flags[1], "set --key")
