"""The `system_one_url` fixture, which serves a recording to the official SDK.

pytest imports this in every suite where decidedly is installed. So it stands outside the
`decidedly` package, and imports none of it until a test asks for the fixture.
"""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pytest_decidedly.stage import Stage


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("decidedly", "recordings of a System One model")
    group.addoption(
        "--decidedly-record",
        metavar="MODEL",
        help="Ask this model, such as jev or local:medium, for what the recordings lack.",
    )
    group.addoption("--decidedly-base-url", metavar="URL", help="That model's server.")
    group.addoption("--decidedly-key-env", metavar="NAME", help="The variable with its key.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "recording(path): the file that system_one_url serves, from the test's folder"
    )


@pytest.fixture(scope="session")
def _decidedly_stage(pytestconfig: pytest.Config) -> Iterator["Stage"]:
    """Set up before `system_one_url` changes the variables from which Jev is reached."""
    from pytest_decidedly.stage import open_stage

    flags = ("record", "base-url", "key-env")
    with open_stage(*(pytestconfig.getoption(f"--decidedly-{flag}") for flag in flags)) as stage:
        yield stage


@pytest.fixture
def system_one_url(
    _decidedly_stage: "Stage", request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch
) -> Iterator[str]:
    """The base URL of a server on recordings/MODULE.jsonl. The SDK's variables point at it too."""
    marker = request.node.get_closest_marker("recording")
    named = marker.args[0] if marker else Path("recordings", f"{request.path.stem}.jsonl")
    player = _decidedly_stage.play(request.path.parent / named)
    monkeypatch.setenv("TYPESAFE_BASE_URL", _decidedly_stage.url)
    monkeypatch.setenv("TYPESAFE_API_KEY", "replayed")
    yield _decidedly_stage.url
    for refusal in dict.fromkeys(
        player.unknown
    ):  # an application may well have swallowed the error
        warnings.warn(f"{refusal} --decidedly-record=MODEL adds it.", stacklevel=1)
