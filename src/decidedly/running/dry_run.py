"""Says what a run would spend and how long it would take, without sending anything.

Every task is first run on chance, which counts its requests and tokens. A local model is then timed
on a few of the rows, and a server is taken to keep the pace of its last run.
"""

import random
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from decidedly.errors import DecidedlyError
from decidedly.models.built_in import is_on_machine
from decidedly.models.dry_run import DryRunDecider, MiniatureDecider
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress, quietly
from decidedly.running.results import Spending
from decidedly.running.row_map import FinishedRows
from decidedly.running.runner import Runner
from decidedly.running.server_pace import ServerPace
from decidedly.running.store import WorkStore
from decidedly.tasks.task import Task

Row = TypeVar("Row")
T = TypeVar("T")

# The first row also has the model read the questions, so its pace is not that of later rows.
_BATCH_ROWS = (1, 2, 4, 16, 64, 128)
_SAMPLE_ROWS = sum(_BATCH_ROWS)
# Timing ends with the first batch of rows that takes this long, which is enough to outweigh noise.
_LONG_ENOUGH_S = 1.0
# Starting and loading a model that is already built take about this long.
START_S = 2.0


@dataclass(frozen=True)
class Estimate:
    """This is what a run would spend, and its `seconds`, which are None if they cannot be known."""

    spent: Spending
    seconds: float | None
    seconds_if_learned: float | None = None  # for a run that first tries to learn from its table


class DryRun(Generic[Row, T]):
    """A dry run of a task over rows. `size_of` is proportional to the work that a row takes."""

    def __init__(
        self,
        model: ResolvedModel,
        task_for: Callable[[Row], Task[T]],
        size_of: Callable[[Row], float],
        concurrency: int | None = None,
        progress: Progress = quietly,
    ) -> None:
        self._model, self._task_for, self._size_of = model, task_for, size_of
        self._concurrency, self._progress = concurrency, progress
        self._chance = DryRunDecider(model, progress)
        self._sample: list[Row] = []
        self._row_count, self._total_size = 0, 0.0
        self._random = random.Random(0)

    async def run(
        self,
        rows: Iterable[Row],
        deliver: Callable[[Row, T | DecidedlyError], None],
        finished: FinishedRows[Row, T] | None = None,
    ) -> Estimate:
        """Return the estimate for the rows that are not `finished`. `deliver` hears of each row."""
        runner = Runner(self._chance, self._model)
        spent = await runner.map(self._sampled_task, rows, deliver, finished, concurrency=1)
        seconds = await self._seconds(spent) if self._sample else 0.0
        return Estimate(spent, None if seconds is None else round(seconds, 1))

    def _sampled_task(self, row: Row) -> Task[T]:
        """Run a row's task and, if it succeeds, give the row its chance to be in the sample."""
        result = yield from self._task_for(row)
        self._row_count += 1
        self._total_size += self._size_of(row)
        if len(self._sample) < _SAMPLE_ROWS:
            self._sample.append(row)
        elif (place := self._random.randrange(self._row_count)) < _SAMPLE_ROWS:
            self._sample[place] = row
        return result

    async def _seconds(self, spent: Spending) -> float | None:
        model = self._model
        if not model.back_end.local:
            with WorkStore.open() as store:
                return ServerPace(store, model, self._concurrency).seconds_for(spent)
        if miniature := self._chance.miniature:
            miniature.warm_up(self._progress)
            runner = Runner(MiniatureDecider(miniature, self._chance.limits), model)
            return await self._timed(runner, lambda: miniature.skipped_seconds)
        if model.back_end.embedded and not is_on_machine(model.source):
            return None
        # An encoder or a taught model has no miniature, so the model itself is timed.
        async with Runner.open(replace(model, like_jev=False), None, self._progress) as runner:
            return await self._timed(runner, lambda: 0.0)

    async def _timed(self, runner: Runner, skipped_seconds: Callable[[], float]) -> float:
        """Time ever larger batches, and assume the last one's pace for the remaining rows."""
        self._progress("Timing a few rows", 0, None)
        started = time.monotonic()
        # Time is not quite proportional to size, so the rows nearest the mean are the best guide.
        mean_size = self._total_size / self._row_count
        untimed = sorted(self._sample, key=lambda row: abs(self._size_of(row) - mean_size))
        size_left, seconds_per_size = self._total_size, 0.0
        for number, count in enumerate(_BATCH_ROWS):
            batch, untimed = untimed[:count], untimed[count:]
            before, skipped_before = time.monotonic(), skipped_seconds()
            await runner.map(self._task_for, batch, _discard, concurrency=self._concurrency)
            took_s = time.monotonic() - before
            size = sum(map(self._size_of, batch))
            size_left -= size
            seconds_per_size = (took_s + skipped_seconds() - skipped_before) / size
            if not untimed or (number > 0 and took_s > _LONG_ENOUGH_S):
                break
        timed_s = time.monotonic() - started + skipped_seconds()
        return START_S + timed_s + size_left * seconds_per_size


def _discard(row: Any, result: Any) -> None:
    """Take the result of a row that was only timed."""
