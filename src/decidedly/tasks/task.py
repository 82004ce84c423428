"""The type of every task, and the simplest one."""

from typing import TypeAlias, TypeVar

from decidedly.lockstep import Steps
from decidedly.protocol.answers import Response
from decidedly.protocol.questions import Request

T = TypeVar("T")
Task: TypeAlias = Steps[Request, Response, T]


def send(request: Request) -> Task[Response]:
    """Send one request as a round of its own, and return its response."""
    [response] = yield [request]
    return response
