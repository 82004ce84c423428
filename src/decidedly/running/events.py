"""The events of a composer's run: its start, each request, the composer's moves, and its end."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, Field

from decidedly.protocol.answers import Response
from decidedly.protocol.drafts import Message
from decidedly.protocol.questions import Request
from decidedly.running.results import Composition, Spending
from decidedly.tasks.compose.events import Discarded, Drafted, Graded, Scouted

TRACE_FORMAT = "decidedly-trace"
TRACE_VERSION = 1


class Started(BaseModel, frozen=True):
    """The run has begun. This is the first event, and so the first line of a trace."""

    type: Literal["started"] = "started"
    format: str = TRACE_FORMAT
    version: int = TRACE_VERSION
    composer: str
    model: str
    messages: tuple[Message, ...]
    prefix: str = ""
    seed: int
    settings: dict[str, Any]
    budget: dict[str, float | None] = {}


class Exchanged(BaseModel, frozen=True):
    """A request was answered. Requests with the same `round` were sent at once."""

    type: Literal["exchanged"] = "exchanged"
    round: int
    request: Request
    response: Response
    input_tokens: int
    seconds: float
    spent: Spending  # by the whole run so far


class Finished(BaseModel, frozen=True):
    """The run has ended, in whatever way. This is the last event."""

    type: Literal["finished"] = "finished"
    result: Composition


Event: TypeAlias = Annotated[
    Started | Scouted | Drafted | Graded | Discarded | Exchanged | Finished,
    Field(discriminator="type"),
]
Listener: TypeAlias = Callable[[Event], None]
