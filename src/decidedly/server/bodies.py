"""Turns the bytes of a request's body into JSON values. Nothing is expanded past the size limit."""

import gzip
import io
import math
import sys
import zlib
from typing import Any

import jiter

from decidedly.errors import shortened
from decidedly.server.api_errors import ApiError, invalid, too_long

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# These two are Jev's limits.
MAX_BODY_BYTES = 32 * 2**20
MAX_DEPTH = 64
# This is more values than any request within the token limits can hold.
_MAX_VALUES = 500_000
# The parser's message quotes a repeated key, which may be of any length.
_MAX_MESSAGE_CHARS = 200


def decode_body(body: bytes, encoding: str) -> Any:
    """Return the JSON value in a body that was sent with this Content-Encoding."""
    text = _decompress(body, encoding)
    if text.count(b",") > _MAX_VALUES:
        raise too_long(f"The body holds more than {_MAX_VALUES:,} values.")
    try:
        content = jiter.from_json(text, allow_inf_nan=False, catch_duplicate_keys=True)
    except ValueError as error:
        message = shortened(f"The body is not valid JSON: {error}", _MAX_MESSAGE_CHARS)
        raise invalid([], message, "json_invalid") from error
    _check_values(content)
    return content


def too_large() -> ApiError:
    """Return the error for a body that is over the size limit."""
    return ApiError(413, f"The body is over {MAX_BODY_BYTES // 2**20} MiB.")


def _decompress(body: bytes, encoding: str) -> bytes:
    try:
        match encoding.strip().lower():
            case "" | "identity":
                return body
            case "gzip":
                text = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BODY_BYTES + 1)
            case "zstd":
                text = zstd.ZstdFile(io.BytesIO(body)).read(MAX_BODY_BYTES + 1)
            case _:
                raise ApiError(415, "Content-Encoding may be gzip or zstd, once.")
    except (OSError, EOFError, zlib.error, zstd.ZstdError) as error:
        raise ApiError(400, f"The body is not valid {encoding}.") from error
    if len(text) > MAX_BODY_BYTES:
        raise too_large()
    return text


def _check_values(content: Any) -> None:
    """Refuse deep nesting, and numbers such as 1e999 that overflowed as they were parsed."""
    level = [content]
    for _ in range(MAX_DEPTH + 1):
        if any(isinstance(value, float) and not math.isfinite(value) for value in level):
            raise ApiError(400, "The body holds a number that is not finite.")
        containers = [value for value in level if isinstance(value, dict | list)]
        if not containers:
            return
        level = []
        for container in containers:
            level.extend(container.values() if isinstance(container, dict) else container)
    raise ApiError(400, f"The body is nested more than {MAX_DEPTH} deep.")
