"""The fixture as its users meet it: pytest, run on a copy of examples/testing."""

import os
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
    """Return a function that runs pytest in a copy of the example, and returns its output."""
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
        "@pytest.mark.recording(path='recordings/mishaps.jsonl')\n"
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
    Path("test_slip.py").write_text(
        "import pytest\n"
        "@pytest.mark.recording(file='calls.jsonl')\n"
        "def test_teams_slip(system_one_url): pass\n"
    )

    output = run("-k", "teams")
    assert "1 failed" in output
    assert 'line 3: state was sent as "The courier' in output
    assert "test_new.jsonl is missing; --decidedly-record=MODEL" in output
    assert "The marker takes one path" in output
    assert not upstream.calls

    assert "2 passed" in run("-k", "teams", "--decidedly-record=jev")
    [call] = upstream.calls
    assert call.headers["Authorization"] == "Bearer jev-secret"
    assert "courier" in RECORDED.read_text().splitlines()[3]


def test_a_suite_that_does_not_use_it_is_left_as_it_is(run):
    Path("test_other.py").write_text(
        "import os, sys\n"
        "AT_IMPORT = dict(os.environ)\n"
        "def test_other():\n"
        f"    assert {PLUGIN!r} in sys.modules\n"
        "    assert not sys.modules.keys() & {'decidedly', 'pydantic', 'uvicorn', 'anyio'}\n"
        "    for variables in (AT_IMPORT, os.environ):\n"
        "        assert 'TYPESAFE_API_KEY' not in variables\n"
        f"        assert variables['TYPESAFE_BASE_URL'] == {os.environ['TYPESAFE_BASE_URL']!r}\n"
        f"        assert variables.get('NO_PROXY') == {os.environ.get('NO_PROXY')!r}\n"
    )
    assert "1 passed" in run("test_other.py")


EARLY_CLIENTS = """
import asyncio, json, os, urllib.request
import pytest
import typesafe_sdk as sdk
from triage import QUESTIONS

# A loopback server stands in for the SDK's built-in address.
sdk.constants.DEFAULT_BASE_URL = os.environ["BUILT_IN_ADDRESS"]

BODY = {"state": "The courier never delivered my parcel", "questions": QUESTIONS}
EARLY = sdk.TypeSafeClient()
EARLY_ASYNC = sdk.AsyncTypeSafeClient()
BUILT_IN = sdk.TypeSafeClient(base_url=sdk.constants.DEFAULT_BASE_URL)
pytestmark = pytest.mark.recording("recordings/test_triage.jsonl")


def test_clients_made_at_import_get_the_recording(system_one_url):
    replies = [
        EARLY.system_one(**BODY),
        asyncio.run(EARLY_ASYNC.system_one(**BODY)),
        BUILT_IN.system_one(**BODY),
        sdk.TypeSafeClient().system_one(**BODY),
    ]
    assert [reply.choices["team"].choice for reply in replies] == ["delivery"] * 4
    assert EARLY.models.list().models[0].name == "recording"


def test_so_does_another_http_library(system_one_url):
    url = os.environ["TYPESAFE_BASE_URL"] + "/v1/systemone"
    with urllib.request.urlopen(url, json.dumps(BODY).encode()) as reply:
        assert json.load(reply)["answers"]["team"]["choice"] == "delivery"


def test_a_client_for_another_server_is_left_alone(system_one_url):
    client = sdk.TypeSafeClient(base_url=os.environ["OTHER_ADDRESS"])
    assert client.system_one("to another server", QUESTIONS).model == "test-1.0"


def test_a_test_without_the_fixture_is_left_alone():
    assert os.environ["TYPESAFE_API_KEY"] == "jev-secret"
    assert EARLY.system_one("without the fixture", QUESTIONS).model == "test-1.0"
"""


@pytest.mark.parametrize("behind_a_proxy", [False, True])
def test_no_call_under_the_fixture_reaches_jev_or_a_proxy(run, serve, monkeypatch, behind_a_proxy):
    jev, built_in, other, proxy = (serve(lambda call: system_one(call.body)) for _ in range(4))
    monkeypatch.setenv("TYPESAFE_BASE_URL", f"{jev.url}/")
    monkeypatch.setenv("TYPESAFE_API_KEY", "jev-secret")
    monkeypatch.setenv("BUILT_IN_ADDRESS", built_in.url)
    monkeypatch.setenv("OTHER_ADDRESS", other.url)
    for name in ("no_proxy", "NO_PROXY", "http_proxy", "HTTP_PROXY"):
        monkeypatch.delenv(name, raising=False)
    if behind_a_proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
    Path("test_early.py").write_text(EARLY_CLIENTS)

    output = run("test_early.py")
    assert output.splitlines()[-1].startswith("4 passed"), output
    assert [call.body["state"] for call in other.calls] == ["to another server"]
    [live_call] = (proxy if behind_a_proxy else jev).calls
    assert live_call.body["state"] == "without the fixture"
    assert len(jev.calls + built_in.calls + proxy.calls) == 1


def test_a_client_made_at_import_is_recorded_from_the_real_model(run, serve, monkeypatch):
    jev = serve(lambda call: system_one(call.body))
    monkeypatch.setenv("TYPESAFE_BASE_URL", jev.url)
    monkeypatch.setenv("TYPESAFE_API_KEY", "jev-secret")
    Path("test_early.py").write_text(
        "from triage import QUESTIONS, TypeSafeClient\n"
        "CLIENT = TypeSafeClient()\n"
        "def test_twice(system_one_url):\n"
        "    for _ in range(2):\n"
        "        assert CLIENT.system_one('Hello', QUESTIONS).model == 'test-1.0'\n"
    )
    assert "1 passed" in run("test_early.py", "--decidedly-record=jev")
    assert len(jev.calls) == 1
    assert '"Hello"' in Path("recordings/test_early.jsonl").read_text()
