"""Sets the limits on what a run may spend."""

from dataclasses import asdict, dataclass, replace

from decidedly.errors import DecidedlyError, InputError, Setting
from decidedly.models.model import Model


@dataclass(frozen=True)
class Budget:
    """A budget limits one run. With no `max_cost`, a model that costs money gets a default cap."""

    max_requests: int | None = None
    max_tokens: int | None = None
    max_seconds: float | None = None
    max_cost: float | None = None

    def __post_init__(self) -> None:
        for name, limit in asdict(self).items():
            if limit is not None and not limit >= 0:
                raise InputError(Setting(name), f" must be 0 or more, not {limit}.")


@dataclass(frozen=True)
class DefaultCap:
    """A default cap is in dollars where the price is known, and in input tokens where it is not."""

    usd: float
    tokens: int


# Either figure is several times what any composer needs for a sentence.
SINGLE_CAP = DefaultCap(usd=0.10, tokens=1_000_000)
TABLE_CAP = DefaultCap(usd=1.0, tokens=5_000_000)


def with_default_cap(budget: Budget, model: Model, cap: DefaultCap) -> Budget:
    """Return the budget for a model that bills, with `cap` added unless the user has set one.

    A server with neither a price nor a key is taken to be the user's own, and gets no cap.
    """
    if model.price is not None and budget.max_cost is None:
        return replace(budget, max_cost=cap.usd)
    if model.price is None and model.key_variable and budget.max_tokens is None:
        return replace(budget, max_tokens=cap.tokens)
    return budget


def check_enforceable(budget: Budget, model: Model) -> None:
    """Refuse a cap in dollars on a model whose price is not known."""
    if budget.max_cost is not None and model.price is None:
        raise InputError(
            Setting("max_cost"),
            f" needs the price of {model.name}; give ",
            Setting("usd_per_million_tokens"),
            ", or cap ",
            Setting("max_tokens"),
            " instead.",
        )


class LimitError(DecidedlyError):
    """The next round would pass a limit of the budget."""

    def __init__(self, limit: str) -> None:
        super().__init__("Stopped by ", Setting(limit), "; raise it to go further.")
        self.limit = limit
