"""Sends JSON replies, at once or slowly.

The official SDK gives up when nothing has arrived for 10 seconds, which is less than a local model
may need. JSON allows white space before a value, so a slow reply starts with status 200 and a
space, and gets another space from time to time until its body is ready.
"""

import secrets
from collections.abc import Mapping
from typing import Any

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import Send

# This is half of the SDK's timeout.
KEEP_ALIVE_S = 5.0


def json_reply(
    body: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    """Return a whole reply, with the request id that Jev's replies carry."""
    return JSONResponse(body, status, {**(headers or {}), **_new_request_id()})


class PendingReply:
    """The reply to one request, which may begin before its body is known."""

    def __init__(self, send: Send) -> None:
        self.has_begun = False
        self._send = send

    async def keep_alive(self) -> None:
        """Send a space. The first one commits the reply to status 200."""
        if not self.has_begun:
            headers = {
                "content-type": JSONResponse.media_type,
                "x-accel-buffering": "no",  # or nginx would hold the spaces back
                **_new_request_id(),
            }
            await self._begin(200, Headers(headers))
        await self._send({"type": "http.response.body", "body": b" ", "more_body": True})

    async def finish(self, reply: JSONResponse) -> None:
        """Send `reply`, or only its body if the status and headers have already gone."""
        if not self.has_begun:
            await self._begin(reply.status_code, reply.headers)
        await self._send({"type": "http.response.body", "body": reply.body})

    async def _begin(self, status: int, headers: Headers) -> None:
        self.has_begun = True
        await self._send({"type": "http.response.start", "status": status, "headers": headers.raw})


def _new_request_id() -> dict[str, str]:
    return {"x-typesafe-request-id": f"req_{secrets.token_hex(12)}"}
