"""Budgets, failures and Ctrl-C: however a run ends, the best text so far is printed, flagged."""

import json
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback import system_one
from paths import SAMPLES

import decidedly
from decidedly.running.traces import parse_trace, result_of

SAMPLE = SAMPLES / "trace-v1.jsonl"
TALK = ["talk", "Why?", "--tries", "1", "--set", "vocabulary_size=4"]


def never_finishes(call):
    return system_one(
        call.body, noul=lambda question: 0.9 * (question["instructions"]["kind"] == "fits")
    )


@pytest.mark.parametrize(
    ("flags", "stop"),
    [
        (["--max-requests", 4], "max_requests"),
        (["--max-tokens", 4000], "max_tokens"),
        (["--max-cost", 0.0002, "--price", 0.042], "max_cost"),
        (["--price", 25], "max_cost"),  # the default cap
        (["--set", "max_rounds=2"], "max_rounds"),
    ],
)
def test_a_limit_gives_the_text_so_far_and_status_3(cli, serve, flags, stop):
    result = cli(*TALK, *serve(never_finishes).flags, *flags, "--json")
    assert (result.status, result.json["stop"]) == (3, stop)
    assert result.json["text"][-1].isalpha()
    assert f"Incomplete ({stop})" in result.err


def test_a_server_that_dies_midway_loses_no_text(cli, serve):
    server = serve(lambda call: never_finishes(call) if len(server.calls) < 3 else (402, {}))
    result = cli(*TALK, *server.flags, "--json", "--trace", "run.jsonl")
    assert (result.status, result.json["stop"]) == (1, "error")
    assert result.json["text"] == decidedly.replay("run.jsonl").text != ""
    assert "credit" in result.err.splitlines()[-1]


@pytest.mark.parametrize(("ending", "status"), [("max_seconds", 3), ("interrupted", 130)])
def test_a_run_ends_while_a_request_hangs(serve, ending, status):
    hanging, released = threading.Event(), threading.Event()

    def reply(call):
        if len(server.calls) > 2:
            hanging.set()
            released.wait(60)
        return never_finishes(call)

    server = serve(reply)
    limit = ["--max-seconds", "3"] if ending == "max_seconds" else []
    command = [sys.executable, "-m", "decidedly", *TALK, *server.flags, "--json", *limit]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        assert hanging.wait(60)
        if ending == "interrupted":
            run.send_signal(signal.SIGINT)
        out, err = run.communicate(timeout=30)
    released.set()
    assert (run.returncode, json.loads(out)["stop"]) == (status, ending)
    assert json.loads(out)["text"]
    assert "Traceback" not in err


def test_unused_look_ahead_is_counted(cli, serve):
    def finishes_at_once(call):
        return system_one(
            call.body, noul=lambda q: 0.5 + 0.4 * (q["instructions"]["kind"] == "complete")
        )

    result = cli(*TALK, *serve(finishes_at_once).flags, "--json")
    assert result.json["discarded_requests"] == 1
    assert "1 unused look-ahead" in result.err


@pytest.mark.parametrize(
    "saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n")]
)
def test_a_stored_version_1_trace_opens(cli, saved):
    Path("run.jsonl").write_bytes(saved(SAMPLE.read_text(encoding="utf-8")).encode())
    result = cli("replay", "run.jsonl", "-v")
    assert (result.status, result.out) == (0, "Cats sleep.\n")
    assert "scouted" in result.err


def test_a_trace_cut_at_any_byte_replays_up_to_the_cut():
    whole = SAMPLE.read_bytes()
    texts = set()
    for length in range(whole.index(b"\n"), len(whole) - 2, 41):
        Path("cut.jsonl").write_bytes(whole[:length])
        result = decidedly.replay("cut.jsonl")
        assert result.stop == "cut"
        texts.add(result.text)
    assert texts >= {"", "Cats sleep."}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not a decidedly trace"),
        ("Dear diary", "not a decidedly trace"),
        ('{"rows": []}', "not a decidedly trace"),
        ('{"format": "decidedly-trace", "version": 99}', "version 99"),
        ('{"format": "decidedly-trace", "version": 1}', "line 1"),
    ],
)
def test_a_file_that_is_no_trace_is_named(cli, content, cause):
    Path("other.txt").write_text(content)
    assert cli("replay", "other.txt").refuses("other.txt", cause)


@given(st.data())
def test_a_damaged_trace_opens_or_is_refused(data):
    text = SAMPLE.read_text(encoding="utf-8")
    start = data.draw(st.integers(0, len(text)))
    junk = data.draw(st.sampled_from(["", "\n", "null", "[" * 5000, '"', "-1", text]))
    damaged = text[:start] + junk + text[start + data.draw(st.integers(0, 900)) :]
    with suppress(decidedly.InputError):
        assert result_of(parse_trace(damaged, "trace")).composer
