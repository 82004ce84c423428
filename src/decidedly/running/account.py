"""Sends every request, counts it, and refuses it if the budget would not cover it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from decidedly.errors import TooLongError
from decidedly.models.interfaces import Decider
from decidedly.models.resolving import ResolvedModel
from decidedly.protocol.answers import Response, Usage
from decidedly.protocol.limits import exceeds_counts, modelled_seconds, modelled_tokens
from decidedly.protocol.questions import Request
from decidedly.running.budget import LimitError
from decidedly.running.events import Exchanged, Listener
from decidedly.running.ledger import Ledger
from decidedly.running.results import Spending
from decidedly.running.splitting import fitted, fitted_round, halved
from decidedly.tasks.task import Task

T = TypeVar("T")


class Account:
    """An account runs tasks on one model, counts what they take, and charges that to a ledger.

    Several accounts may share a ledger, and so a budget. `gate` is awaited before each round of
    requests, so that a caller can pause the run.
    """

    def __init__(
        self,
        decider: Decider,
        model: ResolvedModel,
        ledger: Ledger,
        on_event: Listener | None = None,
        gate: Callable[[], Awaitable[object]] | None = None,
    ) -> None:
        self.decider = decider
        self.budget = ledger.budget_for(model, billed=decider.billed)
        self.usage = Usage(input_tokens=0, output_tokens=0)  # as the model reported it
        self._hosted = not model.back_end.local
        self.emit: Listener = on_event or (lambda event: None)
        self._model, self._ledger = model, ledger
        self._gate = gate
        self._started = time.monotonic()
        self._reported_name = decider.name
        self._rounds = self._requests = self._input_tokens = self._modelled_tokens = 0
        self._modelled_seconds = 0.0

    @property
    def spent(self) -> Spending:
        """What the account's tasks have taken so far."""
        price = self._model.price
        return Spending(
            model=self._reported_name,
            requests=self._requests,
            input_tokens=self._input_tokens,
            seconds=round(time.monotonic() - self._started, 3),
            cost_usd=None if price is None else round(self._input_tokens * price / 1e6, 8),
            modelled_tokens=self._modelled_tokens,
            modelled_seconds=round(self._modelled_seconds, 3),
        )

    @property
    def answered_by(self) -> str:
        """The version that answered behind an alias such as `jev`, or nothing if there is none."""
        return "" if self._reported_name == self.decider.name else self._reported_name

    async def run(self, steps: Task[T]) -> T:
        """Answer a task's rounds until it returns. Raises LimitError if the budget runs out."""

        async def fit_and_send(requests: list[Request]) -> list[Response]:
            parts = fitted_round(requests, self.decider.limits, hosted=self._hosted)
            return await _drive(parts, self._send_round)

        return await _drive(steps, fit_and_send)

    async def _send_round(self, requests: list[Request]) -> list[Response]:
        if self._gate:
            paused_at = time.monotonic()
            await self._gate()
            paused_s = time.monotonic() - paused_at
            self._started += paused_s
            self._ledger.pause(paused_s)
        estimates = [modelled_tokens(request) for request in requests]
        # A round is allowed or refused whole, since part of one would be paid for and useless.
        self._ledger.charge(self._model, len(requests), sum(estimates), billed=self.decider.billed)
        # A request counts from when it is sent, as an abandoned one may be billed all the same.
        self._rounds += 1
        self._requests += len(requests)
        self._input_tokens += sum(estimates)
        self._modelled_tokens += sum(estimates)
        self._modelled_seconds += modelled_seconds(max(estimates))
        tasks = [
            asyncio.create_task(self._send(*pair)) for pair in zip(requests, estimates, strict=True)
        ]
        try:
            async with asyncio.timeout(self._ledger.seconds_left()):
                return await asyncio.gather(*tasks)
        except TimeoutError:
            raise LimitError("max_seconds") from None
        finally:
            for task in tasks:
                task.cancel()

    async def _send(self, request: Request, estimate: int) -> Response:
        sent = time.monotonic()
        try:
            response = await self.decider.decide(request)
        except TooLongError:
            self._adjust(-estimate)  # a refusal is not billed
            self._modelled_tokens -= estimate
            if exceeds_counts(request, self.decider.limits):  # The refusal has shown a cap.
                return await _drive(fitted(request, self.decider.limits), self._send_round)
            if self.decider.billed and (halves := halved(request)):
                return await _drive(halves, self._send_in_turn)
            raise
        reported = response.usage.input_tokens if self.decider.billed else None
        tokens = estimate if reported is None else reported
        self._adjust(tokens - estimate)
        self.usage += response.usage
        if self._hosted:
            self._reported_name = response.model
        self.emit(
            Exchanged(
                round=self._rounds,
                request=request,
                response=response,
                input_tokens=tokens,
                seconds=round(time.monotonic() - sent, 4),
                spent=self.spent,
            )
        )
        return response

    async def _send_in_turn(self, requests: list[Request]) -> list[Response]:
        """Send requests one by one, so that a state that is too long fails only the first."""
        return [(await self._send_round([request]))[0] for request in requests]

    def _adjust(self, tokens: int) -> None:
        self._input_tokens += tokens
        self._ledger.adjust(self._model, tokens, billed=self.decider.billed)


async def _drive(steps: Task[T], send: Callable[[list[Request]], Awaitable[list[Response]]]) -> T:
    """Answer each round of a task with `send`, and return the task's result.

    A round that is too long is raised inside the task, which may go on with something shorter.
    """
    try:
        requests = next(steps)
        while True:
            try:
                responses = await send(requests)
            except TooLongError as error:
                requests = steps.throw(error)
            else:
                requests = steps.send(responses)
    except StopIteration as finished:
        result: T = finished.value
        return result
