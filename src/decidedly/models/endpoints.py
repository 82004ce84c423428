"""What chat endpoints and applications' routes share: bounds, pace and the words for a failure."""

from dataclasses import dataclass

from aiolimiter import AsyncLimiter

from decidedly.errors import ModelError, RequestRefusedError, Setting, UnreachableError
from decidedly.models.model import Model
from decidedly.protocol.answers import Usage

# Where a call is for one token, the server's slots set the pace.
_UNPACED = 1e6


@dataclass(frozen=True)
class Bounds:
    timeout_s: float
    requests_per_second: float
    retries: int

    @classmethod
    def of(cls, model: Model) -> "Bounds":
        rate = _UNPACED if model.back_end.read_here else 20
        usual = cls(15, 30 / 60, 0) if model.back_end.bounded else cls(120, rate, 2)
        return cls(
            model.timeout_s or usual.timeout_s,
            model.requests_per_second or usual.requests_per_second,
            usual.retries,
        )

    def limiter(self) -> AsyncLimiter:
        """Evenly spaced, since a burst would pass the rate in the first minute."""
        return AsyncLimiter(1, 1 / self.requests_per_second)

    def timed_out(self, address: str) -> ModelError:
        return ModelError(
            f"{address} gave no answer in {self.timeout_s:g} s; raise ", Setting("timeout_s"), "."
        )


def unreachable(address: str) -> UnreachableError:
    return UnreachableError(f"Cannot reach {address}. Check the address and that the server is up.")


def refusal(address: str, status: int, key_env: str | None, reason: str = "") -> ModelError:
    """Errors are recorded, so `reason` must have been redacted."""
    if status in (401, 403):
        refused = f"{address} refused the key ({status}); "
        if key_env:
            return UnreachableError(refused, f"check {key_env}.")
        return UnreachableError(refused, "name its variable with ", Setting("key_env"), ".")
    if status == 402:
        return UnreachableError(f"The credit at {address} is spent (402).")
    if status == 404:
        return UnreachableError(f"{address} answered 404. Check the address and the model's name.")
    if status == 429:
        return ModelError(
            f"{address} is busy (429); wait, or lower ", Setting("requests_per_second"), "."
        )
    error_type = RequestRefusedError if status in (400, 422) else ModelError
    explanation = f": {reason}" if reason else ""
    return error_type(f"{address} answered {status}{explanation}.")


def usage_in(reply: object) -> Usage:
    """The token counts in a reply's `usage`, which is optional and not always numbers."""
    usage = reply.get("usage") if isinstance(reply, dict) else None
    counts = usage if isinstance(usage, dict) else {}
    read, written = counts.get("prompt_tokens"), counts.get("completion_tokens")
    if type(read) is int and type(written) is int and min(read, written) >= 0:
        return Usage(input_tokens=read, output_tokens=written)
    return Usage()
