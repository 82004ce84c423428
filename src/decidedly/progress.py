"""The callback by which a download or a build reports its progress."""

from collections.abc import Callable
from typing import TypeAlias

# It is called with what is going on, how much is done, and out of how much. It may raise to cancel.
Progress: TypeAlias = Callable[[str, float, float | None], None]


def quietly(activity: str, done: float, total: float | None) -> None:
    """Ignore a report of progress. This is the callback for work that nobody watches."""
