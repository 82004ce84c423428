"""Sends every request, counts it, and refuses it if the budget would not cover it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import TypeVar

from decidedly.errors import TooLongError
from decidedly.lockstep import together
from decidedly.models.interfaces import Decider
from decidedly.models.resolving import ResolvedModel
from decidedly.protocol.answers import Response, Usage
from decidedly.protocol.limits import modelled_seconds, modelled_tokens
from decidedly.protocol.questions import Request
from decidedly.running.budget import Budget, LimitError
from decidedly.running.events import Exchanged, Listener
from decidedly.running.results import Spending
from decidedly.running.splitting import check_state, fitted, halved
from decidedly.tasks.task import Task

T = TypeVar("T")


class Account:
    """An account runs tasks on one budget, and knows what has been spent of it.

    `gate` is awaited before each round of requests, so that a caller can pause the run.
    """

    def __init__(
        self,
        decider: Decider,
        model: ResolvedModel,
        budget: Budget,
        on_event: Listener | None = None,
        gate: Callable[[], Awaitable[object]] | None = None,
    ) -> None:
        self.decider = decider
        self.budget = budget
        self.usage = Usage(input_tokens=0, output_tokens=0)  # as the model reported it
        self._hosted = not model.back_end.local
        self.emit: Listener = on_event or (lambda event: None)
        self._price = model.price
        self._gate = gate
        self._started = time.monotonic()
        self._model = decider.name
        self._rounds = self._requests = self._input_tokens = self._modelled_tokens = 0
        self._modelled_seconds = 0.0

    @property
    def spent(self) -> Spending:
        return Spending(
            model=self._model,
            requests=self._requests,
            input_tokens=self._input_tokens,
            seconds=round(time.monotonic() - self._started, 3),
            cost_usd=self._cost_of(self._input_tokens),
            modelled_tokens=self._modelled_tokens,
            modelled_seconds=round(self._modelled_seconds, 3),
        )

    @property
    def answered_by(self) -> str:
        """The version behind an alias such as `jev`, if there is one."""
        return "" if self._model == self.decider.name else self._model

    async def run(self, steps: Task[T]) -> T:
        """Answer a task's rounds until it returns. Raises LimitError if the budget runs out."""

        async def fit_and_send(requests: list[Request]) -> list[Response]:
            limits = self.decider.limits
            if self._hosted:
                for request in requests:
                    check_state(request.state, limits)
            parts = together(fitted(request, limits) for request in requests)
            return await _drive(parts, self._send_round)

        return await _drive(steps, fit_and_send)

    async def _send_round(self, requests: list[Request]) -> list[Response]:
        if self._gate:
            paused = time.monotonic()
            await self._gate()
            self._started += time.monotonic() - paused
        estimates = [modelled_tokens(request) for request in requests]
        self._check_budget(len(requests), sum(estimates))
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
            async with asyncio.timeout(self._seconds_left()):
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
            self._input_tokens -= estimate  # a refusal is not billed
            self._modelled_tokens -= estimate
            if self.decider.billed and (halves := halved(request)):
                return await _drive(halves, self._send_in_turn)
            raise
        reported = response.usage.input_tokens if self.decider.billed else None
        tokens = estimate if reported is None else reported
        self._input_tokens += tokens - estimate
        self.usage += response.usage
        if self._hosted:
            self._model = response.model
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

    def _cost_of(self, tokens: int) -> float | None:
        return None if self._price is None else round(tokens * self._price / 1e6, 8)

    def _seconds_left(self) -> float | None:
        limit = self.budget.max_seconds
        return None if limit is None else limit - (time.monotonic() - self._started)

    def _check_budget(self, requests: int, tokens: int) -> None:
        """Refuse a round that would pass a limit. Part of one would be paid for and useless."""
        needed = {
            "max_requests": self._requests + requests,
            "max_tokens": self._input_tokens + tokens,
            "max_seconds": time.monotonic() - self._started,
            "max_cost": self._cost_of(self._input_tokens + tokens) or 0,
        }
        for name, limit in asdict(self.budget).items():
            if limit is not None and needed[name] > limit:
                raise LimitError(name)


async def _drive(steps: Task[T], send: Callable[[list[Request]], Awaitable[list[Response]]]) -> T:
    """Answer each round of a task with `send`, and return the task's result."""
    try:
        requests = next(steps)
        while True:
            requests = steps.send(await send(requests))
    except StopIteration as finished:
        result: T = finished.value
        return result
