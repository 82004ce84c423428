"""The fixture as its users meet it: pytest, run on a copy of examples/testing."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from loopback import system_one
from paths import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
[PLUGIN] = PROJECT["entry-points"]["pytest11"].values()
RECORDED = Path("recordings/test_triage.jsonl")


@pytest.fixture
def run(monkeypatch):
    shutil.copytree(ROOT / "examples" / "testing", ".", dirs_exist_ok=True)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(*flags):
        command = [sys.executable, "-m", "pytest", "-q", "-p", PLUGIN, *flags]
        return subprocess.run(command, capture_output=True, text=True).stdout

    return run


def test_the_example_passes_and_each_test_starts_the_recording_anew(run):
    Path("test_again.py").write_text(
        "import httpx2, json, pytest\n"
        "@pytest.mark.parametrize('turn', [1, 2])\n"
        "@pytest.mark.recording('recordings/mishaps.jsonl')\n"
        "def test_busy(system_one_url, turn):\n"
        "    body = json.loads(open('recordings/mishaps.jsonl').readlines()[4])\n"
        "    assert httpx2.post(f'{system_one_url}/v1/systemone', json=body).status_code == 529\n"
    )
    assert run().splitlines()[-1].startswith("6 passed in")


def test_it_names_what_is_missing_and_records_it_when_asked(run, serve, monkeypatch):
    def jev(call):
        team = "billing" if "invoice" in call.body["state"] else "delivery"
        return system_one(call.body, weight=lambda question, option: float(option == team))

    upstream = serve(jev)
    monkeypatch.setenv("TYPESAFE_BASE_URL", upstream.url)
    monkeypatch.setenv("TYPESAFE_API_KEY", "jev-secret")
    RECORDED.write_text(RECORDED.read_text().replace("courier", "postman"))
    Path("test_new.py").write_text("def test_teams_anew(system_one_url): pass\n")

    output = run("-k", "teams")
    assert "1 failed" in output
    assert 'line 3: state was sent as "The courier' in output
    assert "test_new.jsonl is missing; --decidedly-record=MODEL" in output
    assert not upstream.calls

    assert "2 passed" in run("-k", "teams", "--decidedly-record=jev")
    [call] = upstream.calls
    assert call.headers["Authorization"] == "Bearer jev-secret"
    assert "courier" in RECORDED.read_text().splitlines()[3]


def test_a_suite_that_does_not_use_it_imports_nothing_more(run):
    Path("test_other.py").write_text(
        "import sys\n"
        "def test_other():\n"
        f"    assert {PLUGIN!r} in sys.modules\n"
        "    assert not sys.modules.keys() & {'decidedly', 'pydantic', 'uvicorn', 'anyio'}\n"
    )
    assert "1 passed" in run("test_other.py")
