"""What every client of a server shares: how to reach it, how fast, and the words for a failure."""

from dataclasses import dataclass, field
from typing import Self

import httpx2
from aiolimiter import AsyncLimiter

from decidedly.errors import ModelError, RequestRefusedError, Setting, UnreachableError
from decidedly.models.addresses import address_of, is_on_this_machine
from decidedly.models.back_ends import JEV
from decidedly.models.keys import require_key
from decidedly.models.model import Model

_REQUESTS_PER_SECOND = 20.0
_TIMEOUT_S = 120.0
_RETRIES = 2
_JEV_TIMEOUT_S = 10.0
# On a CPU, a request may wait behind several long ones.
_OWN_SERVER_TIMEOUT_S = 600.0
_BOUNDED_TIMEOUT_S = 15.0
_BOUNDED_REQUESTS_PER_SECOND = 0.5
# Where a call is for one token, or the server is the user's own, its slots set the pace.
_UNPACED = 1e6


def request_rate(model: Model) -> float:
    """Return how many requests a second a model's server may be sent."""
    if model.requests_per_second:
        return model.requests_per_second
    if model.back_end.bounded:
        return _BOUNDED_REQUESTS_PER_SECOND
    if model.back_end.own_server or model.back_end.read_here:
        return _UNPACED
    return _REQUESTS_PER_SECOND


@dataclass(frozen=True)
class Endpoint:
    """A server's address and key, with how patiently and how often it is called."""

    address: str
    key_env: str | None  # the variable that the key came from
    key: str | None = field(repr=False)
    timeout_s: float
    requests_per_second: float
    retries: int

    @classmethod
    def of(cls, model: Model, address: str | None = None) -> Self:
        """Return a model's endpoint. `address` is for a model that no setting gives one."""
        back_end, key_env = model.back_end, model.key_variable
        key = require_key(key_env) if key_env else None
        address = address or address_of(model)
        timeout_s, retries = _TIMEOUT_S, _RETRIES
        if back_end.bounded:
            timeout_s, retries = _BOUNDED_TIMEOUT_S, 0
        elif back_end.own_server:
            timeout_s = _OWN_SERVER_TIMEOUT_S
        elif address.removesuffix("/v1") == JEV.address:
            timeout_s = _JEV_TIMEOUT_S
        timeout_s = model.timeout_s or timeout_s
        return cls(address, key_env, key, timeout_s, request_rate(model), retries)

    @property
    def root(self) -> str:
        """The address without the `/v1` that some clients want in it and others add."""
        return self.address.removesuffix("/v1")

    @property
    def authorization(self) -> dict[str, str]:
        """The header that carries the key, if there is one."""
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def http_client(self) -> httpx2.AsyncClient:
        """Return a client with no timeout of its own. It follows no redirect, as the key would.

        A proxy that the environment names must not be handed texts meant for this machine.
        """
        return httpx2.AsyncClient(timeout=None, trust_env=not is_on_this_machine(self.address))

    def limiter(self) -> AsyncLimiter:
        """Return a limiter that spaces calls evenly, since a burst would pass the rate at first."""
        return AsyncLimiter(1, 1 / self.requests_per_second)

    def timed_out(self) -> ModelError:
        """Return the error for a call that took longer than the timeout."""
        return ModelError(
            f"{self.address} gave no answer in {self.timeout_s:g} s; raise ",
            Setting("timeout_s"),
            ".",
        )

    def unreachable(self) -> UnreachableError:
        """Return the error for a connection that could not be made."""
        return UnreachableError(
            f"Cannot reach {self.address}. Check the address and that the server is up."
        )

    def refusal(self, status: int, reason: str = "") -> ModelError:
        """Return the error for a status. Errors are recorded, so `reason` must be redacted."""
        address = self.address
        if status in (401, 403):
            refused = f"{address} refused the key ({status}); "
            if self.key_env:
                return UnreachableError(refused, f"check {self.key_env}.")
            return UnreachableError(refused, "name its variable with ", Setting("key_env"), ".")
        if status == 402:
            return UnreachableError(f"The credit at {address} is spent (402).")
        if status == 404:
            return UnreachableError(
                f"{address} answered 404. Check the address and the model's name."
            )
        if status in (429, 529):
            return ModelError(
                f"{address} is busy ({status}); wait, or lower ",
                Setting("requests_per_second"),
                ".",
            )
        error_type = RequestRefusedError if status in (400, 422) else ModelError
        explanation = f": {reason}" if reason else ""
        return error_type(f"{address} answered {status}{explanation}.")
