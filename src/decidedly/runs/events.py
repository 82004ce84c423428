"""A run as a stream of events: the composer's own, and the driver's around them."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, Field

from decidedly.compose.brief import COMPLETE
from decidedly.compose.events import Discarded, Drafted, Graded, Scouted, Word
from decidedly.protocol.answers import Response
from decidedly.protocol.drafts import Message
from decidedly.protocol.questions import Request

TRACE_FORMAT = "decidedly-trace"
TRACE_VERSION = 1


class Spending(BaseModel, frozen=True):
    """What a run used. `input_tokens` are as billed by a hosted model, and otherwise modelled."""

    model: str
    requests: int = 0
    input_tokens: int = 0
    seconds: float = 0.0
    cost_usd: float = 0.0  # of the input tokens at the list price, also where nothing is billed
    modelled_tokens: int = 0
    modelled_seconds: float = 0.0


class Composition(Spending, frozen=True):
    """A composed reply, and what it took. As a string it is the text."""

    text: str
    stop: str  # "complete", or whatever ended it
    composer: str
    seed: int
    words: tuple[Word, ...] = ()
    attempt: int = 0  # the try that won, from 0
    grade: float | None = None
    weak: bool = False
    discarded_requests: int = 0
    discarded_tokens: int = 0

    @property
    def complete(self) -> bool:
        return self.stop == COMPLETE

    def __str__(self) -> str:
        return self.text


class Started(BaseModel, frozen=True):
    """The first event, and so the first line of a trace."""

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
    """A request was answered. Those of one round were sent at once."""

    type: Literal["exchanged"] = "exchanged"
    round: int
    request: Request
    response: Response
    input_tokens: int
    seconds: float
    spent: Spending  # by the whole run so far


class Finished(BaseModel, frozen=True):
    type: Literal["finished"] = "finished"
    result: Composition


Event: TypeAlias = Annotated[
    Started | Scouted | Drafted | Graded | Discarded | Exchanged | Finished,
    Field(discriminator="type"),
]
Listener: TypeAlias = Callable[[Event], None]
