"""From the bytes of a request to a checked `Request`. Nothing is expanded past the size limit."""

import gzip
import io
import math
import sys
import zlib
from typing import Any

import jiter
from pydantic import ValidationError

from decidedly.errors import shortened
from decidedly.protocol.limits import MAX_LEVELS, Limits, exceeds_tokens
from decidedly.protocol.questions import Choice, Request, Score
from decidedly.server.refusals import Refusal, invalid, refusal, too_long

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_BODY_BYTES = 32 * 2**20
MAX_DEPTH = 64
# More values than any request within the token limits can hold.
_MAX_VALUES = 500_000


def parse_request(body: bytes, encoding: str, limits: Limits) -> Request:
    text = _decompressed(body, encoding)
    if text.count(b",") > _MAX_VALUES:
        raise too_long(f"The body holds more than {_MAX_VALUES:,} values.")
    try:
        content = jiter.from_json(text, allow_inf_nan=False, catch_duplicate_keys=True)
    except ValueError as error:
        raise invalid(
            [], shortened(f"The body is not valid JSON: {error}", 200), "json_invalid"
        ) from error
    _check_values(content)
    try:
        request = Request.model_validate(content)
    except ValidationError as error:
        problem = error.errors(include_url=False, include_input=False)[0]
        raise invalid(problem["loc"], problem["msg"], problem["type"]) from error
    check_limits(request, limits)
    return request


def check_limits(request: Request, limits: Limits) -> None:
    _check_counts(request, limits)
    if exceeds_tokens(request, limits):
        raise too_many_tokens(limits)


def too_many_tokens(limits: Limits) -> Refusal:
    return too_long(
        f"This model takes {limits.context_tokens:,} tokens for the state and one question, and "
        f"{limits.request_tokens:,} in a request. Shorten the state or send fewer questions."
    )


def _decompressed(body: bytes, encoding: str) -> bytes:
    try:
        match encoding.strip().lower():
            case "" | "identity":
                return body
            case "gzip":
                text = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BODY_BYTES + 1)
            case "zstd":
                text = zstd.ZstdFile(io.BytesIO(body)).read(MAX_BODY_BYTES + 1)
            case _:
                raise refusal(415, "api_usage_error", "Content-Encoding may be gzip or zstd, once.")
    except (OSError, EOFError, zlib.error, zstd.ZstdError) as error:
        raise refusal(400, "api_usage_error", f"The body is not valid {encoding}.") from error
    if len(text) > MAX_BODY_BYTES:
        raise too_large()
    return text


def _check_values(content: Any) -> None:
    level = [content]
    for _ in range(MAX_DEPTH + 1):
        if any(isinstance(value, float) and not math.isfinite(value) for value in level):
            raise refusal(400, "api_usage_error", "The body holds a number that is not finite.")
        containers = [value for value in level if isinstance(value, dict | list)]
        if not containers:
            return
        level = [
            v for each in containers for v in (each.values() if isinstance(each, dict) else each)
        ]
    raise refusal(400, "api_usage_error", f"The body is nested more than {MAX_DEPTH} deep.")


def _check_counts(request: Request, limits: Limits) -> None:
    if len(request.questions) > limits.questions:
        raise invalid(["questions"], f"At most {limits.questions} questions", "too_long")
    for name, question in request.questions.items():
        most, what = (
            (limits.options, "options") if isinstance(question, Choice) else (MAX_LEVELS, "levels")
        )
        if isinstance(question, Choice | Score) and len(question.criteria) > most:
            raise invalid(["questions", name, "criteria"], f"At most {most} {what}", "too_long")


def too_large() -> Refusal:
    return refusal(413, "api_usage_error", f"The body is over {MAX_BODY_BYTES >> 20} MiB.")
