"""What the rest of the package knows about a model."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

from decidedly.protocol.answers import Response
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Request

# Told what is being downloaded or built, how much is done, and out of how much.
Progress: TypeAlias = Callable[[str, float, float | None], None]


class Decider(Protocol):
    """Answers typed questions with probabilities."""

    name: str
    limits: Limits
    billed: bool  # whether the token counts that it reports stand for money

    async def decide(self, request: Request) -> Response:
        """Answer a request that is within `limits`: every question, over exactly its options."""
