"""The decisions that `choose` remembers."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from exams import MENU, literal, saved
from filelock import FileLock
from paths import SAMPLES

from decidedly import choose
from decidedly.models.model import Model
from decidedly.running.task_files import read_menu
from decidedly.tasks.choose.intents import is_open
from decidedly.tasks.choose.menu import Menu


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DECIDEDLY_DATA", str(tmp_path / "data"))
    return tmp_path / "data" / "store"


@pytest.fixture
def server(serve):
    return serve(literal)


@pytest.fixture
def ask(server):
    def run(intent, menu=MENU, name="systemone:test", **options):
        return choose(intent, menu, model=Model(name, base_url=server.url), **options)

    return run


def test_a_specific_intent_costs_one_call(ask, server):
    first, *rest = (ask("large print") for _ in range(12))
    assert len(server.calls) == 1
    assert not first.cached
    assert all(
        later.cached and later.fields == first.fields and not later.requests for later in rest
    )


def test_an_open_intent_rotates_through_eight_varied_decisions(ask, server):
    decisions = [tuple(ask("Surprise me!").decision.values()) for _ in range(20)]
    assert len(server.calls) == 8
    assert decisions[:12] == decisions[8:]
    assert len(set(decisions)) > 2


@pytest.mark.parametrize(("intent", "calls"), [("large print", 1), ("surprise me", 8)])
def test_the_bounds_hold_across_processes(server, intent, calls):
    script = (
        "import sys; from decidedly.cli.main import main\n"
        "sys.exit(max(main(sys.argv[1:]) for _ in range(4)))"
    )
    command = [sys.executable, "-c", script, "choose", intent, "--options", saved("m.json", MENU)]
    processes = [subprocess.Popen([*command, *server.flags]) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert len(server.calls) == calls


def test_a_decision_lasts_an_hour(ask, monkeypatch):
    ask("large print")
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 3590)
    assert ask("large print").cached
    monkeypatch.setattr(time, "time", lambda: now + 3610)
    assert not ask("large print").cached


def test_another_model_or_menu_is_asked_afresh(ask):
    ask("large print")
    assert not ask("large print", name="systemone:other").cached
    assert not ask("large print", MENU | {"theme": ["dark"]}).cached
    assert not ask("large print", cache=False).cached


def test_no_intent_is_stored(ask, folder):
    ask("my diagnosis needs large print")
    stored = (folder / "work.sqlite").read_bytes()
    assert b"large" in stored
    assert b"diagnosis" not in stored


def test_entries_unused_for_a_day_are_removed(ask, cli, monkeypatch):
    ask("large print")
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 25 * 3600)
    ask("small print")
    assert cli("store", "--json").json["kinds"]["decisions"]["entries"] == 1


def test_an_unusable_cache_is_found_before_any_call(cli, server, folder):
    folder.parent.write_text("a file")
    outcome = cli("choose", "x", "--options", saved("m.json", MENU), *server.flags)
    assert outcome.refuses("DECIDEDLY_DATA")
    assert not server.calls


@pytest.mark.parametrize(
    ("intent", "expected"),
    [
        ("Surprise me, please.", True),
        ("surprise me with something odd", True),
        ("I don\u2019t know what to read", True),
        ("pick a book for me", True),
        ("surprise me with jazz", False),
        ("don't surprise me", False),
        ("anything but horror", False),
    ],
)
def test_which_intents_are_open(intent, expected):
    assert is_open(intent, Menu.of(MENU)) is expected


def test_a_menu_may_name_its_own_open_phrases():
    menu = read_menu(SAMPLES / "menu-v1.yaml")
    assert is_open("Dealer's choice!", menu)
    assert not is_open("surprise me", menu)


def test_a_paid_decision_is_printed_though_it_cannot_be_cached(cli, serve, folder):
    def reply(call):
        with closing(sqlite3.connect(folder / "work.sqlite")) as database:
            database.execute("DROP TABLE entries")
        return literal(call)

    outcome = cli("choose", "jazz", "--options", saved("m.json", MENU), *serve(reply).flags)
    assert (outcome.status, "jazz" in outcome.out, "not cached" in outcome.err) == (0, True, True)


def test_a_held_lock_is_announced_and_waited_for_only_until_the_timeout(cli, server, folder):
    command = ["choose", "jazz", "--options", saved("m.json", MENU), *server.flags]
    cli(*command)
    with FileLock(next(folder.glob("locks/*"))):
        outcome = cli(*command, "--timeout", 0.2)
    assert (outcome.status, "jazz" in outcome.out) == (0, True)
    assert "Waiting for another run" in outcome.err


def test_jev_at_another_address_or_version_is_asked_afresh(serve, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "key")
    servers = [serve(literal), serve(literal)]
    for server in servers:
        monkeypatch.setenv("TYPESAFE_BASE_URL", server.url)
        assert not choose("jazz", MENU).cached
    monkeypatch.setenv("TYPESAFE_DEFAULT_MODEL", "jev-1.13.0")
    assert [choose("jazz", MENU).cached for _ in range(2)] == [False, True]
    assert [call.body["model"] for call in server.calls] == ["jev-latest", "jev-1.13.0"]
