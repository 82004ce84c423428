"""The errors that the server sends to its clients. Each wire format gives them its own shape."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from http import HTTPStatus

from decidedly.errors import DecidedlyError, InputError, Naming, TooLongError
from decidedly.running.budget import LimitError

# Jev's status for a server that is full. HTTP has no name for it.
OVERLOADED = 529

_TYPE_BY_STATUS = {
    401: "authentication_error",
    402: "billing_error",
    403: "authentication_error",
    429: "rate_limit_error",
    OVERLOADED: "overloaded_error",
}


@dataclass(eq=False)
class ApiError(Exception):
    """An error reply. Unless `error_type` is given, it is the one that Jev uses for the status.

    `place` is the path to the part of the body that breaks the schema, where that is the error.
    """

    status: int
    message: str
    _: KW_ONLY
    error_type: str = ""
    headers: Mapping[str, str] | None = None
    place: Sequence[str | int] | None = None

    def __post_init__(self) -> None:
        if not self.error_type:
            usual_type = "api_error" if self.is_server_error else "api_usage_error"
            self.error_type = _TYPE_BY_STATUS.get(self.status, usual_type)

    @property
    def is_server_error(self) -> bool:
        """Whether the fault is the server's, so that the same request may yet succeed."""
        return self.status >= HTTPStatus.INTERNAL_SERVER_ERROR


def invalid(place: Sequence[str | int], message: str, error_type: str) -> ApiError:
    """Return the error for a body that breaks the schema at `place`."""
    return ApiError(422, message, error_type=error_type, place=place)


def too_long(message: str) -> ApiError:
    """Return the error for a request that holds more tokens than the model takes."""
    return ApiError(400, message, error_type="max_tokens_exceeded")


def busy(message: str) -> ApiError:
    """Return the error that asks the client to try again in a second."""
    return ApiError(OVERLOADED, message, headers={"Retry-After": "1"})


def from_library_error(error: DecidedlyError, naming: Naming, *, hosted: bool) -> ApiError:
    """Return the reply for an error that arose while a local or a `hosted` model was asked."""
    message = error.worded(naming)
    if isinstance(error, TooLongError):
        return too_long(message)
    if isinstance(error, InputError):
        return ApiError(400, message)
    if isinstance(error, LimitError):
        return ApiError(402, message)
    return ApiError(502 if hosted else 500, message)
