"""Sends a test's calls to the fixture's server, however early their client was made.

A client reads its address and its proxy from the environment once, when it is made, so the
fixture's variables come too late for one that was made at import. To set them before the import
would change every suite where decidedly is installed. Instead, calls are redirected as they are
sent, in the transports of httpx2, on which the SDK, Pydantic AI and langchain-typesafe all rest.
"""

import os
import threading
from collections.abc import Iterable
from contextlib import suppress

import httpx2
import pytest
from typesafe_sdk import constants

from decidedly.server.system_one import SYSTEM_ONE
from pytest_decidedly.server import FixtureServer

_ROUTES = (SYSTEM_ONE.path, "/v1/models")
# A transport that keeps no connection needs no closing, and belongs to no event loop.
_NO_POOL = httpx2.Limits(max_keepalive_connections=0)


def redirect_clients(
    monkeypatch: pytest.MonkeyPatch, addresses: Iterable[str], server: FixtureServer
) -> None:
    """Send System One calls for Jev or any of `addresses` straight to `server`, past any proxy."""
    targets = _targets([constants.DEFAULT_BASE_URL, server.url, *addresses], server.url)
    send = httpx2.HTTPTransport.handle_request
    send_async = httpx2.AsyncHTTPTransport.handle_async_request

    def is_redirected(request: httpx2.Request) -> bool:
        # The server's own calls are those that record, and they must reach the real model.
        return request.url in targets and threading.get_ident() != server.thread_id

    def handle(transport: httpx2.HTTPTransport, request: httpx2.Request) -> httpx2.Response:
        if is_redirected(request):
            transport = httpx2.HTTPTransport(limits=_NO_POOL)
            request = _readdressed(request, targets[request.url])
        return send(transport, request)

    async def handle_async(
        transport: httpx2.AsyncHTTPTransport, request: httpx2.Request
    ) -> httpx2.Response:
        if is_redirected(request):
            transport = httpx2.AsyncHTTPTransport(limits=_NO_POOL)
            request = _readdressed(request, targets[request.url])
        return await send_async(transport, request)

    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", handle)
    monkeypatch.setattr(httpx2.AsyncHTTPTransport, "handle_async_request", handle_async)


def bypass_proxies(monkeypatch: pytest.MonkeyPatch, server: FixtureServer) -> None:
    """Add the server to NO_PROXY, for other HTTP libraries and for child processes."""
    bypassed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if bypassed == "*":
        return
    host = httpx2.URL(server.url).host
    for spelling in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(spelling, f"{bypassed},{host}" if bypassed else host)


def _targets(addresses: Iterable[str], server_url: str) -> dict[httpx2.URL, httpx2.URL]:
    """Map each route under each address to the same route on the server."""
    targets = {}
    for address in addresses:
        base = address.strip().rstrip("/")
        with suppress(httpx2.InvalidURL):  # no client can call such an address
            for route in _ROUTES:
                targets[httpx2.URL(base + route)] = httpx2.URL(server_url + route)
    return targets


def _readdressed(request: httpx2.Request, url: httpx2.URL) -> httpx2.Request:
    headers = request.headers.copy()
    headers["Host"] = url.netloc.decode()
    return httpx2.Request(
        request.method, url, headers=headers, stream=request.stream, extensions=request.extensions
    )
