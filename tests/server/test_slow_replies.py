"""`serve` in front of a model that takes longer than its clients would wait."""

import asyncio
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
import typesafe_sdk as sdk
from llama_servers import Running, example_proxy, need
from loopback import Loopback, system_one
from served import logged, serving

from decidedly.server.recording import HEADER

WET = {"wet": {"type": "noul", "instructions": "Is it wet?"}}
KEEP_ALIVE_S = 0.05
SHORT_INTERVAL = f"from decidedly.server import replies; replies.KEEP_ALIVE_S = {KEEP_ALIVE_S}"
LATE_S = 10 * KEEP_ALIVE_S
CLIENT_TIMEOUT_S = 2
STALLED = {"state": "stalled", "questions": WET, "answers": {"wet": True}, "delay_s": LATE_S}


class SlowModel(Loopback):
    """A model whose behaviour is named by the first word of the state."""

    def __init__(self):
        super().__init__(self.answer)
        self.released = threading.Semaphore(0)

    def times_asked(self, state):
        return sum(call.body["state"] == state for call in self.calls)

    def answer(self, call):
        state = call.body["state"]
        match state.split()[0]:
            case "held":
                self.released.acquire(timeout=60)
            case "slow":
                time.sleep(CLIENT_TIMEOUT_S + 1)
            case "flaky" if self.times_asked(state) == 1:
                time.sleep(LATE_S)
                return 404, {"detail": "Not now."}
            case "long":
                time.sleep(LATE_S)
                return 400, {"detail": {"error_type": "max_tokens_exceeded"}}
        return system_one(call.body)


@pytest.fixture(scope="module")
def model():
    with SlowModel() as model:
        yield model


@pytest.fixture(scope="module")
def server(model, tmp_path_factory):
    recording = tmp_path_factory.mktemp("recording") / "calls.jsonl"
    recording.write_text(f"{HEADER}\n{json.dumps(STALLED)}\n")
    with serving(*model.flags, "--record", recording, setup=SHORT_INTERVAL) as client:
        yield client


@pytest.fixture
def client(server):
    with sdk.TypeSafeClient(api_key="any", base_url=str(server.base_url)) as client:
        yield client


def check_kept_alive(url, model, state):
    """Check that spaces arrive while the model is still at work, and then the answer."""
    body = {"state": state, "questions": WET}
    with httpx2.stream("POST", f"{url}/v1/systemone", json=body, timeout=30) as reply:
        assert (reply.status_code, reply.headers["content-type"]) == (200, "application/json")
        assert reply.headers["x-typesafe-request-id"].startswith("req_")
        chunks = reply.iter_bytes()
        assert (next(chunks) + next(chunks)).isspace()
        model.released.release()
        assert json.loads(b"".join(chunks))["answers"]["wet"]["noul"] == 0.5


def test_a_reply_is_kept_alive_until_the_model_answers(server, model):
    check_kept_alive(str(server.base_url).rstrip("/"), model, "held")


def test_so_it_is_through_the_example_proxy(server, model, tmp_path):
    need("nginx")
    replica = Running(server.base_url.port, server.process)
    with example_proxy(replica, replica, tmp_path) as proxy:
        check_kept_alive(proxy.url, model, "held behind nginx")
        foreign = httpx2.get(f"{proxy.url}/v1/models", headers={"Host": "other.example"})
    assert foreign.status_code == 403


def test_the_sdk_outwaits_its_own_timeout_with_no_retry(server):
    settings = {
        "api_key": "any",
        "base_url": str(server.base_url),
        "timeout": CLIENT_TIMEOUT_S,
        "retry": sdk.RetryPolicy(max_retries=0),
    }

    async def ask_async():
        async with sdk.AsyncTypeSafeClient(**settings) as client:
            return await client.system_one("slow and async", WET)

    with ThreadPoolExecutor() as pool, sdk.TypeSafeClient(**settings) as client:
        async_reply = pool.submit(asyncio.run, ask_async())
        assert client.system_one("slow", WET).nouls["wet"].noul == 0.5
        assert async_reply.result().nouls["wet"].noul == 0.5


def test_what_is_past_a_limit_gets_its_own_status(server, model):
    state = "held " * 100_000
    assert server.post("/v1/systemone", json={"state": state, "questions": WET}).status_code == 400
    assert model.times_asked(state) == 0


def test_a_late_failure_drops_the_connection_and_the_sdk_retries(server, model, client):
    with pytest.raises(httpx2.RemoteProtocolError):
        server.post("/v1/systemone", json={"state": "flaky", "questions": WET})
    assert "answered 404" in logged(server, "Dropped a connection")
    assert client.system_one("flaky again", WET).nouls["wet"].noul == 0.5
    assert model.times_asked("flaky again") == 2


def test_a_late_refusal_reaches_the_sdk_on_its_retry_with_no_more_work(model, client):
    with pytest.raises(sdk.TypeSafeAPIError, match="too long") as refused:
        client.system_one("long", WET)
    assert (refused.value.status, model.times_asked("long")) == (400, 1)


def test_a_recorded_delay_sends_nothing_until_it_is_over(server):
    reply = server.post("/v1/systemone", json={"state": "stalled", "questions": WET})
    assert reply.elapsed.total_seconds() >= LATE_S
    assert reply.content.startswith(b"{")


def test_an_abandoned_request_is_logged_without_its_text(server, model):
    with server.stream("POST", "/v1/systemone", json={"state": "held secret", "questions": WET}):
        pass
    assert "secret" not in logged(server, "abandoned")
    model.released.release()
