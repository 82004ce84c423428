"""Holds one open model with its budget. Every task is run through a `Runner`."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from decidedly.errors import DecidedlyError
from decidedly.models.interfaces import Decider
from decidedly.models.opening import open_decider
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress, quietly
from decidedly.running.account import Account
from decidedly.running.budget import (
    SINGLE_CAP,
    TABLE_CAP,
    Budget,
    DefaultCap,
    check_enforceable,
)
from decidedly.running.events import Listener
from decidedly.running.ledger import Ledger
from decidedly.running.results import Spending
from decidedly.running.row_map import FinishedRows, Pace, RowMap
from decidedly.tasks.task import Task

Row = TypeVar("Row")
T = TypeVar("T")


@dataclass(frozen=True)
class Runner:
    """A runner runs tasks on an open decider, one at a time or over many rows."""

    decider: Decider
    model: ResolvedModel
    budget: Budget | None = None

    @classmethod
    @asynccontextmanager
    async def open(
        cls, model: ResolvedModel, budget: Budget | None = None, progress: Progress = quietly
    ) -> AsyncIterator["Runner"]:
        """Open a model, and yield its runner. `progress` hears of any download or build."""
        check_enforceable(budget or Budget(), model)
        async with open_decider(model, progress) as decider:
            yield cls(decider, model, budget)

    def account(
        self,
        on_event: Listener | None = None,
        gate: Callable[[], Awaitable[object]] | None = None,
        default_cap: DefaultCap | None = SINGLE_CAP,
    ) -> Account:
        """Open an account with the whole budget, for one answer that has a budget of its own."""
        ledger = Ledger(self.budget or Budget(), default_cap)
        return Account(self.decider, self.model, ledger, on_event, gate)

    def account_in(self, ledger: Ledger) -> Account:
        """Open an account that counts a part of a command, and charges it to the whole."""
        return Account(self.decider, self.model, ledger)

    @cached_property
    def shared_account(self) -> Account:
        """The one account of a command that works through many rows. Its clock starts on use."""
        return self.account(default_cap=TABLE_CAP)

    async def run(self, task: Task[T]) -> tuple[T, Spending]:
        """Run one task on an account of its own, and return its result with what it spent."""
        account = self.account()
        return await account.run(task), account.spent

    async def map(
        self,
        task_for: Callable[[Row], Task[T]],
        rows: Iterable[Row],
        deliver: Callable[[Row, T | DecidedlyError], None],
        finished: FinishedRows[Row, T] | None = None,
        concurrency: int | None = None,
    ) -> Spending:
        """Run the task of each row that is not `finished`, side by side on the shared account.

        Each row's result or error goes to `deliver`, in the order of the rows.
        """
        account, pace = self.shared_account, Pace.of(self.model, concurrency)
        await RowMap(lambda row: account.run(task_for(row)), deliver, pace, finished).run(rows)
        return account.spent
