"""Limits on what a run may spend."""

from dataclasses import asdict, dataclass

from decidedly.errors import DecidedlyError, InputError, Setting

# About 2.4 million tokens at the list price: several times what any composer needs for a sentence.
DEFAULT_MAX_COST_USD = 0.10
DEFAULT_TABLE_COST_USD = 1.0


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
                raise InputError(Setting(name), f" must be 0 or more, not {limit}.")


class LimitError(DecidedlyError):
    """The next round would pass a limit of the budget."""

    def __init__(self, limit: str) -> None:
        super().__init__("Stopped by ", Setting(limit), "; raise it to go further.")
        self.limit = limit
