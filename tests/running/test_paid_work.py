"""What has been paid for is on disk, and stays readable, whatever fails next."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from exams import chat_reply, exam, literal, numbered_cases, saved
from loopback import system_one
from paths import SAMPLES

DECIDEDLY = [sys.executable, "-m", "decidedly"]
OUT = ["--output", "run.json"]


def rows():
    return json.loads(Path("run.json").read_text())["rows"]


def test_a_full_disk_leaves_a_record_that_resumes(cli, serve):
    server = serve(literal)
    command = [*map(str, exam(numbered_cases(60))), *server.flags, *OUT]
    limited = ["bash", "-c", 'ulimit -f 8; exec "$@"', "-", *DECIDEDLY]
    assert b"Cannot write" in subprocess.run([*limited, *command], capture_output=True).stderr
    kept, paid = len(rows()), len(server.calls)
    assert 0 < kept < 60
    assert cli(*command, "--resume").status == 0
    assert (len(rows()), len(server.calls) - paid) == (60, 60 - kept)


def test_a_record_torn_in_the_middle_opens_with_a_warning_and_keeps_its_mode(cli, serve):
    server = serve(literal)
    command = [*exam(numbered_cases(4)), *server.flags, *OUT]
    cli(*command)
    lines = Path("run.json").read_text().split("\n")
    lines[2] = lines[2][:25] + ","
    saved("run.json", "\n".join(lines)).chmod(0o600)
    for arguments in (["report"], ["eval", "choices", "--input"]):
        outcome = cli(*arguments, "run.json")
        assert (outcome.status, "1 torn of 4 rows" in outcome.err) == (0, True)
    assert cli(*command, "--resume").status == 0
    assert (len(rows()), len(server.calls)) == (4, 5)
    assert Path("run.json").stat().st_mode & 0o777 == 0o600


def test_a_second_run_on_one_output_is_refused(cli, serve):
    second = []

    def reply(call):
        second.append(subprocess.run([*DECIDEDLY, *command, *other.flags], capture_output=True))
        return literal(call)

    command, other = [*map(str, exam(numbered_cases(1))), *OUT], serve(literal)
    assert cli(*command, *serve(reply).flags).status == 0
    assert (second[0].returncode, other.calls, len(rows())) == (2, [], 1)
    assert b"Another run is writing run.json" in second[0].stderr


def test_a_record_in_a_read_only_folder_is_refused_before_any_call(serve):
    server = serve(literal)
    command = [*DECIDEDLY, *map(str, exam()), *server.flags, "--output", "kept/run.json"]
    if os.geteuid() == 0:  # who may write anywhere
        setpriv = shutil.which("setpriv") or pytest.skip("setpriv is not installed")
        command = [setpriv, "--bounding-set", "-dac_override", *command]
    Path("kept").mkdir()
    saved("kept/run.json", "older")
    Path("kept").chmod(0o555)
    assert b"Cannot write kept/run.json" in subprocess.run(command, capture_output=True).stderr
    assert not server.calls


@pytest.fixture
def answers(cli, serve):
    """A contest on one question. Whoever is in `down` fails, but the judge passes its check."""

    def reply(call):
        who = call.body["model"]
        if who in run.down and (who != "judge" or "Atlantis" in json.dumps(call.body)):
            return 400, {}
        return chat_reply("It sank.") if "messages" in call.body else system_one(call.body)

    def run(*flags):
        files = ["--questions", saved("q.txt", "Where is Atlantis?"), *OUT]
        composer = ["--composer", "talk", "--vary", f"vocab={saved('v.txt', 'it sank')}"]
        judge = ["--judge", "systemone:judge"]
        return cli("eval", "answers", *files, *composer, *server.flags, *judge, *flags)

    run.server = server = serve(reply)
    return run


def test_an_answer_outlives_its_grade_and_is_not_composed_again(answers):
    answers.down = {"judge"}
    outcome = answers("--writer", "chat:free")
    assert "--resume" in outcome.err
    own = [row for row in rows() if "check" not in row]
    assert [("stop" in row, "grade" in row) for row in own] == [(True, False)] * 2
    answers.down = set()
    answers.server.calls.clear()
    assert answers("--writer", "chat:free", "--resume").status == 0
    assert {call.body["model"] for call in answers.server.calls} == {"judge"}
    assert [row["text"] for row in rows() if row.get("variant") == "free"] == ["It sank."]
    assert all("grade" in row for row in rows())


def test_an_older_record_stays_if_only_the_judge_replies(answers):
    answers.down = {"test"}
    older = (SAMPLES / "record-answers-v1.json").read_text()
    saved("run.json", older)
    assert answers().status == 1
    assert Path("run.json").read_text() == older


def test_a_stopped_evaluation_leaves_the_older_record_and_can_be_resumed(cli, serve):
    server = serve(literal)
    command = [*exam(numbered_cases(6)), *server.flags, *OUT, "--concurrency", 1]
    cli(*command)
    older = Path("run.json").read_bytes()
    server.reply = lambda call: literal(call) if len(server.calls) <= 8 else (402, {})
    assert cli(*command).status == 1
    assert Path("run.json").read_bytes() == older

    server.reply = literal
    server.calls.clear()
    assert (cli(*command, "--resume").status, len(server.calls), len(rows())) == (0, 4, 6)
    assert (cli(*command, "--resume").status, len(server.calls)) == (0, 4)


def test_a_record_is_not_resumed_on_another_server(cli, serve):
    command = [*exam(numbered_cases(2)), *OUT]
    cli(*command, *serve(literal).flags)
    assert cli(*command, *serve(literal).flags, "--resume").refuses("server")


def test_a_record_with_rows_that_always_fail_neither_shrinks_nor_stalls(cli, serve):
    server = serve(lambda call: (400, {}) if len(server.calls) % 2 == 0 else literal(call))
    command = [*exam(numbered_cases(16)), *server.flags, *OUT, "--concurrency", 1]
    cli(*command)
    server.reply = lambda call: (400, {})
    assert "8 of 16 calls failed" in cli(*command, "--resume").err
    server.reply = lambda call: literal(call) if len(server.calls) <= 25 else (402, {})
    assert cli(*command, "--resume").status == 1
    assert (len(rows()), sum("error" in row for row in rows())) == (16, 7)


def test_a_record_is_no_more_open_than_its_cases(cli, serve):
    command = exam(numbered_cases(1))
    Path(command[command.index("--cases") + 1]).chmod(0o600)
    cli(*command, *serve(literal).flags, *OUT, "--junit", "junit.xml")
    assert {Path(name).stat().st_mode & 0o777 for name in ("run.json", "junit.xml")} == {0o600}


@pytest.mark.parametrize("output", ["out.jsonl", "out.json", "out.csv", "out.xlsx", "out.parquet"])
def test_an_output_of_no_rows_can_be_written_again(cli, serve, output):
    server = serve(lambda call: system_one(call.body))
    command = ["ask", "--yes-no", "Is it late?", "--input", "in.csv", "--output", output]
    for table in ("text\n", "text\nIt is late.\n"):
        saved("in.csv", table)
        assert cli(*command, *server.flags).status == 0
    assert len(server.calls) == 1
