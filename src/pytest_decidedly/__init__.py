"""The `system_one_url` fixture, which serves a recording to the official SDK.

pytest imports this in every suite where decidedly is installed. So it stands outside the
`decidedly` package, and it imports none of that, and changes nothing in the process, until a test
asks for the fixture. What it changes then is undone when that test ends.
"""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pytest_decidedly.server import FixtureServer

_ADDRESS_ENV = "TYPESAFE_BASE_URL"
_ADDRESS_AT_IMPORT = pytest.StashKey[str]()


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add the options that name a model to record from."""
    group = parser.getgroup("decidedly", "recordings of a System One model")
    group.addoption(
        "--decidedly-record",
        metavar="MODEL",
        help="Ask this model, such as jev or local:medium, for what the recordings lack.",
    )
    group.addoption("--decidedly-base-url", metavar="URL", help="That model's server.")
    group.addoption("--decidedly-key-env", metavar="NAME", help="The variable with its key.")


def pytest_configure(config: pytest.Config) -> None:
    """Declare the `recording` marker."""
    config.addinivalue_line(
        "markers", "recording(path): the file that system_one_url serves, from the test's folder"
    )


def pytest_collection_finish(session: pytest.Session) -> None:
    """Note the address that clients made at import were given, since a fixture may change it."""
    session.config.stash[_ADDRESS_AT_IMPORT] = os.environ.get(_ADDRESS_ENV, "")


@pytest.fixture(scope="session")
def _decidedly_server(pytestconfig: pytest.Config) -> Iterator["FixtureServer"]:
    """Start the server. A model to record from is opened here, in the suite's own environment."""
    from pytest_decidedly.server import start_server

    with start_server(
        model_name=pytestconfig.getoption("--decidedly-record"),
        base_url=pytestconfig.getoption("--decidedly-base-url"),
        key_env=pytestconfig.getoption("--decidedly-key-env"),
    ) as server:
        yield server


@pytest.fixture
def system_one_url(
    _decidedly_server: "FixtureServer",
    request: pytest.FixtureRequest,
    monkeypatch: pytest.MonkeyPatch,
    tmp_path_factory: pytest.TempPathFactory,
) -> Iterator[str]:
    """Serve recordings/MODULE.jsonl, send the SDK's calls there, and return the server's URL."""
    from pytest_decidedly.redirect import bypass_proxies, redirect_clients

    server = _decidedly_server
    replayer = server.play(_recording_path(request))
    addresses = [request.config.stash.get(_ADDRESS_AT_IMPORT, ""), os.environ.get(_ADDRESS_ENV, "")]
    redirect_clients(monkeypatch, addresses, server)
    bypass_proxies(monkeypatch, server)
    monkeypatch.setenv(_ADDRESS_ENV, server.url)
    monkeypatch.setenv("TYPESAFE_API_KEY", "replayed")
    # Otherwise decidedly's own functions would reuse an earlier test's stored answers.
    monkeypatch.setenv("DECIDEDLY_DATA", str(tmp_path_factory.mktemp("decidedly-data")))
    yield server.url
    # The application under test may well have swallowed the error for a miss.
    for miss in dict.fromkeys(replayer.misses):
        warnings.warn(f"{miss} --decidedly-record=MODEL adds it.", stacklevel=1)


def _recording_path(request: pytest.FixtureRequest) -> Path:
    """Return the file that the test's `recording` marker names, or else its module's own."""
    folder = request.path.parent
    marker = request.node.get_closest_marker("recording")
    if marker is None:
        return folder / "recordings" / f"{request.path.stem}.jsonl"
    arguments = [*marker.args, *marker.kwargs.values()]
    is_one_path = len(arguments) == 1 and isinstance(arguments[0], str | os.PathLike)
    if not is_one_path or marker.kwargs.keys() - {"path"}:
        pytest.fail('The marker takes one path, as in recording("calls.jsonl").', pytrace=False)
    return Path(folder, arguments[0])
