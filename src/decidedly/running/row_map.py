"""Works through rows, several at a time. It is the only loop that sends many rows to a model.

Rules:
- A result is kept the moment it exists, and goes to the caller in the order of the rows.
- A row's failure is its result. When the run must stop, calls under way finish, as they are paid.
- A run gives up on a server that fails call after call, but never because of particular rows.
- Memory is bounded by a window of rows, whatever their number.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from decidedly.errors import (
    DecidedlyError,
    InputError,
    ModelError,
    RequestRefusedError,
    Setting,
    UnreachableError,
)
from decidedly.models.back_ends import DEFAULT_MAX_CALLS
from decidedly.models.resolving import ResolvedModel
from decidedly.running.budget import LimitError

Row = TypeVar("Row")
Row_contra = TypeVar("Row_contra", contravariant=True)
T = TypeVar("T")

MAX_CONCURRENCY = 256
# These say nothing about the row that met them, and every later row would meet them too.
STOPPING = (UnreachableError, LimitError)
_WINDOW_ROWS = 2048


class FinishedRows(Protocol[Row_contra, T]):
    """Finished rows are remembered by key, and not done again. Rows of one key share a result."""

    def key(self, row: Row_contra) -> Hashable:
        """Return a key that stands for everything in a row that its result depends on."""

    def recall(self, key: Any) -> T | None:
        """Return the result that is kept under a key, if there is one."""

    def keep(self, key: Any, result: T) -> None:
        """Keep a result that has just been made."""

    def keep_failure(self, key: Any, error: DecidedlyError) -> None:
        """Keep the reason that a row has just failed. The row is still not finished."""

    def has_failed(self, key: Any) -> bool:
        """Return whether the row with this key has failed before."""


@dataclass(frozen=True)
class Pace:
    """A pace says how many rows run at once, and after how many failed calls in a row to stop."""

    workers: int
    patience: int = 5

    @classmethod
    def of(
        cls, model: ResolvedModel, concurrency: int | None = None, *, timed: bool = False
    ) -> "Pace":
        """Return the pace that suits a model, unless the user has set the `concurrency`.

        Rows that are `timed` go one at a time on a local model, where they would slow each other.
        """
        if concurrency:
            workers = concurrency
        elif timed and model.back_end.local:
            workers = 1
        elif model.overlay and model.overlay.rows_at_once:
            workers = model.overlay.rows_at_once
        else:
            workers = model.back_end.concurrency
        # A bounded model's calls are never retried, so it gets a whole lot of them to fail in.
        return cls(workers, DEFAULT_MAX_CALLS + 1) if model.back_end.bounded else cls(workers)


def check_concurrency(concurrency: int | None) -> None:
    """Refuse a number of rows at once that is out of range."""
    if concurrency is not None and not 1 <= concurrency <= MAX_CONCURRENCY:
        raise InputError(Setting("concurrency"), f" must be from 1 to {MAX_CONCURRENCY}.")


class RowMap(Generic[Row, T]):
    """A row map applies `work` to each row that is not finished, and delivers every result.

    `deliver` may raise one of our errors to stop the run. It is then given no further row.
    """

    def __init__(
        self,
        work: Callable[[Row], Awaitable[T]],
        deliver: Callable[[Row, T | DecidedlyError], None],
        pace: Pace,
        finished: FinishedRows[Row, T] | None = None,
    ) -> None:
        self._work, self._deliver, self._pace, self._finished = work, deliver, pace, finished
        self._window: deque[tuple[Row, asyncio.Future[T | DecidedlyError]]] = deque()
        self._running: dict[Hashable, asyncio.Task[T | DecidedlyError]] = {}
        self._has_result = self._delivery_has_failed = False
        self._failures_in_a_row = 0
        self._stop: DecidedlyError | None = None

    async def run(self, rows: Iterable[Row]) -> None:
        """Work through the rows. If an error stops the run, raise it once all calls have ended."""
        try:
            for number, row in enumerate(self._until_unreadable(rows)):
                while len(self._running) >= self._pace.workers or len(self._window) >= _WINDOW_ROWS:
                    await self._wait()
                if self._stop:
                    break
                self._window.append((row, self._result_of(row, number)))
                self._deliver_ready()
                await asyncio.sleep(0)  # a long stretch of recalled rows must not hold up Ctrl-C
            while self._window:
                await self._wait()
        except asyncio.CancelledError:
            self._window = deque((row, result) for row, result in self._window if result.done())
            self._deliver_ready()
            raise
        finally:
            for task in self._running.values():
                task.cancel()
            await asyncio.gather(*self._running.values(), return_exceptions=True)
        if self._stop:
            raise self._stop

    def _until_unreadable(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Yield the rows. If they cannot be read, stop the run as any other fault would."""
        try:
            yield from rows
        except DecidedlyError as error:
            self._stop = self._stop or error

    def _result_of(self, row: Row, number: int) -> asyncio.Future[T | DecidedlyError]:
        """Return a row's result to come: the kept one, that of an equal row, or a new one."""
        key = self._finished.key(row) if self._finished else number
        if self._finished and (recalled := self._finished.recall(key)) is not None:
            self._has_result = True
            result = asyncio.get_running_loop().create_future()
            result.set_result(recalled)
            return result
        if key not in self._running:
            self._running[key] = asyncio.create_task(self._attempt(row, key))
        return self._running[key]

    async def _attempt(self, row: Row, key: Hashable) -> T | DecidedlyError:
        result: T | DecidedlyError
        try:
            result = await self._work(row)
        except DecidedlyError as error:
            result = error
        finally:
            del self._running[key]
        try:
            if isinstance(result, DecidedlyError):
                self._note_failure(key, result)
            else:
                self._note_success(key, result)
        except DecidedlyError as error:  # such as a full disk
            self._stop = self._stop or error
        return result

    def _note_success(self, key: Hashable, result: T) -> None:
        self._has_result, self._failures_in_a_row = True, 0
        if self._finished:
            self._finished.keep(key, result)

    def _note_failure(self, key: Hashable, error: DecidedlyError) -> None:
        if isinstance(error, STOPPING):
            self._stop = self._stop or error
            return
        if isinstance(error, ModelError) and not self._is_fault_of_row(key, error):
            self._failures_in_a_row += 1
            if self._failures_in_a_row == (patience := self._pace.patience):
                self._stop = self._stop or ModelError(
                    f"Gave up after {patience} failed calls: ", error
                )
        if self._finished:
            self._finished.keep_failure(key, error)

    def _is_fault_of_row(self, key: Hashable, error: ModelError) -> bool:
        """Return whether a failure is better explained by its row than by the server."""
        if self._has_result and isinstance(error, RequestRefusedError):
            return True
        return self._finished is not None and self._finished.has_failed(key)

    async def _wait(self) -> None:
        self._deliver_ready()
        if self._running:
            await asyncio.wait(self._running.values(), return_when=asyncio.FIRST_COMPLETED)
        self._deliver_ready()

    def _deliver_ready(self) -> None:
        while self._window and self._window[0][1].done():
            row, result = self._window.popleft()
            try:
                if not self._delivery_has_failed:
                    self._deliver(row, result.result())
            except DecidedlyError as error:
                self._stop, self._delivery_has_failed = error, True
