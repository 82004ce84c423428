"""Keeps other sites away from the page, and the page away from other sites."""

import re

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from decidedly.checks import quoted

# Any port, so that a forwarded one works. A foreign name that resolves to loopback does not pass.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    # Modules of two releases must never meet in one page.
    "Cache-Control": "no-cache",
}


def refusal(status: int, reason: object) -> JSONResponse:
    return JSONResponse({"error": str(reason).encode(errors="replace").decode()}, status)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        objection = _objection(Headers(scope=scope))
        respond = refusal(403, objection) if objection else self._app
        await respond(scope, receive, send_with_headers)


def _objection(headers: Headers) -> str | None:
    host, origin = headers.get("host", ""), headers.get("origin")
    if not _OWN_HOST.fullmatch(host):
        return f"The Host {quoted(host)} is refused; open the page at 127.0.0.1 or localhost."
    if origin not in (None, f"http://{host}"):
        return f"The Origin {quoted(origin)} is refused; only the page itself may call this server."
    return None
