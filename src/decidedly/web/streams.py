"""Streams a run's progress to the page as JSON Lines, and lets the page pause, step or stop it.

A run lives only as long as its connection, so closing the tab cancels it.
"""

import asyncio
import json
import logging
import secrets
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any, Literal, TypeAlias

from fastapi import HTTPException, Request
from fastapi.responses import StreamingResponse

from decidedly.errors import DecidedlyError
from decidedly.web.error_messages import page_message

JSON_LINES = "application/x-ndjson"
MAX_RUNS = 16

RunCommand: TypeAlias = Literal["pause", "step", "resume", "stop"]
RunFunction: TypeAlias = Callable[["StreamedRun"], Coroutine[Any, Any, object]]

_log = logging.getLogger(__name__)


class StreamedRun:
    """A task under way, with the queue of lines that it has written for the page."""

    def __init__(self, function: RunFunction, *, paused: bool) -> None:
        self._loop = asyncio.get_running_loop()
        self._lines: asyncio.Queue[str | None] = asyncio.Queue()  # None marks the end
        self._paused = paused
        self._released = asyncio.Event()
        self._last_progress: tuple[str, float | None] | None = None
        self.task = asyncio.create_task(self._run_and_report_failure(function))
        self.task.add_done_callback(lambda _: self._lines.put_nowait(None))

    def send_line(self, line: str) -> None:
        """Send the page a line of JSON, which must end in a newline."""
        self._lines.put_nowait(line)

    def send(self, message_type: str, **content: object) -> None:
        """Send the page a message of the given type."""
        self.send_line(json.dumps({"type": message_type, **content}) + "\n")

    def progress(self, activity: str, done: float, total: float | None) -> None:
        """Report progress, from any thread. Changes of less than a percent are dropped."""
        share = round(done / total, 2) if total else None
        if (activity, share) != self._last_progress:
            self._last_progress = activity, share
            self._loop.call_soon_threadsafe(
                lambda: self.send("progress", activity=activity, share=share)
            )

    async def wait_while_paused(self) -> None:
        """Hold the next round of requests until the page steps or resumes the run."""
        if self._paused:
            self._released.clear()
            self.send("held")
            await self._released.wait()
            self.send("released")

    def control(self, command: RunCommand) -> None:
        """Carry out a command. A step lets one round through, and leaves the run paused."""
        if command == "stop":
            self.task.cancel()
            return
        self._paused = command != "resume"
        if command != "pause":
            self._released.set()

    async def lines(self) -> AsyncIterator[str]:
        """Yield each line as it is sent, until the run has ended."""
        while (line := await self._lines.get()) is not None:
            yield line

    async def _run_and_report_failure(self, function: RunFunction) -> None:
        try:
            await function(self)
        except DecidedlyError as error:
            self.send("failed", error=page_message(error))
        except Exception:
            _log.exception("A run failed.")
            self.send("failed", error="The server failed; its terminal says why.")


class ActiveRuns:
    """The runs that are under way, by ids that cannot be guessed."""

    def __init__(self) -> None:
        self._runs: dict[str, StreamedRun] = {}

    def start(
        self, http: Request, function: RunFunction, *, paused: bool = False
    ) -> StreamingResponse:
        """Start a run, and return the response that streams it, with its id in `X-Run`.

        The request's body must have been read, so that the next thing received is a disconnection.
        """
        if len(self._runs) >= MAX_RUNS:
            raise HTTPException(429, f"{MAX_RUNS} runs are under way already; stop one first.")
        run_id = secrets.token_hex(12)
        run = StreamedRun(function, paused=paused)
        self._runs[run_id] = run
        disconnection = asyncio.ensure_future(http.receive())
        disconnection.add_done_callback(lambda _: run.task.cancel())
        run.task.add_done_callback(lambda _: self._runs.pop(run_id))
        return StreamingResponse(run.lines(), headers={"X-Run": run_id}, media_type=JSON_LINES)

    def control(self, run_id: str, command: RunCommand) -> None:
        """Pass a command to a run, or refuse with a 404 if the run has ended."""
        if run_id not in self._runs:
            raise HTTPException(404, "That run has ended.")
        self._runs[run_id].control(command)

    def stop_all(self) -> None:
        for run in self._runs.values():
            run.control("stop")
