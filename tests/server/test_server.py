"""`decidedly serve` as a real process on loopback, with the small model and the official SDK."""

import gzip
import json
import re
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import typesafe_sdk as sdk
from served import serving

from decidedly.protocol.limits import modelled_tokens
from decidedly.protocol.questions import Request
from decidedly.server.bodies import zstd

QUESTIONS = {
    "wet": {"type": "noul", "instructions": "Is it raining?"},
    "sky": {
        "type": "choice",
        "instructions": "What is the weather?",
        "criteria": {"rain": None, "sun": None},
    },
    "cold": {"type": "score", "instructions": "How cold?", "criteria": ["Warm", {"label": "Cold"}]},
}
BODY = {"model": "anything", "state": "It is raining.", "questions": QUESTIONS}
SMALL = ("--model", "local:small")


@pytest.fixture(scope="module")
def server():
    with serving(*SMALL, "--queue", "1") as client:
        yield client


@pytest.fixture(scope="module")
def like_jev():
    with serving(*SMALL, "--like-jev", "--key", "sesame") as client:
        yield client


def with_question(question):
    return BODY | {"questions": {"q": question}}


def test_the_official_sdk_needs_only_the_base_url(server):
    with sdk.TypeSafeClient(api_key="any", base_url=str(server.base_url)) as client:
        response = client.system_one(state="Rain all day.", questions=QUESTIONS)
        assert client.models.list().models[0].name == response.model
    sky, cold = response.choices["sky"], response.scores["cold"]
    assert response.model == "HuggingFaceTB/SmolLM2-135M-Instruct"
    assert response.request_id.startswith("req_")
    assert sky.choice == "rain"
    assert sky.confidence == pytest.approx(2 * sky.probabilities["rain"] - 1)
    assert cold.score == pytest.approx(cold.probabilities[1])
    assert cold.legend == {0: "Warm", 1: {"label": "Cold"}}


@pytest.mark.parametrize(
    ("encoding", "compress"), [("gzip", gzip.compress), ("zstd", zstd.compress)]
)
def test_compressed_bodies_are_read_and_bombs_refused(server, encoding, compress):
    def post(content):
        return server.post("/v1/systemone", content=content, headers={"Content-Encoding": encoding})

    plain = server.post("/v1/systemone", json=BODY).json()
    again = post(compress(json.dumps(BODY).encode())).json()
    assert (again["answers"], again["usage"]["input_tokens"]) == (plain["answers"], 0)
    assert post(compress(bytes(40 * 2**20))).status_code == 413
    assert post(b"not compressed").status_code == 400


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"{", 422, "json_invalid"),
        (b'{"state": "a", "state": "b"}', 422, "duplicate key"),
        (b"\xef\xbb\xbf{}", 422, "json_invalid"),
        (b'{"state": NaN}', 422, "json_invalid"),
        (b'{"state": "\\ud800"}', 422, "json_invalid"),
        (b"[" * 100_000, 422, "json_invalid"),
        (b'{"state": [1e999]}', 400, "finite"),
        (b"[" * 65 + b"]" * 65, 400, "nested"),
        (BODY | {"images": ["aGVsbG8="]}, 422, "not images"),
        (BODY | {"assets": {"photo": {"type": "image"}}}, 422, "not images"),
        (BODY | {"state": None}, 422, "state"),
        (BODY | {"questions": {}}, 422, "questions"),
        (
            BODY | {"questions": dict.fromkeys(map(str, range(1001)), QUESTIONS["wet"])},
            422,
            "1000 questions",
        ),
        (with_question({"type": "noul"}), 422, "instructions"),
        (with_question({"type": "box"}), 422, "box"),
        (with_question({"type": "score", "criteria": list("abcdefghijk")}), 422, "10 levels"),
        (
            with_question({"type": "choice", "criteria": dict.fromkeys(map(str, range(256)))}),
            422,
            "255 options",
        ),
        (BODY | {"state": "7" * 9000}, 400, "max_tokens_exceeded"),
        (BODY | {"state": "word " * 100_000}, 400, "max_tokens_exceeded"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_refused_in_the_protocols_terms(server, body, status, words):
    response = server.post(
        "/v1/systemone", content=body if isinstance(body, bytes) else json.dumps(body)
    )
    assert response.status_code == status
    assert words in json.dumps(response.json()["detail"])
    assert "x-typesafe-request-id" in response.headers


def test_fields_that_hold_no_input_are_ignored(server):
    body = BODY | {"images": [], "assets": None, "trace_id": "abc"}
    assert server.post("/v1/systemone", json=body).status_code == 200


def test_an_image_from_the_sdk_is_refused_by_name(server):
    png = b"\x89PNG\r\n\x1a\n" + bytes(64)
    with (
        sdk.TypeSafeClient(api_key="any", base_url=str(server.base_url)) as client,
        pytest.raises(sdk.TypeSafeAPIError, match="not images"),
    ):
        client.system_one("Look: <photo>", QUESTIONS, assets={"<photo>": sdk.Image(png)})


def test_an_unknown_route_names_the_real_ones(server):
    response = server.post("/v1/v1/systemone", json=BODY)
    assert response.status_code == 404
    assert "POST /v1/systemone" in response.json()["detail"]["message"]
    assert server.get("/v1/systemone").status_code == 405


def send_raw(server, body, length=None):
    """Return a connection on which `body` was posted, perhaps as the start of a longer one."""
    connection = socket.create_connection(("127.0.0.1", server.base_url.port))
    length = length or len(body)
    head = f"POST /v1/systemone HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n"
    connection.sendall(head.encode() + body)
    return connection


def test_an_oversized_body_is_refused_from_its_header(server):
    with send_raw(server, b"{", length=2**26) as connection:
        assert b" 413 " in connection.recv(100)


def test_stalled_uploads_take_no_place_in_the_queue(server):
    with send_raw(server, b"{", length=99), send_raw(server, b"{", length=99):
        server.get("/health")
        assert server.post("/v1/systemone", json=BODY).status_code == 200


def post_until(server, status):
    """Post a broken body until it gets this status: 529 if the queue is full, and else 422."""
    for _ in range(400):
        response = server.post("/v1/systemone", content=b"{")
        if response.status_code == status:
            return response
        time.sleep(0.02)
    raise AssertionError(f"never got {status}")


def test_a_full_queue_says_529_and_a_hang_up_drops_the_work(server):
    long = {f"q{n}": {"type": "noul", "instructions": f"{n} " + "word " * 900} for n in range(200)}
    with send_raw(server, json.dumps(BODY | {"questions": long}).encode()):
        time.sleep(0.5)
        assert post_until(server, 529).headers["Retry-After"] == "1"
        assert server.get("/health").status_code == 200
    post_until(server, 422)
    # The abandoned request is many minutes of work, so this returns only if it was dropped.
    assert server.post("/v1/systemone", json=BODY).status_code == 200


def test_sigterm_finishes_what_is_running_and_drops_a_stalled_upload():
    with (
        serving(*SMALL, "--queue", "1") as server,
        ThreadPoolExecutor() as pool,
        send_raw(server, b"{", length=99) as stalled,
    ):
        server.get("/health")
        running = pool.submit(server.post, "/v1/systemone", json=BODY | {"state": "rain " * 2000})
        time.sleep(0.3)
        post_until(server, 529)
        server.process.send_signal(signal.SIGTERM)
        assert running.result().status_code == 200
        assert server.process.wait(30) == 0
        assert b" 408 " in stalled.recv(100)


def test_like_jev_rounds_and_bills_as_jev_does(like_jev):
    response = like_jev.post("/v1/systemone", json=BODY)
    assert not re.search(r"\d\.\d{3}", response.text)
    assert (
        response.json()["usage"]["input_tokens"]
        == modelled_tokens(Request.model_validate(BODY))
        == 336
    )


@pytest.mark.parametrize("header", [b"", b"Bearer wrong", b"sesame", b"Bearer s\xe9same"])
def test_a_key_is_demanded_except_for_health(like_jev, header):
    headers = {b"Authorization": header}
    response = like_jev.post("/v1/systemone", json=BODY, headers=headers)
    assert (response.status_code, response.json()["detail"]["error_type"]) == (
        401,
        "authentication_error",
    )
    assert like_jev.get("/health", headers=headers).status_code == 200


def test_talk_runs_through_the_server(cli, like_jev, monkeypatch):
    monkeypatch.setenv("OUR_KEY", "sesame")
    flags = ["--base-url", like_jev.base_url, "--key-env", "OUR_KEY", "--tries", 1]
    assert "Paris" in cli("talk", "What is the capital of France?", *flags).out


def test_a_port_in_use_is_named(cli, server):
    assert cli("serve", "--port", server.base_url.port).refuses(
        server.base_url.port, "in use", status=1
    )


def test_another_host_with_no_key_gets_a_warning(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("decidedly.cli.ports.is_loopback", lambda listener: False)
    assert "set --key" in cli("serve", "--port", 0, "--model", f"local:{tmp_path}").err
    assert (
        "set --key"
        not in cli("serve", "--port", 0, "--model", f"local:{tmp_path}", "--key", "k").err
    )
