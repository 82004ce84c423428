"""The store of finished work: what it keeps, for how long, and for whom."""

import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from tickets import asking, numbered, reader

from decidedly.running.store import DAY_S, WorkStore, store_path

OUT = ["--output", "out.csv"]


@pytest.fixture(autouse=True)
def own_store(tmp_path, monkeypatch):
    monkeypatch.setenv("DECIDEDLY_DATA", str(tmp_path / "data"))


@pytest.fixture
def wait_days(monkeypatch):
    def wait(days):
        then = time.time() + days * DAY_S
        monkeypatch.setattr(time, "time", lambda: then)

    return wait


def test_a_finished_runs_rows_go_after_a_month_unused(cli, serve, wait_days):
    server = serve(reader)
    command = [*asking(numbered(2)), *server.flags, *OUT]
    calls = []
    for days in (0, 29, 29, 31):
        wait_days(days)
        assert cli(*command).status == 0
        calls.append(len(server.calls))
    assert calls == [2, 2, 2, 4]


def test_an_unfinished_runs_rows_stay(cli, serve, wait_days):
    server = serve(reader)
    command = [*asking(numbered(5)), *server.flags, *OUT]
    assert cli(*command, "--max-requests", 3).status == 3
    wait_days(300)
    assert (cli(*command).status, len(server.calls)) == (0, 5)


def test_its_size_is_shown_and_clearing_leaves_no_text_behind(cli, serve):
    server = serve(reader)
    command = [*asking(numbered(3)), *server.flags]
    cli(*command)
    shown = cli("store", "--json").json
    assert (shown["kinds"]["rows"]["entries"], shown["path"]) == (3, str(store_path()))
    assert shown["bytes"] == store_path().stat().st_size
    assert "rows" in cli("store").out
    assert b"team_answer" in store_path().read_bytes()

    assert cli("store", "clear").status == 0
    assert b"team_answer" not in store_path().read_bytes()
    assert (cli(*command).status, len(server.calls)) == (0, 6)


def test_only_its_owner_can_read_it():
    store_path().parent.mkdir(0o755, parents=True)
    with WorkStore.open() as store:
        store.namespace("kind").put({b"key": b"value"}, None)
        modes = {stat.S_IMODE(path.stat().st_mode) for path in store_path().parent.iterdir()}
    assert (modes, stat.S_IMODE(store_path().parent.stat().st_mode)) == ({0o600}, 0o700)


def test_a_damaged_store_is_named_before_any_call_and_can_be_cleared(cli, serve):
    server = serve(reader)
    store_path().parent.mkdir(parents=True)
    store_path().write_text("not a database" * 100)
    command = [*asking(numbered(1)), *server.flags]
    assert cli(*command).refuses("damaged", "decidedly store clear")
    assert not server.calls
    assert (cli("store", "clear").status, cli(*command).status) == (0, 0)


def test_the_store_of_a_later_release_is_refused_and_left_alone(cli):
    cli("store")
    with closing(sqlite3.connect(store_path())) as database:
        database.execute("PRAGMA user_version = 99")
    before = store_path().read_bytes()
    assert cli("store", "clear").refuses("later release")
    assert store_path().read_bytes() == before


def test_a_run_goes_ahead_where_no_store_may_be_written(cli, serve, monkeypatch):
    def refuse(*arguments, **keywords):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "mkdir", refuse)  # modes would not stop a test that runs as root
    outcome = cli(*asking(numbered(2)), *serve(reader).flags, *OUT)
    assert (outcome.status, "Nothing is kept" in outcome.err) == (0, True)


def test_processes_that_create_it_together_lose_nothing():
    script = (
        "import sys; from decidedly.running.store import WorkStore, key_of\n"
        "for number in range(40):\n"
        "    with WorkStore.open() as store:\n"
        "        store.namespace('kind').put({key_of([sys.argv[1], number]): b'x'}, None)"
    )
    processes = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abcd"]
    assert [process.wait() for process in processes] == [0] * 4
    with WorkStore.open() as store:
        assert len(store.namespace("kind").read_all()) == 160
