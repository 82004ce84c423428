"""The routes: POST /v1/systemone, GET /v1/models and GET /health."""

import asyncio
import secrets
from collections.abc import Mapping
from typing import Any

from fastapi import Depends, FastAPI
from fastapi import Request as HttpRequest
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from decidedly.errors import InputError, TooLongError
from decidedly.models.interfaces import Decider
from decidedly.protocol.answers import Response
from decidedly.protocol.questions import Request
from decidedly.server.bodies import parse_request, too_many_tokens
from decidedly.server.refusals import Refusal, busy, refusal
from decidedly.server.uploads import Uploads

_HUNG_UP = 499
# The protocol wants a date for each model, and a checkpoint carries none: this is the engine's.
_RELEASE_DATE = "2026-12-25"


def create_app(decider: Decider, source: str, *, key: str | None, queue: int) -> FastAPI:
    """`source` is the name that the decider's replies give.

    `queue` bounds the requests that are running or waiting; the decider takes them in turn.
    """
    app = FastAPI(openapi_url=None)
    places = asyncio.Semaphore(queue)
    uploads = Uploads(queue)
    app.state.on_stop = uploads.hurry

    def check_room() -> None:
        if places.locked():
            raise busy(f"All {queue} places in the queue are taken.")

    async def authorised(http: HttpRequest) -> None:
        scheme, _, given = http.headers.get("authorization", "").partition(" ")
        if key and not (
            scheme.lower() == "bearer"
            and secrets.compare_digest(given.strip().encode(), key.encode())
        ):
            message = "Send this server's key as `Authorization: Bearer KEY`."
            raise refusal(401, "authentication_error", message, {"WWW-Authenticate": "Bearer"})

    @app.post("/v1/systemone", dependencies=[Depends(authorised)])
    async def system_one(http: HttpRequest) -> JSONResponse:
        try:
            check_room()  # before the body, which a full server need not read
            body = await uploads.read(http)
            check_room()
            async with places:
                encoding = http.headers.get("content-encoding", "")
                request = await asyncio.to_thread(parse_request, body, encoding, decider.limits)
                response = await _while_connected(http, decider, request)
        except TooLongError as error:
            raise too_many_tokens(decider.limits) from error
        except InputError as error:
            raise refusal(400, "api_usage_error", str(error)) from error
        except ClientDisconnect as error:
            raise refusal(_HUNG_UP, "api_usage_error", "The client hung up.") from error
        return _reply(_on_the_wire(response, decimals=2 if decider.billed else None))

    @app.get("/v1/models", dependencies=[Depends(authorised)])
    async def models() -> JSONResponse:
        description = f"{decider.name} on decidedly's embedded engine. Any model name reaches it."
        names = (source, "jev-latest")
        listed = [
            {"name": n, "description": description, "release_date": _RELEASE_DATE} for n in names
        ]
        return _reply({"models": listed})

    @app.get("/health")
    async def health() -> JSONResponse:
        return _reply({"status": "ok", "model": decider.name})

    @app.exception_handler(Refusal)
    async def refused(_: HttpRequest, error: Refusal) -> JSONResponse:
        return _reply({"detail": error.detail}, error.status, error.headers)

    @app.exception_handler(HTTPException)
    async def no_such_route(http: HttpRequest, error: HTTPException) -> JSONResponse:
        message = (
            f"{error.detail}. The routes are POST /v1/systemone, GET /v1/models and GET /health."
        )
        return await refused(
            http, refusal(error.status_code, "api_usage_error", message, error.headers)
        )

    @app.exception_handler(Exception)
    async def failed(http: HttpRequest, _: Exception) -> JSONResponse:
        return await refused(http, refusal(500, "api_error", "The server failed; see its log."))

    return app


async def _while_connected(http: HttpRequest, decider: Decider, request: Request) -> Response:
    """Decide, but drop the work, queued or running, if the client goes away."""
    deciding = asyncio.ensure_future(decider.decide(request))
    hung_up = asyncio.ensure_future(http.receive())  # after the body, only a disconnect can come
    try:
        await asyncio.wait([deciding, hung_up], return_when=asyncio.FIRST_COMPLETED)
        if not deciding.done():
            raise ClientDisconnect
        return deciding.result()
    finally:
        deciding.cancel()
        hung_up.cancel()


def _on_the_wire(response: Response, decimals: int | None) -> dict[str, Any]:
    body = response.model_dump(mode="json")
    for answer in body["answers"].values():
        for derived in answer.keys() & {"score", "confidence"} if decimals else ():
            answer[derived] = round(answer[derived], decimals)
    return body


def _reply(body: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> JSONResponse:
    request_id = {"x-typesafe-request-id": f"req_{secrets.token_hex(12)}"}
    return JSONResponse(body, status, {**(headers or {}), **request_id})
