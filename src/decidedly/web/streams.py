"""Work that reports to the page as it goes, one line of JSON at a time, and obeys its buttons.

Work lives only as long as its connection, so a closed tab cancels it.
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
from decidedly.web.wording import explained

JSON_LINES = "application/x-ndjson"
MAX_RUNS = 16

Order: TypeAlias = Literal["pause", "step", "resume", "stop"]
Work: TypeAlias = Callable[["Run"], Coroutine[Any, Any, object]]

_log = logging.getLogger(__name__)


class Run:
    def __init__(self, work: Work, *, paused: bool) -> None:
        self._loop = asyncio.get_running_loop()
        self._lines: asyncio.Queue[str | None] = asyncio.Queue()
        self._paused = paused
        self._released = asyncio.Event()
        self._last_progress: tuple[str, float | None] | None = None
        self.task = asyncio.create_task(self._attempt(work))
        self.task.add_done_callback(lambda _: self._lines.put_nowait(None))

    def write(self, line: str) -> None:
        self._lines.put_nowait(line)

    def tell(self, kind: str, **content: object) -> None:
        self.write(json.dumps({"type": kind, **content}) + "\n")

    def progress(self, activity: str, done: float, total: float | None) -> None:
        """Called from the thread that loads a model, far more often than a bar can show."""
        share = round(done / total, 2) if total else None
        if (activity, share) != self._last_progress:
            self._last_progress = activity, share
            self._loop.call_soon_threadsafe(
                lambda: self.tell("progress", activity=activity, share=share)
            )

    async def gate(self) -> None:
        """While paused, hold each round until it is let through."""
        if self._paused:
            self._released.clear()
            self.tell("held")
            await self._released.wait()
            self.tell("released")

    def obey(self, order: Order) -> None:
        if order == "stop":
            self.task.cancel()
            return
        self._paused = order != "resume"
        if order != "pause":
            self._released.set()

    async def lines(self) -> AsyncIterator[str]:
        while (line := await self._lines.get()) is not None:
            yield line

    async def _attempt(self, work: Work) -> None:
        try:
            await work(self)
        except DecidedlyError as error:
            self.tell("failed", error=explained(error))
        except Exception:
            _log.exception("A run failed.")
            self.tell("failed", error="The server failed; its terminal says why.")


class Runs:
    """The runs under way, by ids that cannot be guessed."""

    def __init__(self) -> None:
        self._runs: dict[str, Run] = {}

    def stream(self, http: Request, work: Work, *, paused: bool = False) -> StreamingResponse:
        if len(self._runs) >= MAX_RUNS:
            raise HTTPException(429, f"{MAX_RUNS} runs are under way already; stop one first.")
        run_id = secrets.token_hex(12)
        self._runs[run_id] = run = Run(work, paused=paused)
        hung_up = asyncio.ensure_future(http.receive())  # after the body, only a disconnect comes
        hung_up.add_done_callback(lambda _: run.task.cancel())
        run.task.add_done_callback(lambda _: self._runs.pop(run_id))
        return StreamingResponse(run.lines(), headers={"X-Run": run_id}, media_type=JSON_LINES)

    def obey(self, run_id: str, order: Order) -> None:
        if run_id not in self._runs:
            raise HTTPException(404, "That run has ended.")
        self._runs[run_id].obey(order)

    def stop_all(self) -> None:
        for run in self._runs.values():
            run.obey("stop")
