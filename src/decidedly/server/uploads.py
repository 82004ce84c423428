"""Receives the bodies of requests. An upload has no place in the queue, so it delays nobody."""

import asyncio

from starlette.requests import Request as HttpRequest

from decidedly.server.api_errors import ApiError, busy
from decidedly.server.bodies import MAX_BODY_BYTES, too_large

_TIMEOUT_S = 60
_TIMEOUT_WHEN_STOPPING_S = 1


class Uploads:
    """The bodies that are on their way in, with one limit on the memory that they hold together."""

    def __init__(self, max_full_size_bodies: int) -> None:
        self._free_bytes = max_full_size_bodies * MAX_BODY_BYTES
        self._deadlines: set[asyncio.Timeout] = set()

    async def read(self, http: HttpRequest) -> bytes:
        """Return a request's whole body, or refuse one that is too large or too slow."""
        if int(http.headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise too_large()
        body = bytearray()
        deadline = asyncio.timeout(_TIMEOUT_S)
        try:
            async with deadline:
                self._deadlines.add(deadline)
                async for chunk in http.stream():
                    body += chunk
                    self._free_bytes -= len(chunk)
                    if len(body) > MAX_BODY_BYTES:
                        raise too_large()
                    if self._free_bytes < 0:
                        raise busy("Too many large bodies are arriving at once.")
        except TimeoutError as error:
            raise ApiError(408, "The body took too long to arrive.") from error
        finally:
            self._deadlines.discard(deadline)
            self._free_bytes += len(body)
        return bytes(body)

    def shorten_deadlines(self) -> None:
        """Give each upload only a moment more, so that a stalled one cannot hold up a shutdown."""
        soon = asyncio.get_running_loop().time() + _TIMEOUT_WHEN_STOPPING_S
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(soon)
