"""How a download or a build tells of its progress."""

from collections.abc import Callable
from typing import TypeAlias

# Called with what is going on, how much is done, and out of how much. It may raise to give up.
Progress: TypeAlias = Callable[[str, float, float | None], None]


def quietly(activity: str, done: float, total: float | None) -> None:
    """The progress that nobody watches."""
