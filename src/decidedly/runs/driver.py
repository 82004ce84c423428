"""The one place where requests are sent, counted, and refused for want of budget."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass, replace
from typing import TypeVar

from decidedly.compose.brief import Asking, ask
from decidedly.errors import DecidedlyError, InputError
from decidedly.lockstep import together
from decidedly.models.interfaces import Decider
from decidedly.protocol.answers import Response
from decidedly.protocol.limits import USD_PER_MILLION_TOKENS, modelled_seconds, modelled_tokens
from decidedly.protocol.questions import Request
from decidedly.runs.events import Exchanged, Listener, Spending
from decidedly.runs.splitting import fitted

T = TypeVar("T")

# About 2.4 million tokens at the list price: several times what any composer needs for a sentence.
DEFAULT_MAX_COST_USD = 0.10


@dataclass(frozen=True)
class Budget:
    """Limits on one run. With no `max_cost`, a hosted model gets a default cap in dollars."""

    max_requests: int | None = None
    max_tokens: int | None = None
    max_seconds: float | None = None
    max_cost: float | None = None

    def __post_init__(self) -> None:
        for name, limit in asdict(self).items():
            if limit is not None and not limit >= 0:
                raise InputError(f"--{name.replace('_', '-')} must be 0 or more, not {limit}.")


class LimitError(DecidedlyError):
    """The next round would pass a limit of the budget."""

    def __init__(self, limit: str) -> None:
        super().__init__(f"Stopped by --{limit.replace('_', '-')}; raise it to go further.")
        self.limit = limit


class Driver:
    """One run's account with a decider. `gate` is awaited before each round, to pause or step."""

    def __init__(
        self,
        decider: Decider,
        budget: Budget | None = None,
        *,
        usd_per_million_tokens: float = USD_PER_MILLION_TOKENS,
        on_event: Listener | None = None,
        gate: Callable[[], Awaitable[object]] | None = None,
    ) -> None:
        self.decider = decider
        self.budget = budget or Budget()
        if decider.billed and self.budget.max_cost is None:
            self.budget = replace(self.budget, max_cost=DEFAULT_MAX_COST_USD)
        self.emit: Listener = on_event or (lambda event: None)
        self._usd_per_token = usd_per_million_tokens / 1e6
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
            cost_usd=round(self._input_tokens * self._usd_per_token, 8),
            modelled_tokens=self._modelled_tokens,
            modelled_seconds=round(self._modelled_seconds, 3),
        )

    async def ask(self, request: Request) -> Response:
        return await self.run(ask(request))

    async def run(self, steps: Asking[T]) -> T:
        """Answer a composer's rounds until it returns. Raises LimitError if the budget runs out."""

        async def fit_and_send(requests: list[Request]) -> list[Response]:
            limits = self.decider.limits
            return await _drive(
                together(fitted(each, limits) for each in requests), self._send_round
            )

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
        response = await self.decider.decide(request)
        reported = response.usage.input_tokens if self.decider.billed else None
        tokens = estimate if reported is None else reported
        self._input_tokens += tokens - estimate
        if not self.decider.name.startswith("local:"):
            self._model = response.model  # the version behind an alias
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

    def _seconds_left(self) -> float | None:
        limit = self.budget.max_seconds
        return None if limit is None else limit - (time.monotonic() - self._started)

    def _check_budget(self, requests: int, tokens: int) -> None:
        """A round goes whole or not at all, since part of one would be paid for and useless."""
        needed = {
            "max_requests": self._requests + requests,
            "max_tokens": self._input_tokens + tokens,
            "max_seconds": time.monotonic() - self._started,
            "max_cost": (self._input_tokens + tokens) * self._usd_per_token,
        }
        for name, limit in asdict(self.budget).items():
            if limit is not None and needed[name] > limit:
                raise LimitError(name)


async def _drive(steps: Asking[T], send: Callable[[list[Request]], Awaitable[list[Response]]]) -> T:
    try:
        requests = next(steps)
        while True:
            requests = steps.send(await send(requests))
    except StopIteration as finished:
        result: T = finished.value
        return result
