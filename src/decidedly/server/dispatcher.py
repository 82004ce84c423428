"""Takes a request in any wire format from its first byte to its reply.

Rules:
- Whatever can be refused without asking the model is refused before the reply begins.
- A reply that waits for a model is kept alive, which commits it to status 200. If the model then
  fails, the connection is dropped, which a client takes as a reason to retry.
- Work for a client that has hung up is cancelled.
"""

import asyncio
import hashlib
import logging
import time
from dataclasses import replace
from typing import Any

from cachetools import TTLCache
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.types import Send

from decidedly.protocol.answers import Response
from decidedly.protocol.questions import Request
from decidedly.server import replies
from decidedly.server.access import Access
from decidedly.server.api_errors import ApiError, busy
from decidedly.server.bodies import decode_body
from decidedly.server.limits import check_limits
from decidedly.server.replies import PendingReply, json_reply
from decidedly.server.responders import Responder
from decidedly.server.uploads import Uploads
from decidedly.server.wire_format import ReplyWriter, WireFormat

# The SDK retries within 5 s, and other clients get some more.
_RETRY_WINDOW_S = 60

_log = logging.getLogger(__name__)


class Dispatcher:
    """The server's one queue, which holds at most `queue_size` running or waiting requests.

    `responder` may be replaced between requests.
    """

    def __init__(self, responder: Responder, access: Access, queue_size: int) -> None:
        self.responder = responder
        self.access = access
        self.uploads = Uploads(queue_size)
        self._queue_size = queue_size
        self._places = asyncio.Semaphore(queue_size)
        # A model may find a request too long only after its reply has begun. Such an error is
        # kept by the digest of the body, so that the client's retry is told the cause at once.
        self._unsent_errors: TTLCache[bytes, ApiError] = TTLCache(queue_size, _RETRY_WINDOW_S)

    async def dispatch(self, wire: WireFormat, http: HttpRequest, send: Send) -> None:
        """Read a request, and send its answer or its error."""
        reply = PendingReply(send)
        arrived = time.monotonic()
        try:
            await reply.finish(json_reply(await self._answer(wire, http, reply)))
        except ClientDisconnect:
            waited_s = time.monotonic() - arrived
            _log.warning("A client hung up after %.1f s; its request was abandoned.", waited_s)
        except ApiError as error:
            if reply.has_begun:
                # To return with the reply unfinished is how an ASGI application hangs up.
                _log.warning("Dropped a connection whose reply had begun: %s", error.message)
                return
            await reply.finish(json_reply(wire.write_error(error), error.status, error.headers))

    async def _answer(self, wire: WireFormat, http: HttpRequest, reply: PendingReply) -> Any:
        """Return the body of a successful reply."""
        responder = self.responder
        self.access.check(http.headers)
        self._check_room()  # before the body, which a full server need not read
        body = await self.uploads.read(http)
        self._check_room()
        async with self._places:
            digest = hashlib.sha256(body).digest()
            unsent_error = self._unsent_errors.get(digest)
            if unsent_error is not None:
                raise replace(unsent_error)
            # Starlette's threads are not asyncio's, which a busy encoder may have filled.
            request, write_reply = await run_in_threadpool(_parse, wire, http, body, responder)
            try:
                return write_reply(await _respond_while_connected(responder, request, http, reply))
            except ApiError as error:
                if reply.has_begun and not error.is_server_error:
                    # The copy has no traceback, which would keep the whole body in memory.
                    self._unsent_errors[digest] = replace(error)
                raise

    def _check_room(self) -> None:
        if self._places.locked():
            raise busy(f"All {self._queue_size} places in the queue are taken.")


def _parse(
    wire: WireFormat, http: HttpRequest, body: bytes, responder: Responder
) -> tuple[Request, ReplyWriter]:
    """Return the checked request in a body, and the function that writes its reply."""
    if http.headers.get("content-type", "").lower().startswith("multipart/"):
        raise ApiError(415, "This server reads text, not images. Send one JSON body.")
    content = decode_body(body, http.headers.get("content-encoding", ""))
    request, write_reply = wire.read_request(content)
    check_limits(request, responder.limits_for(request))
    return request, write_reply


async def _respond_while_connected(
    responder: Responder, request: Request, http: HttpRequest, reply: PendingReply
) -> Response:
    """Wait for the responder and keep the reply alive, unless the client goes away first."""
    interval_s = replies.KEEP_ALIVE_S if responder.asks_model(request) else None
    responding = asyncio.ensure_future(responder.respond(request))
    hung_up = asyncio.ensure_future(http.receive())  # after the body, only a disconnect can come
    try:
        while True:
            await asyncio.wait(
                [responding, hung_up], timeout=interval_s, return_when=asyncio.FIRST_COMPLETED
            )
            if responding.done():
                return responding.result()
            if hung_up.done():
                raise ClientDisconnect
            await reply.keep_alive()
    finally:
        responding.cancel()
        hung_up.cancel()
