"""Picks values out of a batch: a list of texts, each with fields and a budget of its own."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pydantic import JsonValue

from decidedly.errors import DecidedlyError
from decidedly.models.resolving import ResolvedModel
from decidedly.running.results import Spending
from decidedly.running.resuming import model_settings
from decidedly.running.row_map import Pace, RowMap
from decidedly.running.runner import Runner
from decidedly.running.single import run_pick
from decidedly.running.store import WorkStore
from decidedly.running.stored_rows import StoredRows
from decidedly.tables.jobs import Cells
from decidedly.tables.pick_job import pick_settings
from decidedly.tasks.pick.job import PickJob


class BatchRow(NamedTuple):
    """A row of a batch is a job with the user's id for it."""

    id: JsonValue
    job: PickJob

    def subject(self) -> object:
        """Return all that the row's picks depend on, apart from the model."""
        return [self.job.text, pick_settings(self.job.spec)]


def stored_batch_rows(store: WorkStore, model: ResolvedModel) -> StoredRows[BatchRow]:
    """Return the rows that a model has finished in any batch."""
    return StoredRows.of_run(store, {**model_settings(model), "batch": True}, BatchRow.subject)


async def pick_batch(
    rows: Sequence[BatchRow],
    runner: Runner,
    stored: StoredRows[BatchRow],
    concurrency: int | None,
    show: Callable[[BatchRow, Cells, Spending], None],
) -> None:
    """Show each row's picks in order, with what they took. The first failure stops the batch."""
    spent_by_row: dict[int, Spending] = {}

    async def work(row: BatchRow) -> Cells:
        picks = spent_by_row[id(row)] = await run_pick(row.job, runner)
        spending_fields = Spending.model_fields.keys() - {"model"}
        return picks.model_dump(mode="json", exclude=spending_fields)

    def deliver(row: BatchRow, found: Cells | DecidedlyError) -> None:
        if isinstance(found, DecidedlyError):
            found.args = (f"The batch stopped at id {row.id}: ", *found.args)
            raise found
        nothing_spent = Spending(model=found["model"])
        show(row, found, spent_by_row.pop(id(row), nothing_spent))

    is_timed = runner.budget is not None and runner.budget.max_seconds is not None
    pace = Pace.of(runner.model, concurrency, timed=is_timed)
    await RowMap(work, deliver, pace, stored).run(rows)
    stored.mark_finished()
