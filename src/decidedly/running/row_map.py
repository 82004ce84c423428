"""Works through rows several at a time.

Rules:
- A result goes to the journal the moment it exists, and to the caller in the order of the rows.
- A row's failure is its result. When the run must stop, calls under way finish, as they are paid.
- Memory is bounded by a window of rows, whatever their number.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from decidedly.errors import DecidedlyError, InputError, ModelError, Setting, UnreachableError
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


class Journal(Protocol[Row_contra, T]):
    """Finished work. A row that it recalls is not done again; rows of one key share a result."""

    def key(self, row: Row_contra) -> Hashable: ...

    def recall(self, key: Hashable) -> T | None: ...

    def keep(self, key: Hashable, result: T) -> None: ...


@dataclass(frozen=True)
class Pace:
    workers: int
    patience: int = 5  # after so many failed calls in a row the fault is the server's

    @classmethod
    def of(
        cls, model: ResolvedModel, concurrency: int | None = None, *, timed: bool = False
    ) -> "Pace":
        """`timed` rows have a clock each. On a local model they would run down each other's."""
        alone = timed and model.back_end.local
        taught = model.overlay.rows_at_once if model.overlay else None
        workers = concurrency or (1 if alone else taught or model.back_end.concurrency)
        # A bounded model's calls are never retried, so it gets a whole lot of them to fail in.
        return cls(workers, DEFAULT_MAX_CALLS + 1) if model.back_end.bounded else cls(workers)


def check_concurrency(concurrency: int | None) -> None:
    if concurrency is not None and not 1 <= concurrency <= MAX_CONCURRENCY:
        raise InputError(Setting("concurrency"), f" must be from 1 to {MAX_CONCURRENCY}.")


class RowMap(Generic[Row, T]):
    def __init__(
        self,
        work: Callable[[Row], Awaitable[T]],
        deliver: Callable[[Row, T | DecidedlyError], None],
        pace: Pace,
        journal: Journal[Row, T] | None = None,
    ) -> None:
        self._work, self._deliver, self._pace, self._journal = work, deliver, pace, journal
        self._window: deque[tuple[Row, asyncio.Future[T | DecidedlyError]]] = deque()
        self._flying: dict[Hashable, asyncio.Task[T | DecidedlyError]] = {}
        self._failures_in_a_row = 0
        self._stop: DecidedlyError | None = None

    async def run(self, rows: Iterable[Row]) -> None:
        try:
            for number, row in enumerate(rows):
                while len(self._flying) >= self._pace.workers or len(self._window) >= _WINDOW_ROWS:
                    await self._wait()
                if self._stop:
                    break
                self._window.append((row, self._result_of(row, number)))
                self._deliver_ready()
                await asyncio.sleep(0)  # a long stretch of recalled rows must not hold up Ctrl-C
            while self._window:
                await self._wait()
        except asyncio.CancelledError:
            self._window = deque(entry for entry in self._window if entry[1].done())
            self._deliver_ready()
            raise
        finally:
            for task in self._flying.values():
                task.cancel()
            await asyncio.gather(*self._flying.values(), return_exceptions=True)
        if self._stop:
            raise self._stop

    def _result_of(self, row: Row, number: int) -> asyncio.Future[T | DecidedlyError]:
        key = self._journal.key(row) if self._journal else number
        if self._journal and (recalled := self._journal.recall(key)) is not None:
            finished = asyncio.get_running_loop().create_future()
            finished.set_result(recalled)
            return finished
        if key not in self._flying:
            self._flying[key] = asyncio.create_task(self._attempt(row, key))
        return self._flying[key]

    async def _attempt(self, row: Row, key: Hashable) -> T | DecidedlyError:
        try:
            result = await self._work(row)
        except DecidedlyError as error:
            self._count(error)
            return error
        finally:
            del self._flying[key]
        self._failures_in_a_row = 0
        try:
            if self._journal:
                self._journal.keep(key, result)
        except DecidedlyError as error:  # such as a full disk
            self._stop = error
        return result

    def _count(self, error: DecidedlyError) -> None:
        if isinstance(error, STOPPING):
            self._stop = self._stop or error
        elif isinstance(error, ModelError):
            self._failures_in_a_row += 1
            if self._failures_in_a_row == (patience := self._pace.patience):
                self._stop = ModelError(f"Gave up after {patience} failed calls: ", error)

    async def _wait(self) -> None:
        self._deliver_ready()
        if self._flying:
            await asyncio.wait(self._flying.values(), return_when=asyncio.FIRST_COMPLETED)
        self._deliver_ready()

    def _deliver_ready(self) -> None:
        while self._window and self._window[0][1].done():
            row, finished = self._window.popleft()
            self._deliver(row, finished.result())
