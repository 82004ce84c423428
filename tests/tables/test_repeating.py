"""Repeating a table command loses nothing, pays for nothing twice, and mixes no models."""

import io
import json
import os
import shutil
import stat
from pathlib import Path

import pytest
from exams import saved
from paths import SAMPLES
from picking import knowing
from tickets import QUESTIONS, asking, numbered, reader, written

import decidedly

OUT = ["--output", "out.csv"]


def number_of(call):
    return int(call.body["state"].split()[-1])


def mode_of(name):
    return stat.S_IMODE(Path(name).stat().st_mode)


@pytest.fixture
def server(serve):
    return serve(reader)


@pytest.fixture
def command(server):
    return [*asking(numbered(10)), *server.flags, *OUT]


def test_a_repeat_asks_nothing_and_says_what_it_reused(cli, server, command):
    assert "Reused" not in cli(*command).err
    first = Path("out.csv").read_bytes()
    again = cli(*command, "--json", "--max-requests", 0)
    assert (again.status, again.json["reused"], len(server.calls)) == (0, 10, 10)
    assert "Reused 10 answers from 20" in again.err
    assert Path("out.csv").read_bytes() == first
    assert cli(*command, "--dry-run", "--json").json["requests"] == 0
    assert cli(*command, "--dry-run", "--json", "--fresh").json["requests"] == 10


def test_other_questions_are_asked_anew_and_the_old_answers_stay(cli, server, command):
    cli(*command)
    cli(*asking(numbered(10), questions={"urgent": QUESTIONS["urgent"]}), *server.flags, *OUT)
    assert ("team_answer" in written()[0], len(server.calls)) == (False, 20)
    cli(*asking(numbered(10)), *server.flags, *OUT)
    assert (written()[0]["team_answer"], len(server.calls)) == ("tech", 20)


def test_a_stopped_fresh_run_keeps_the_old_output_and_goes_on_from_its_own(cli, server, command):
    cli(*command)
    first = Path("out.csv").read_bytes()
    stopped = cli(*command, "--fresh", "--max-requests", 4)
    assert stopped.refuses("out.csv is as it was", "without --fresh", status=3)
    assert Path("out.csv").read_bytes() == first
    assert (cli(*command).status, len(server.calls)) == (0, 20)


def test_a_fresh_run_that_gets_no_reply_forgets_nothing(cli, server, command):
    cli(*command)
    server.reply = lambda call: (401, {})
    assert cli(*command, "--fresh").status == 1
    assert cli(*command).status == 0


@pytest.mark.parametrize(
    ("rows", "is_refused"),
    [(400, lambda number: number % 20 == 0), (60, lambda number: 20 <= number < 40)],
)
def test_rows_that_are_always_refused_never_stop_a_run(cli, serve, rows, is_refused):
    server = serve(lambda call: (400, {}) if is_refused(number_of(call)) else reader(call))
    command = [*asking(numbered(rows)), *server.flags, *OUT]
    for flags in ([], ["--resume"]):
        assert f"20 of {rows} rows got no answer" in cli(*command, *flags).err
        assert [bool(row["decidedly_error"]) for row in written()] == [
            is_refused(number) for number in range(rows)
        ]
    assert len(server.calls) == rows + 20


def test_each_repeat_gets_past_the_rows_that_broke_the_server(cli, serve):
    server = serve(lambda call: "<html>" if 2 <= number_of(call) < 10 else reader(call))
    command = [*asking(numbered(12)), *server.flags, *OUT, "--concurrency", 1]
    assert cli(*command).refuses("Gave up", "7 of 12 rows", status=1)
    assert "8 of 12 rows got no answer" in cli(*command).err


def test_resume_takes_the_server_of_the_last_run_and_refuses_another(cli, serve, server, command):
    cli(*command, "--max-requests", 4)
    other = serve(reader)
    assert cli(*asking(numbered(10)), *other.flags, *OUT, "--resume").refuses("server")
    assert cli(*asking(numbered(10)), *OUT, "--resume").status == 0
    assert (len(server.calls), other.calls) == (10, [])


def test_pick_does_not_reuse_answers_under_other_bounds(cli, serve):
    def picking(most, *flags):
        schema = {"properties": {"age": {"type": "integer", "maximum": most}}}
        files = ["--schema", saved("s.json", schema), "--input", saved("in.csv", "text\nShe is 70")]
        return cli("pick", *files, *server.flags, *OUT, *flags)

    server = serve(knowing({"age": "70"}))
    picking(100)
    assert written()[0]["age_answer"] == "70"
    assert picking(50, "--resume").refuses("schema")
    picking(50)
    assert written()[0]["age_answer"] == ""


@pytest.mark.parametrize("flags", [[], ["--resume"], ["--fresh"]])
def test_a_corrected_output_is_refused_before_any_request(cli, server, command, flags):
    cli(*command, "--max-requests", 4)
    corrected = saved("out.csv", Path("out.csv").read_text().replace(",tech,", ",sales,", 1))
    assert cli(*command, *flags).refuses("out.csv", "--overwrite")
    assert (len(server.calls), ",sales," in corrected.read_text()) == (4, True)
    assert (cli(*command, *flags, "--overwrite").status, len(written())) == (0, 10)


def test_an_output_that_is_edited_during_the_run_is_kept(cli, server, command):
    server.reply = lambda call: [saved("out.csv", "my notes"), reader(call)][1]
    assert cli(*command).refuses("--overwrite")
    assert Path("out.csv").read_text() == "my notes"
    assert (cli(*command, "--output", "other.csv").status, len(server.calls)) == (0, 10)


def test_labels_typed_into_suggested_rows_are_not_wiped(cli):
    pool = saved("pool.csv", numbered(3))
    command = ["teach", "--suggest", 3, "--input", pool, "--yes-no", "late=Is it late?", *OUT]
    assert [cli(*command).status for _ in range(2)] == [0, 0]
    saved("out.csv", Path("out.csv").read_text().replace("0,", "0,yes"))
    assert cli(*command).refuses("--overwrite")
    assert "yes" in Path("out.csv").read_text()


def test_a_table_on_stdin_is_replaced_only_by_the_whole_of_it(cli, server, monkeypatch):
    def in_place(*flags):
        with Path("in.csv").open() as file:
            monkeypatch.setattr("sys.stdin", file)
            return cli(*command, "--input", "-", "--output", "in.csv", *flags)

    command = [*asking(numbered(10)), *server.flags]
    assert in_place("--max-requests", 4).status == 3
    assert Path("in.csv").read_text() == numbered(10)
    assert (in_place().status, len(written("in.csv")), len(server.calls)) == (0, 10, 10)


@pytest.mark.parametrize("output", [OUT, []])
def test_an_input_that_shrinks_during_the_run_is_reported(cli, serve, output):
    server = serve(lambda call: [os.truncate("in.csv", 4000), reader(call)][1])
    table = "text\n" + "".join(f"{'tech ' * 100}{number}\n" for number in range(100))
    outcome = cli(*asking(table), *server.flags, *output)
    assert outcome.refuses("in.csv changed during the run", status=1)


@pytest.mark.parametrize(("given", "made"), [(0o600, 0o600), (0o640, 0o640), (0o666, None)])
def test_an_output_is_no_more_open_than_its_input(cli, command, given, made):
    usual = mode_of(saved("out.csv", ""))
    Path("in.csv").chmod(given)
    cli(*command)
    assert mode_of("out.csv") == usual & (made or usual)


def test_an_interrupted_ask_many_goes_on_when_repeated(server, caplog):
    texts = [f"tech {number}" for number in range(10)]
    model = decidedly.Model("systemone:test", server.url, requests_per_second=5000)
    with pytest.warns(UserWarning, match="max_requests"):
        decidedly.ask_many(texts, QUESTIONS, model=model, budget=decidedly.Budget(max_requests=4))
    rows = decidedly.ask_many(texts, QUESTIONS, model=model)
    assert ([row["team_answer"] for row in rows], len(server.calls)) == (["tech"] * 10, 10)
    assert "Reused 4 answers" in caplog.text
    decidedly.ask_many(texts, QUESTIONS, model=model, fresh=True)
    assert len(server.calls) == 20


def test_a_repeated_batch_prints_the_same_picks_for_nothing(cli, serve):
    server = serve(knowing({"city": "Oslo"}))
    lines = "\n".join(json.dumps({"text": text}) for text in ("To Oslo", "Stay home"))
    command = ["pick", "--batch", saved("b.jsonl", lines), "--field", "city", *server.flags]
    first = [json.loads(line) for line in cli(*command).out.splitlines()]
    paid = len(server.calls)
    again = [json.loads(line) for line in cli(*command).out.splitlines()]
    assert (len(server.calls), sum(line["requests"] for line in first)) == (paid, paid)
    assert [line["fields"] for line in again] == [line["fields"] for line in first]
    assert [line["requests"] for line in again] == [0, 0]


def test_pick_and_choose_read_a_text_from_stdin(cli, serve, monkeypatch):
    menu = saved("menu.json", {"team": ["sales", "tech"]})
    for arguments, reply in [
        (["pick", "-", "--field", "city"], knowing({"city": "Oslo"})),
        (["choose", "-", "--options", menu], reader),
    ]:
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"tech in Oslo\n")))
        server = serve(reply)
        assert cli(*arguments, *server.flags).status == 0
        assert "tech in Oslo" in json.dumps(server.calls[0].body)


class TestRunsOfVersion01:
    """The samples were written by version 0.1, in runs whose budget ran out after two rows."""

    @pytest.fixture(autouse=True)
    def stopped_runs(self):
        for path in (SAMPLES / "stopped-runs-v1").iterdir():
            hidden = path.suffix == ".journal"
            shutil.copy(path, f".{path.name}" if hidden else path.name)

    @pytest.mark.parametrize("flags", [[], ["--resume"]])
    @pytest.mark.parametrize(
        "arguments",
        [
            ["ask", "--questions", "questions.json", "--output", "ask.csv"],
            ["ask", "--questions", "questions.json", "--output", "ask.jsonl"],
            ["choose", "--options", "menu.json", "--output", "choose.csv"],
            ["pick", "--field", "team", "--locale", "en-GB", "--output", "pick.csv"],
        ],
    )
    def test_they_go_on(self, cli, serve, arguments, flags):
        server = serve(knowing({"team": "tech"}) if "pick" in arguments else reader)
        outcome = cli(*arguments, "--input", "in.csv", *server.flags, *flags, "--json")
        assert (outcome.status, outcome.json["rows"], outcome.json["reused"]) == (0, 4, 2)
        assert not Path(f".{arguments[-1]}.journal").exists()

    def test_a_correction_in_their_output_is_protected(self, cli, server):
        saved("ask.csv", Path("ask.csv").read_text().replace(",tech,", ",sales,", 1))
        files = ["--questions", "questions.json", "--input", "in.csv", "--output", "ask.csv"]
        assert cli("ask", *files, *server.flags, "--resume").refuses("--overwrite")

    def test_another_run_leaves_their_journal_for_later(self, cli, server):
        files = ["--input", "in.csv", "--output", "ask.csv", *server.flags, "--json"]
        assert cli("ask", "--yes-no", "So?", *files, "--resume").refuses("questions")
        assert cli("ask", "--yes-no", "So?", *files).json["reused"] == 0
        assert cli("ask", "--questions", "questions.json", *files).json["reused"] == 2

    def test_their_record_goes_on(self, cli, server):
        files = ["--questions", "questions.json", "--cases", "cases.csv", "--output", "record.json"]
        assert cli("eval", "questions", *files, *server.flags, "--resume").status == 0
        assert sorted(call.body["state"] for call in server.calls) == ["tech 2", "tech 3"]
