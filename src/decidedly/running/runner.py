"""One open model with its limits, price and budget. Every task is run through it."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

from decidedly.errors import DecidedlyError
from decidedly.models.chance import ChanceDecider
from decidedly.models.interfaces import Decider
from decidedly.models.opening import capped, open_decider
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress, quietly
from decidedly.running.account import Account
from decidedly.running.budget import DEFAULT_MAX_COST_USD, DEFAULT_TABLE_COST_USD, Budget
from decidedly.running.events import Listener
from decidedly.running.results import Spending
from decidedly.running.row_map import Journal, Pace, RowMap
from decidedly.tasks.task import Task

Row = TypeVar("Row")
T = TypeVar("T")


@dataclass(frozen=True)
class Runner:
    decider: Decider
    model: ResolvedModel
    budget: Budget | None = None

    @classmethod
    @asynccontextmanager
    async def open(
        cls, model: ResolvedModel, budget: Budget | None = None, progress: Progress = quietly
    ) -> AsyncIterator["Runner"]:
        async with open_decider(model, progress) as decider:
            yield cls(decider, model, budget)

    @classmethod
    def for_dry_run(cls, model: ResolvedModel) -> "Runner":
        """Chance in the model's place, to count what tasks would take."""
        decider = ChanceDecider("dry run")
        decider.limits = capped(decider.limits, model)
        return cls(decider, model)

    def account(
        self,
        on_event: Listener | None = None,
        gate: Callable[[], Awaitable[object]] | None = None,
        default_cost: float = DEFAULT_MAX_COST_USD,
    ) -> Account:
        """A fresh budget, for tasks that are to share one."""
        budget = self.budget or Budget()
        if self.decider.billed and budget.max_cost is None:
            budget = replace(budget, max_cost=default_cost)
        return Account(self.decider, self.model, budget, on_event, gate)

    async def run(self, task: Task[T]) -> tuple[T, Spending]:
        account = self.account()
        return await account.run(task), account.spent

    async def map(
        self,
        task_for: Callable[[Row], Task[T]],
        rows: Iterable[Row],
        deliver: Callable[[Row, T | DecidedlyError], None],
        journal: Journal[Row, T],
        concurrency: int | None = None,
    ) -> Spending:
        """Run each row's task, side by side and on one budget, but for those in the journal."""
        account = self.account(default_cost=DEFAULT_TABLE_COST_USD)
        pace = Pace.of(self.model, concurrency)
        await RowMap(lambda row: account.run(task_for(row)), deliver, pace, journal).run(rows)
        return account.spent
