"""Errors in the protocol's terms."""

from collections.abc import Mapping, Sequence
from typing import Any

_ERROR_TYPES = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}


class Refusal(Exception):  # noqa: N818  (most are the client's errors, not ours)
    def __init__(self, status: int, detail: Any, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status, detail)
        self.status = status
        self.detail = detail
        self.headers = headers


def refusal(
    status: int, error_type: str, message: str, headers: Mapping[str, str] | None = None
) -> Refusal:
    return Refusal(status, {"error_type": error_type, "message": message}, headers)


def invalid(place: Sequence[str | int], message: str, kind: str) -> Refusal:
    return Refusal(422, [{"loc": ["body", *place], "msg": message, "type": kind}])


def too_long(message: str) -> Refusal:
    return refusal(400, "max_tokens_exceeded", message)


def busy(message: str) -> Refusal:
    return refusal(529, "overloaded_error", message, {"Retry-After": "1"})


def scripted(status: int, message: str, retry_after_s: float | None) -> Refusal:
    """The error that a recording asks for."""
    usual = "api_usage_error" if status < 500 else "api_error"
    headers = None if retry_after_s is None else {"Retry-After": f"{retry_after_s:g}"}
    return refusal(status, _ERROR_TYPES.get(status, usual), message, headers)
