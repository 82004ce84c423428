"""What the rest of the package knows about a model."""

from dataclasses import dataclass
from typing import Protocol

from decidedly.errors import ModelError, Setting
from decidedly.protocol.answers import Response, Usage
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Request


class Decider(Protocol):
    """Answers typed questions with probabilities."""

    name: str
    limits: Limits
    billed: bool  # whether the token counts that it reports stand for money

    async def decide(self, request: Request) -> Response:
        """Answer a request that is within `limits`: every question, over exactly its options."""


class ServerDecider(Decider, Protocol):
    """A decider that holds connections to a server."""

    async def aclose(self) -> None:
        """Close the connections."""


@dataclass(frozen=True)
class Prompt:
    """What a model that writes is asked."""

    text: str
    max_tokens: int
    system: str = ""
    stop: str | None = None  # It ends a completion, which would otherwise run on.


@dataclass(frozen=True)
class Written:
    """What a model wrote, and the tokens that it took."""

    text: str
    usage: Usage
    cut_at: int | None = None  # the cap on tokens, if that is what ended a chat turn

    def check_whole(self) -> None:
        """Raise an error if the cap cut the reply off, since that is not the model's mistake."""
        if self.cut_at is not None:
            raise ModelError(
                f"The reply was cut off at {self.cut_at:,} tokens, which hidden reasoning "
                "counts toward (finish_reason: length); raise ",
                Setting("max_reply_tokens"),
                ".",
            )


class Writer(Protocol):
    """Returns text. It is only ever a rival to measure, never a source of composed text."""

    name: str

    async def write(self, prompt: Prompt) -> Written:
        """Return the model's reply to a prompt."""


def usage_in(reply: object) -> Usage:
    """Return the token counts in a reply's `usage`, which is optional and not always numbers."""
    usage = reply.get("usage") if isinstance(reply, dict) else None
    counts = usage if isinstance(usage, dict) else {}
    read, written = counts.get("prompt_tokens"), counts.get("completion_tokens")
    if type(read) is int and type(written) is int and min(read, written) >= 0:
        return Usage(input_tokens=read, output_tokens=written)
    return Usage()
