"""Holds one budget, and the totals that have been charged against it.

A ledger may cover one answer or a whole command, whatever models that asks.
"""

import time
from collections.abc import Iterable
from dataclasses import asdict

from decidedly.models.interfaces import Prompt, Writer, Written
from decidedly.models.model import Model
from decidedly.running.budget import (
    TABLE_CAP,
    Budget,
    DefaultCap,
    LimitError,
    check_enforceable,
    with_default_cap,
)

_CHARS_PER_TOKEN = 4  # a rough figure for English, as a writer's tokenizer is not known


def prompt_tokens(prompt: Prompt) -> int:
    """Estimate the input tokens of a writer's prompt."""
    return (len(prompt.system) + len(prompt.text)) // _CHARS_PER_TOKEN


class Ledger:
    """A ledger refuses requests that its budget would not cover. Its clock starts with the first.

    The user's limits cover every model. The `default_cap` covers only those that bill.
    """

    def __init__(self, budget: Budget, default_cap: DefaultCap | None) -> None:
        self._budget, self._default_cap = budget, default_cap
        self._started: float | None = None
        self._requests = self._tokens = self._tokens_of_unknown_price = 0
        # A local model's cost is only modelled, so it must not use up a cap on real money.
        self._billed_usd = self._modelled_usd = 0.0

    @classmethod
    def for_command(cls, budget: Budget, models: Iterable[Model]) -> "Ledger":
        """Return the ledger of a command that works through many rows with these models."""
        for model in models:
            check_enforceable(budget, model)
        return cls(budget, TABLE_CAP)

    def budget_for(self, model: Model, *, billed: bool) -> Budget:
        """Return the limits that a model's requests must keep to."""
        if billed and self._default_cap:
            return with_default_cap(self._budget, model, self._default_cap)
        return self._budget

    def charge(self, model: Model, requests: int, tokens: int, *, billed: bool = True) -> None:
        """Count requests that are about to be sent, or refuse all of them with a `LimitError`."""
        is_users_limit = self._budget.max_tokens is not None
        tokens_so_far = self._tokens if is_users_limit else self._tokens_of_unknown_price
        usd_so_far = self._billed_usd if billed else self._modelled_usd
        needed = {
            "max_requests": self._requests + requests,
            "max_tokens": tokens_so_far + tokens,
            "max_seconds": self._seconds(),
            "max_cost": round(usd_so_far + _usd(model, tokens), 8),
        }
        for name, limit in asdict(self.budget_for(model, billed=billed)).items():
            if limit is not None and needed[name] > limit:
                raise LimitError(name)
        self._requests += requests
        self.adjust(model, tokens, billed=billed)

    def adjust(self, model: Model, tokens: int, *, billed: bool = True) -> None:
        """Add tokens or take them off, as when a reply shows that an estimate was wrong."""
        self._tokens += tokens
        if not billed:
            self._modelled_usd += _usd(model, tokens)
        elif model.price is not None:
            self._billed_usd += _usd(model, tokens)
        elif model.key_variable:
            self._tokens_of_unknown_price += tokens

    def seconds_left(self) -> float | None:
        """Return the time that the budget still allows, if it limits time."""
        limit = self._budget.max_seconds
        return None if limit is None else limit - self._seconds()

    def pause(self, seconds: float) -> None:
        """Take time during which the run stood still off the clock."""
        if self._started is not None:
            self._started += seconds

    async def write(self, writer: Writer, model: Model, prompt: Prompt) -> Written:
        """Have a writer reply to a prompt, unless that would pass a limit."""
        estimate = prompt_tokens(prompt)
        self.charge(model, 1, estimate)
        written = await writer.write(prompt)
        if written.usage.input_tokens is not None:
            self.adjust(model, written.usage.input_tokens - estimate)
        return written

    def _seconds(self) -> float:
        if self._started is None:
            self._started = time.monotonic()
        return time.monotonic() - self._started


def _usd(model: Model, tokens: int) -> float:
    return tokens * (model.price or 0) / 1e6
