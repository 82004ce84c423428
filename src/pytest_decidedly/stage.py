"""One server for a whole test run, on a thread of its own. Each test brings its recording."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import uvicorn
from anyio.from_thread import start_blocking_portal

from decidedly.cli.ports import address_of, claim_port
from decidedly.errors import DecidedlyError
from decidedly.models.interfaces import Decider
from decidedly.models.model import Model
from decidedly.models.opening import open_decider
from decidedly.models.resolving import resolve
from decidedly.server.app import create_app
from decidedly.server.player import Player, open_player

_QUEUE = 1024  # a 529 should come only from the recording


class Stage:
    def __init__(self, url: str, decider: Decider | None, held: ExitStack) -> None:
        self.url = url
        nothing = Player("any test's recording", {}, None)
        self.app = create_app(nothing, "recording", key=None, queue=_QUEUE, hosted=bool(decider))
        self._decider = decider
        self._held = held
        self._players: dict[Path, Player] = {}

    def play(self, path: Path) -> Player:
        """Serve this recording from its start."""
        path = path.resolve()
        if path not in self._players:
            self._players[path] = self._open(path)
        self.app.state.decider = player = self._players[path]
        player.rewind()
        return player

    def _open(self, path: Path) -> Player:
        if self._decider:
            path.parent.mkdir(parents=True, exist_ok=True)
        elif not path.exists():
            pytest.fail(f"{path} is missing; --decidedly-record=MODEL writes it.", pytrace=False)
        with _in_one_line():
            player = self._held.enter_context(open_player(path, path if self._decider else None))
        player.decider = self._decider
        return player


@contextmanager
def open_stage(name: str | None, base_url: str | None, key_env: str | None) -> Iterator[Stage]:
    """With a model's `name`, what a recording lacks is asked of it and added."""
    with start_blocking_portal() as loop, ExitStack() as held:
        decider = None
        if name:
            with _in_one_line():
                opening = open_decider(resolve(Model(name, base_url, key_env), needs="choices"))
                decider = held.enter_context(loop.wrap_async_context_manager(opening))
        listener = held.enter_context(claim_port("127.0.0.1", 0))
        stage = Stage(address_of(listener), decider, held)
        # The suite's logging is its own, and no reply that is still delayed holds up its end.
        config = uvicorn.Config(
            stage.app,
            log_config=None,
            access_log=False,
            lifespan="off",
            timeout_graceful_shutdown=1,
        )
        server = uvicorn.Server(config)
        serving = loop.start_task_soon(server.serve, [listener])
        try:
            yield stage
        finally:
            server.should_exit = True
            serving.result()


@contextmanager
def _in_one_line() -> Iterator[None]:
    try:
        yield
    except DecidedlyError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
