"""Errors in the protocol's terms."""

from collections.abc import Mapping, Sequence
from typing import Any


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


def busy(message: str) -> Refusal:
    return refusal(529, "overloaded_error", message, {"Retry-After": "1"})
