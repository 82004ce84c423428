"""Bodies on their way in. They take no place in the queue, so a stalled one delays nobody."""

import asyncio

from starlette.requests import Request as HttpRequest

from decidedly.server.bodies import MAX_BODY_BYTES, too_large
from decidedly.server.refusals import busy, refusal

_PATIENCE_S = 60
_PATIENCE_WHEN_STOPPING_S = 1


class Uploads:
    def __init__(self, bodies: int) -> None:
        """Together they hold no more memory than so many of the largest `bodies`."""
        self._room = bodies * MAX_BODY_BYTES
        self._deadlines: set[asyncio.Timeout] = set()

    async def read(self, http: HttpRequest) -> bytes:
        if int(http.headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise too_large()
        body, deadline = bytearray(), asyncio.timeout(_PATIENCE_S)
        try:
            async with deadline:
                self._deadlines.add(deadline)
                async for chunk in http.stream():
                    body += chunk
                    self._room -= len(chunk)
                    if len(body) > MAX_BODY_BYTES:
                        raise too_large()
                    if self._room < 0:
                        raise busy("Too many large bodies are arriving at once.")
        except TimeoutError as error:
            raise refusal(408, "api_usage_error", "The body took too long to arrive.") from error
        finally:
            self._deadlines.discard(deadline)
            self._room += len(body)
        return bytes(body)

    def hurry(self) -> None:
        """The server is stopping, and waits for no body that has stalled."""
        soon = asyncio.get_running_loop().time() + _PATIENCE_WHEN_STOPPING_S
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(soon)
