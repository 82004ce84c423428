"""Middleware that keeps other sites away from the page, and the page away from other sites."""

import re

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from decidedly.checks import quoted

# Any port passes, so that a forwarded one works. A foreign name for a loopback address does not.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    # Modules of two releases must never meet in one page.
    "Cache-Control": "no-cache",
}


def error_response(status: int, reason: str) -> JSONResponse:
    """Return a refusal whose reason the page shows as it is."""
    # The reason may quote the user's text, and that may hold a lone surrogate.
    return JSONResponse({"error": reason.encode(errors="replace").decode()}, status)


class SameOriginGuard:
    """Refuses a request with a foreign Host or Origin, and adds security headers to every reply."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        reason = _reason_to_refuse(Headers(scope=scope))
        respond = error_response(403, reason) if reason else self._app
        await respond(scope, receive, send_with_headers)


def _reason_to_refuse(headers: Headers) -> str | None:
    host, origin = headers.get("host", ""), headers.get("origin")
    if not _OWN_HOST.fullmatch(host):
        return f"The Host {quoted(host)} is refused; open the page at 127.0.0.1 or localhost."
    if origin not in (None, f"http://{host}"):
        return f"The Origin {quoted(origin)} is refused; only the page itself may call this server."
    return None
