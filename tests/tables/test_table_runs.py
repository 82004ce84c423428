"""A run over a table: side by side, within a budget, and never losing a finished row."""

import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from exams import saved
from paths import SAMPLES
from picking import knowing
from tickets import QUESTIONS, asking, numbered, reader, written

OUT = ["--output", "out.csv"]


def states(calls):
    return sorted(call.body["state"] for call in calls)


def test_rows_run_side_by_side_in_order_and_equal_ones_once(cli, serve):
    meeting = threading.Barrier(3, timeout=20)
    server = serve(lambda call: [meeting.wait(), reader(call)][1])
    texts = ["tech", "sales", "tech", "glad", "sales", "tech"]
    assert cli(*asking("\n".join(["text", *texts])), *server.flags, *OUT).status == 0
    assert [row["text"] for row in written()] == texts
    assert states(server.calls) == ["glad", "sales", "tech"]


def test_a_bad_row_is_marked_and_the_rest_go_on(cli, serve):
    server = serve(lambda call: (400, {}) if call.body["state"] == "odd" else reader(call))
    table = "n,text\n1, \n2,odd\n,\n3,tech\n4," + "x" * 200_000
    outcome = cli(*asking(table), *server.flags, *OUT)
    assert (outcome.status, "3 of 4 rows" in outcome.err) == (1, True)
    assert [row["team_answer"] for row in written()] == ["", "", "tech", ""]
    causes = ["blank", "400", "", "limit"]
    assert all(
        cause in row["decidedly_error"] for cause, row in zip(causes, written(), strict=True)
    )
    server.reply = reader
    cli(*asking(table), *server.flags, *OUT, "--resume")
    assert (states(server.calls[2:]), written()[1]["decidedly_error"]) == (["odd"], "")


@pytest.mark.parametrize("limit", [["--max-requests", 12], ["--price", 250]])
def test_a_budget_covers_the_table_and_resume_goes_on(cli, serve, limit):
    server = serve(reader)
    command = [*asking(numbered(30)), *server.flags, *OUT]
    assert cli(*command, *limit).refuses("--max-", "--resume", status=3)
    assert 8 < len(written()) == len(server.calls) < 16
    assert cli(*command, "--resume").status == 0
    assert len(written()) == len(server.calls) == 30


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_resume_repeats_only_the_calls_in_flight(cli, serve, ending):
    stuck, released = threading.Semaphore(0), threading.Event()

    def reply(call):
        if call.body["state"] in ("tech 3", "tech 20"):  # later rows overtake the first
            stuck.release()
            released.wait(60)
        return reader(call)

    server = serve(reply)
    command = [*map(str, asking(numbered(30))), *server.flags, *OUT, "--concurrency", "2"]
    with subprocess.Popen(
        [sys.executable, "-m", "decidedly", *command], stderr=subprocess.PIPE
    ) as run:
        assert all(stuck.acquire(timeout=60) for _ in range(2))
        assert cli(*command).refuses("Another run")
        run.send_signal(ending)
        said = run.communicate(timeout=30)[1].decode()
    released.set()
    if ending == signal.SIGINT:
        assert (len(written()), "19 of 30 rows are in out.csv" in said) == (19, True)
    assert cli(*command, "--resume").status == 0
    assert states(server.calls[21:]) == sorted(f"tech {n}" for n in (3, *range(20, 30)))
    assert [row["text"] for row in written()] == [f"tech {n}" for n in range(30)]


def test_a_full_disk_stops_the_run_and_loses_only_the_calls_in_flight(cli, serve):
    server = serve(reader)
    command = [*map(str, asking(numbered(100))), *server.flags, *OUT]
    limited = ["bash", "-c", 'ulimit -f 300; exec "$@"', "-", sys.executable, "-m", "decidedly"]
    said = subprocess.run([*limited, *command], capture_output=True, text=True).stderr
    assert "Cannot write" in said
    assert 0 < len(server.calls) < 100
    assert cli(*command).status == 0
    assert len(written()) == 100 <= len(server.calls) <= 108


def test_resume_refuses_another_run_and_keeps_its_model(cli, serve):
    server = serve(reader)
    cli(*asking(numbered(2)), *server.flags, *OUT)
    Path("out.csv").chmod(0o600)
    again = [*OUT, "--resume", "--base-url", server.url]
    fewer = {"urgent": QUESTIONS["urgent"]}
    assert cli(*asking(numbered(2), questions=fewer), *again).refuses("out.csv", "questions")
    assert cli(*asking(numbered(2)), *again, "--model", "systemone:b").refuses("model")
    assert cli(*asking(numbered(3)), *again).status == 0
    assert [call.body["model"] for call in server.calls] == ["test"] * 3
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600
    assert cli(*asking(numbered(3)), *again, "--output", "new.csv").refuses("cannot be resumed")


def test_a_stored_version_1_journal_is_resumed(cli, serve):
    server = serve(reader)
    Path(".out.csv.journal").write_bytes((SAMPLES / "journal-v1.jsonl").read_bytes() + b'\n["torn')
    assert cli(*asking(numbered(3)), *server.flags, *OUT, "--resume").status == 0
    assert (len(written()), states(server.calls)) == (3, ["tech 2"])


@pytest.mark.parametrize(("status", "rows"), [(401, 20), (400, 20), (400, 2)])
def test_a_run_that_gets_no_reply_leaves_the_older_output(cli, serve, status, rows):
    saved("out.csv", "older")
    server = serve(lambda call: (status, {}))
    outcome = cli(*asking(numbered(rows)), *server.flags, *OUT, "--overwrite")
    assert outcome.refuses(status, status=1)
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "out.csv", "questions.json"]
    assert Path("out.csv").read_text() == "older"


def test_a_dry_run_counts_what_the_run_then_sends(cli, serve):
    server = serve(reader)
    command = [*asking(numbered(5) + "tech 0\n"), *server.flags, *OUT, "--json", "--price", 2]
    planned = cli(*command, "--dry-run").json
    assert (server.calls, Path("out.csv").exists()) == ([], False)
    spent = cli(*command).json
    assert (planned["rows"], planned["requests"]) == (6, 5)
    assert all(planned[key] == spent[key] for key in ("requests", "modelled_tokens", "cost_usd"))


finds_oslo = knowing({"city": "Oslo", "a": "Oslo"}, sure={"city": 1.0})


def test_pick_fills_a_table(cli, serve):
    table = saved("in.csv", "text\nTo Oslo\nStay home\n")
    cli("pick", "--input", table, "--field", "city", *serve(finds_oslo).flags, *OUT)
    assert [list(row.values())[1:3] for row in written()] == [["Oslo", "1.0"], ["", "0.9"]]


def test_a_batch_runs_side_by_side_and_stops_in_order_at_a_failure(cli, serve):
    meeting = threading.Barrier(4, timeout=20)

    def reply(call):
        if "stated" in call.body["questions"]:
            meeting.wait()
        return (400, {}) if call.body["state"]["text"] == "Oslo 2" else finds_oslo(call)

    lines = "\n".join(json.dumps({"id": n, "text": f"Oslo {n}"}) for n in range(4))
    outcome = cli("pick", "--batch", saved("b.jsonl", lines), "--field", "a", *serve(reply).flags)
    assert [json.loads(line)["id"] for line in outcome.out.splitlines()] == [0, 1]
    assert (outcome.status, "stopped at id 2" in outcome.err) == (1, True)


def test_a_batch_line_describes_fields_as_the_flag_does_and_a_slip_is_named(cli, serve):
    server = serve(finds_oslo)
    line = {"text": "Oslo", "fields": ["city=where it goes"], "note": "allowed"}
    assert list(cli("pick", "--batch", saved("b", line), *server.flags).json["fields"]) == ["city"]
    assert "where it goes" in json.dumps(server.calls[0].body)
    slip = saved("b", {"text": "Oslo", "field": ["city"]})
    assert cli("pick", "--batch", slip, "--field", "a", *server.flags).refuses("line 1", "'fields'")
