"""Fixtures for the whole suite. No test can see a real key or reach a hosted service."""

import json
import os
import socket
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest
from caches import KERNELS, REAL_MODELS, cache_with
from hypothesis import HealthCheck, settings
from loopback import Loopback

from decidedly.cli.main import main
from decidedly.running.store import WorkStore, store_path

SHARED = Path(__file__).parents[2] / "shared" / "data"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Move the cache before any test module is imported, since the kernels find theirs then."""
    folder = tempfile.TemporaryDirectory(prefix="decidedly-cache-")
    config.add_cleanup(folder.cleanup)
    os.environ["DECIDEDLY_CACHE"] = cache_with(Path(folder.name), KERNELS + REAL_MODELS)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return failed_if_skipped_in_ci((yield))


def failed_if_skipped_in_ci(report):
    """CI has all that the tests need, so a skip there would hide a test that no longer runs."""
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"No test may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def closed_url():
    """An address on loopback that refuses every connection. The tests hold its port."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch, closed_url):
    """Each test runs in an empty folder, with no keys, and with every service out of reach."""
    monkeypatch.chdir(tmp_path)
    for name in ("TYPESAFE_API_KEY", "HF_TOKEN", "OPENAI_API_KEY", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    for name in ("TYPESAFE_BASE_URL", "OPENAI_BASE_URL", "OLLAMA_HOST"):
        monkeypatch.setenv(name, closed_url)


@pytest.fixture(scope="session", autouse=True)
def no_stored_tables(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DECIDEDLY_DATA", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(autouse=True)
def no_stored_answers(no_stored_tables):
    """A scripted server may get the port of an earlier test's, and must not get its answers."""
    if store_path().exists():
        with WorkStore.open() as store:
            store.clear()


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """Give one test a cache with no model in it, and return its folder."""
    monkeypatch.setenv("DECIDEDLY_CACHE", cache_with(tmp_path / "cache", KERNELS))
    return tmp_path / "cache"


@dataclass
class CommandResult:
    """How a command ended, and what it printed."""

    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def refuses(self, *naming, status=2):
        """Assert that it failed with that status and one line that holds each of `naming`."""
        assert self.status == status, self.err
        [line] = self.err.splitlines()
        assert all(str(words) in line for words in naming), line
        return True


@pytest.fixture
def cli(capsys):
    """Run the command line in this process, so that a loaded model stays loaded."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return CommandResult(status, *capsys.readouterr())

    return run


@pytest.fixture
def serve():
    """Start a loopback server that answers each POST with `reply(call)`."""
    with ExitStack() as stack:
        yield lambda reply: stack.enter_context(Loopback(reply))


@pytest.fixture(scope="session")
def shared():
    """Find a file of other people's data, which is not part of the project."""

    def find(name):
        if not (SHARED / name).exists():
            pytest.skip(f"{name} is not in ../shared/data")
        return SHARED / name

    return find
