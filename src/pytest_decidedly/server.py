"""One server for a whole test run, on a thread of its own. Each test brings its recording."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import uvicorn
from anyio.from_thread import start_blocking_portal

from decidedly.cli.ports import address_of, claim_port
from decidedly.errors import DecidedlyError, Setting, as_keyword
from decidedly.models.model import Model
from decidedly.models.resolving import resolve
from decidedly.running.runner import Runner
from decidedly.server.access import Access
from decidedly.server.app import create_app
from decidedly.server.dispatcher import Dispatcher
from decidedly.server.replay import Replayer, open_replayer
from decidedly.server.responders import ModelResponder

# The queue is long, so that a 529 comes only from a recording.
_QUEUE_SIZE = 1024
# A reply that a recording is still delaying must not hold up the end of the suite.
_SHUTDOWN_S = 1
_OPTIONS = {
    "model": "--decidedly-record",
    "base_url": "--decidedly-base-url",
    "key_env": "--decidedly-key-env",
}


class FixtureServer:
    """The server behind `system_one_url`. With a `model`, it records what the recordings lack.

    A recording stays open in `open_files` from the first test that uses it.
    """

    def __init__(
        self, url: str, thread_id: int, model: ModelResponder | None, open_files: ExitStack
    ) -> None:
        self.url = url
        self.thread_id = thread_id
        self.dispatcher = Dispatcher(Replayer("any test's recording", {}), Access(), _QUEUE_SIZE)
        self._model = model
        self._open_files = open_files
        self._replayers: dict[Path, Replayer] = {}

    def play(self, path: Path) -> Replayer:
        """Serve this recording from its start."""
        path = path.resolve()
        if path not in self._replayers:
            self._replayers[path] = self._open(path)
        replayer = self._replayers[path]
        replayer.rewind()
        self.dispatcher.responder = replayer
        return replayer

    def _open(self, path: Path) -> Replayer:
        if self._model:
            path.parent.mkdir(parents=True, exist_ok=True)
        elif not path.exists():
            pytest.fail(f"{path} is missing; --decidedly-record=MODEL writes it.", pytrace=False)
        with _failing_in_one_line():
            opening = open_replayer(replay=path, record=path if self._model else None)
            replayer = self._open_files.enter_context(opening)
        replayer.model = self._model
        return replayer


@contextmanager
def start_server(
    model_name: str | None, base_url: str | None, key_env: str | None
) -> Iterator[FixtureServer]:
    """Run the server on a free loopback port, with a model to record from if one is named."""
    with start_blocking_portal() as portal, ExitStack() as stack:
        model = None
        if model_name:
            with _failing_in_one_line():
                resolved = resolve(Model(model_name, base_url, key_env), needs="choices")
                opening = portal.wrap_async_context_manager(Runner.open(resolved))
                model = ModelResponder(stack.enter_context(opening), _as_option)
        listener = stack.enter_context(claim_port("127.0.0.1", 0))
        server = FixtureServer(address_of(listener), portal.call(threading.get_ident), model, stack)
        config = uvicorn.Config(
            create_app(server.dispatcher, "recording"),
            log_config=None,  # the suite's logging is its own
            access_log=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=_SHUTDOWN_S,
        )
        http_server = uvicorn.Server(config)
        serving = portal.start_task_soon(http_server.serve, [listener])
        try:
            yield server
        finally:
            http_server.should_exit = True
            serving.result()


def _as_option(setting: Setting) -> str:
    """Name a setting by its option on pytest's command line, where it has one."""
    if setting.name not in _OPTIONS:
        return as_keyword(setting)
    return f"{_OPTIONS[setting.name]} {setting.value}".rstrip()


@contextmanager
def _failing_in_one_line() -> Iterator[None]:
    """Fail the test with an error's message alone, and no traceback."""
    try:
        yield
    except DecidedlyError as error:
        raise pytest.fail.Exception(error.worded(_as_option), pytrace=False) from None
