"""`serve` in front of any decider, `--record` and `--replay`."""

import asyncio
import json
import shutil
import socket
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import typesafe_sdk as sdk
from hypothesis import given
from hypothesis import strategies as st
from loopback import system_one
from paths import SAMPLES
from served import serving, stop

from decidedly.models.chance import ChanceDecider
from decidedly.protocol.questions import Request
from decidedly.server.recorder import open_recorder
from decidedly.server.recording import (
    HEADER,
    RecordedReply,
    format_line,
    parse_recording,
    request_key,
)
from decidedly.server.replay import open_replayer

SAMPLE = SAMPLES / "recording-v1.jsonl"
RAIN, ZURICH, DOWN = (
    {key: line[key] for key in ("state", "questions")}
    for line in map(json.loads, SAMPLE.read_text(encoding="utf-8").splitlines())
    if "state" in line
)
TAPE = Path("tape.jsonl")


@pytest.fixture(scope="module")
def replayed():
    with serving("--replay", SAMPLE, "--key", "sesame", python=["-X", "importtime"]) as client:
        yield client


def post(server, body, **options):
    return server.post("/v1/systemone", json=body, **options)


def states_in(path):
    return [json.loads(line)["state"] for line in Path(path).read_text().splitlines()[1:]]


def test_replay_starts_with_no_heavy_package(replayed):
    imported = {line.rpartition("|")[2].strip() for line in replayed.start}
    assert "starlette" in imported
    assert not imported & {"numpy", "tokenizers", "typesafe_sdk", "httpx2", "fastapi", "openai"}


def test_the_sdk_reads_a_replayed_answer(replayed):
    with sdk.TypeSafeClient(api_key="sesame", base_url=str(replayed.base_url)) as client:
        reply = client.system_one(**RAIN)
        assert client.models.list().models[-1].name == "jev-latest"
    sky, cold = reply.choices["sky"], reply.scores["cold"]
    assert (reply.model, reply.usage.input_tokens) == ("test-1.0", 336)
    assert (reply.nouls["wet"].noul, sky.choice, sky.confidence) == (0.97, "rain", 0.8)
    assert (cold.score, cold.legend[2]) == (1.6, "Cold")


def backwards(value):
    """Return a JSON value with the keys of each object in reverse order."""
    if isinstance(value, dict):
        return {key: backwards(value[key]) for key in reversed(value)}
    return value


def test_replies_play_in_order_whatever_the_order_of_keys(replayed):
    busy = post(replayed, ZURICH)
    assert (busy.status_code, busy.headers["Retry-After"]) == (429, "0")
    assert busy.json()["detail"] == {"error_type": "rate_limit_error", "message": "Slow down."}
    slow = post(replayed, backwards(ZURICH))
    assert slow.elapsed.total_seconds() >= 0.3
    answers = slow.json()["answers"]
    assert (answers["wet"]["noul"], answers["sky"]["choice"], answers["cold"]["score"]) == (
        0,
        "sun",
        1,
    )
    assert [post(replayed, ZURICH).json() for _ in range(2)] == [slow.json()] * 2
    assert [post(replayed, DOWN).status_code for _ in range(2)] == [503, 503]


def asking(**questions):
    return RAIN | {"questions": RAIN["questions"] | questions}


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            RAIN | {"state": "It is raining!"},
            'line 2: state was sent as "It is raining!" but is recorded as "It is raining.".',
        ),
        (
            ZURICH | {"state": {"town": "Zürich", "sky": []}},
            "line 5: state.sky.0 is recorded but was not sent.",
        ),
        (
            asking(sky={"type": "choice", "criteria": dict.fromkeys(["rain", "sun", "fog"])}),
            "line 2: questions.sky.criteria.fog was sent but is not recorded.",
        ),
        (
            asking(cold={"type": "score", "criteria": ["Cold", "Mild", "Warm"]}),
            'line 2: questions.cold.criteria.0 was sent as "Cold" but is recorded as "Warm"; ',
        ),
        (DOWN | {"state": "Down " * 20_000}, 'line 6: state was sent as "Down Down'),
    ],
)
def test_an_unknown_request_names_the_nearest_and_how_it_differs(replayed, body, words):
    reply = post(replayed, body)
    detail = reply.json()["detail"]
    assert (reply.status_code, detail["error_type"]) == (400, "not_recorded")
    assert words in detail["message"]
    assert len(detail["message"]) < len(str(SAMPLE)) + 300


def test_jev_is_recorded_with_no_key_and_replayed_alike(serve, monkeypatch):
    def jev(call):
        if call.body["state"] == "refused":
            return 401, {"detail": "no such key as jev-secret"}
        time.sleep(0.1)
        return system_one(call.body, weight=lambda question, option: len(option))

    upstream = serve(jev)
    monkeypatch.setenv("TYPESAFE_BASE_URL", upstream.url)
    monkeypatch.setenv("TYPESAFE_API_KEY", "jev-secret")
    bodies = [RAIN | {"state": state} for state in ("b", "c", "a")]
    with serving("--model", "jev", "--record", TAPE) as server, ThreadPoolExecutor() as pool:
        assert post(server, RAIN, headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
        refused = post(server, RAIN | {"state": "refused"})
        assert (refused.status_code, TAPE.exists()) == (502, False)
        assert "refused the key" in refused.text
        list(pool.map(post, [server] * 4, [bodies[0]] * 4))
        live = [post(server, body).json() for body in bodies]
        assert states_in(TAPE) == ["b", "c", "a"]
        server.process.terminate()
        assert server.process.wait(30) == 0
    assert [call.body["state"] for call in upstream.calls] == ["refused", "b", "c", "a"]
    assert {call.headers["Authorization"] for call in upstream.calls} == {"Bearer jev-secret"}
    assert states_in(TAPE) == ["a", "b", "c"]
    assert stat.S_IMODE(TAPE.stat().st_mode) == 0o600
    assert not any(key in TAPE.read_text() + refused.text for key in ("jev-secret", "sesame"))
    with serving("--replay", TAPE) as server:
        assert [post(server, body).json()["answers"] for body in bodies] == [
            reply["answers"] for reply in live
        ]


@pytest.mark.parametrize("files", [["--record", TAPE], ["--replay", TAPE, "--record", TAPE]])
def test_an_old_recording_is_added_to_and_a_kill_loses_nothing(serve, monkeypatch, files):
    upstream = serve(lambda call: system_one(call.body))
    monkeypatch.setenv("THEIRS", "their-key")
    before = SAMPLE.read_text(encoding="utf-8").rstrip()
    TAPE.write_text(before, encoding="utf-8")
    TAPE.chmod(0o640)
    with serving(*upstream.flags, "--model-key-env", "THEIRS", *files) as server:
        bodies = [RAIN, DOWN, RAIN | {"state": "new"}, RAIN | {"state": "new"}]
        assert [post(server, body).status_code for body in bodies] == [200, 503, 200, 200]
    [call] = upstream.calls
    assert (call.body["state"], call.headers["Authorization"]) == ("new", "Bearer their-key")
    kept, added = TAPE.read_text(encoding="utf-8").rstrip().rsplit("\n", 1)
    assert (kept, json.loads(added)["state"]) == (before, "new")
    assert json.loads(added)["model"] == "test-1.0"
    assert stat.S_IMODE(TAPE.stat().st_mode) == 0o640


def test_a_second_file_gets_only_what_was_asked_for_and_keeps_it(serve):
    upstream = serve(lambda call: system_one(call.body))
    for states in (["New", RAIN["state"]], ["Newer", "New", RAIN["state"]]):
        with serving(*upstream.flags, "--replay", SAMPLE, "--record", TAPE) as server:
            for state in states:
                assert post(server, RAIN | {"state": state}).status_code == 200
            stop(server)
    assert states_in(TAPE) == ["It is raining.", "New", "Newer"]
    assert [call.body["state"] for call in upstream.calls] == ["New", "Newer"]


def test_a_recording_that_gains_nothing_is_left_byte_for_byte():
    saved_on_windows = SAMPLE.read_bytes().replace(b"\n", b"\r\n")
    TAPE.write_bytes(saved_on_windows)
    with open_replayer(None, TAPE) as replayer:
        assert asyncio.run(replayer.respond(Request(**RAIN))).noul("wet") == 0.97
    assert TAPE.read_bytes() == saved_on_windows


def test_an_edit_made_while_recording_is_not_sorted_away():
    with open_recorder(TAPE) as recorder:
        for key, replies in parse_recording(SAMPLE.read_text(encoding="utf-8"), SAMPLE).items():
            recorder.add(key, replies)
        shutil.copy(SAMPLE, TAPE)
    assert TAPE.read_bytes() == SAMPLE.read_bytes()


TEXT = st.text(max_size=8)
CONTENT = TEXT | st.lists(TEXT | st.integers()) | st.dictionaries(TEXT, TEXT | st.none())
QUESTION = st.one_of(
    st.fixed_dictionaries({"type": st.just("noul"), "instructions": CONTENT}),
    st.fixed_dictionaries(
        {
            "type": st.just("choice"),
            "criteria": st.dictionaries(TEXT, st.none() | CONTENT, min_size=1),
        }
    ),
    st.fixed_dictionaries({"type": st.just("score"), "criteria": st.lists(CONTENT, min_size=1)}),
)


@given(CONTENT, st.dictionaries(TEXT, QUESTION, min_size=1, max_size=3))
def test_any_exchange_is_read_back_as_it_was_written(state, questions):
    request = Request(state=state, questions=questions)
    response = asyncio.run(ChanceDecider("seed").decide(request))
    recording = parse_recording(f"{HEADER}\n{format_line(RecordedReply(request, response))}", TAPE)
    [reply] = recording[
        request_key(Request(state=backwards(state), questions=backwards(questions)))
    ]
    without = {"answers": {"__all__": {"legend"}}, "usage": True}
    assert reply.outcome.model_dump(exclude=without) == response.model_dump(exclude=without)


def answering(**answers):
    return RAIN | {"answers": {"wet": True, "sky": "rain", "cold": 0} | answers}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (RAIN, "give answers"),
        (answering() | {"status": 500}, "not both"),
        (RAIN | {"status": 200}, "status: "),
        (answering() | {"delay": 1}, "delay"),
        (answering() | {"delay_s": -1}, "delay_s: "),
        (answering() | {"retry_after_s": 1}, "go with a status"),
        ({"status": 529}, "no line below"),
        ({"state": "x", "status": 529}, "questions: "),
        (RAIN | {"answers": {"wet": 1}}, "'sky' has no answer"),
        (answering(fog=1), "'fog' is answered"),
        (answering(wet="yes"), "'yes' is not a probability"),
        (answering(sky="Rain"), "'Rain' is not among ['rain', 'sun']"),
        (answering(sky={"rain": 0.5}), "sum to 0.5"),
        (answering(sky=["rain"]), "an option's name"),
        (answering(cold=3), "3 is not among [0, 1, 2]"),
        (answering(cold=[0.5, 0.5]), "a list of 3"),
        ([], "an object"),
    ],
)
def test_a_slip_in_a_line_is_named(cli, line, words):
    TAPE.write_text(f"{HEADER}\n\n{json.dumps(line)}\n")
    assert cli("serve", "--port", 0, "--replay", TAPE).refuses("tape.jsonl, line 3", words)


def test_a_file_saved_on_windows_reads_the_same():
    TAPE.write_bytes(b"\xef\xbb\xbf" + SAMPLE.read_bytes().replace(b"\n", b"\r\n\r\n"))
    with open_replayer(TAPE, None) as replayer:
        assert asyncio.run(replayer.respond(Request(**RAIN))).noul("wet") == 0.97


@pytest.mark.parametrize(
    ("flags", "content", "words"),
    [
        (["--replay", "absent.jsonl"], "", "Cannot read absent.jsonl"),
        (["--replay", TAPE], "", HEADER),
        (["--replay", TAPE], HEADER.replace("1", "2"), "Upgrade"),
        (["--replay", TAPE, "--model", "jev"], HEADER, "add --record"),
        (["--record", TAPE], '{"text": "labels of mine"}', "not a recording"),
        (["--record", "absent/tape.jsonl"], "", "Cannot write"),
        (["--model", "chat:x", "--base-url", "http://127.0.0.1:9"], "", "typed questions"),
        (["--model", "jev"], "", "TYPESAFE_API_KEY"),
        (["--model", "jev", "--model-key-env", "sk-123"], "", "--model-key-env takes"),
        (["--model-key-env", "THEIRS"], "", "--model-key-env needs"),
        (["--base-url", "http://127.0.0.1:9/?key=1"], "", "with --model-key-env"),
        (["--replay", TAPE, "--key-env", "sk-123"], HEADER, "error: --key-env takes"),
        (["--replay", TAPE, "--allow-host", "*"], HEADER, "--allow-host takes one name"),
        (["--replay", TAPE, "--max-cost", -1], HEADER, "--max-cost"),
    ],
)
def test_what_cannot_work_is_refused_and_changes_no_file(cli, flags, content, words):
    TAPE.write_text(content)
    assert cli("serve", "--port", 0, *flags).refuses(words)
    assert TAPE.read_text() == content


def test_a_hosted_model_is_not_served_to_itself_nor_to_everyone(cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("TYPESAFE_BASE_URL", f"http://localhost:{port}/")
    assert cli("serve", "--model", "jev", "--port", port).refuses("TYPESAFE_BASE_URL", "itself")
    monkeypatch.setattr("decidedly.cli.ports.is_loopback", lambda listener: False)
    assert cli("serve", "--model", "jev", "--port", 0).refuses("set --key")
