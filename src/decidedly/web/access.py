"""The token that keeps the machine's other users out, and how it reaches the browser.

The token is in the address that `decidedly ui` prints. The page moves it to the browser's storage,
which is separate for each port, and sends it as a header. A cookie would not do, because a browser
sends a cookie to every port of its host, and so to any other user's server.
"""

import html
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from decidedly.web.guard import error_response

_TOKEN_BYTES = 24
_REFUSAL = (
    "This tab does not have the server's token. Open the whole address that `decidedly ui` "
    "printed when it last started."
)


def new_token() -> str:
    """Return a token that cannot be guessed. Being hexadecimal, it needs no escaping anywhere."""
    return secrets.token_hex(_TOKEN_BYTES)


def address_with_token(address: str, token: str) -> str:
    """Return the address that opens the page and gives it the token."""
    return f"{address}/?token={token}"


class TokenGuard:
    """Middleware that refuses a request without the token, before any of its body is read."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._authorization = f"Bearer {token}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        given = Headers(scope=scope).get("authorization", "").encode()
        if secrets.compare_digest(given, self._authorization):
            await self._app(scope, receive, send)
        else:
            await error_response(401, _REFUSAL)(scope, receive, send)


@contextmanager
def redirect_file(address: str) -> Iterator[str]:
    """Yield the URL of a temporary file that only this user can read, and that opens an address.

    A browser is started on this file, since every user can see a process's arguments.
    """
    link = html.escape(address)
    with TemporaryDirectory(prefix="decidedly-") as folder:  # it is made for its owner alone
        path = Path(folder, "open.html")
        path.write_text(
            "<!doctype html>\n<title>decidedly</title>\n"
            f'<meta http-equiv="refresh" content="0; url={link}">\n'
            f'<a href="{link}">Open decidedly</a>\n',
            encoding="utf-8",
        )
        yield path.as_uri()
