"""What the server must know of an API in order to serve it. `app.WIRE_FORMATS` lists them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from decidedly.protocol.answers import Response
from decidedly.protocol.questions import Request
from decidedly.server.api_errors import ApiError

ReplyWriter: TypeAlias = Callable[[Response], Any]


@dataclass(frozen=True)
class WireFormat:
    """One API's route, and how its JSON bodies map to and from the protocol's values.

    `read_request` returns the request in a body, and the function that writes the reply's body.
    They come as a pair because a reply may repeat names that only its own request's body holds.
    """

    path: str
    read_request: Callable[[Any], tuple[Request, ReplyWriter]]
    write_error: Callable[[ApiError], Any]
