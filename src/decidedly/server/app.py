"""The routes: POST /v1/systemone, GET /v1/models and GET /health."""

import asyncio
import logging
import secrets
from collections.abc import Mapping
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import JSONResponse
from starlette.routing import Route

from decidedly.errors import InputError, ModelError, Setting, TooLongError
from decidedly.flag_names import as_flag
from decidedly.models.interfaces import Decider
from decidedly.protocol.answers import Response
from decidedly.protocol.questions import Request
from decidedly.server.bodies import parse_request
from decidedly.server.refusals import Refusal, busy, refusal, too_long
from decidedly.server.uploads import Uploads

_HUNG_UP = 499
# The protocol wants a date for each model, and a checkpoint carries none: this is the engine's.
_RELEASE_DATE = "2026-12-25"
_ROUTES = "The routes are POST /v1/systemone, GET /v1/models and GET /health."

_log = logging.getLogger(__name__)


def create_app(
    decider: Decider, source: str, *, key: str | None, queue: int, hosted: bool = False
) -> Starlette:
    """`source` is the name that the decider's replies give. `app.state.decider` may be replaced.

    `queue` bounds the requests that are running or waiting; the decider takes them in turn.
    """
    places = asyncio.Semaphore(queue)
    uploads = Uploads(queue)

    def check_room() -> None:
        if places.locked():
            raise busy(f"All {queue} places in the queue are taken.")

    async def system_one(http: HttpRequest) -> JSONResponse:
        _check_caller(http, key, hosted)
        decider: Decider = app.state.decider
        try:
            check_room()  # before the body, which a full server need not read
            body = await uploads.read(http)
            check_room()
            async with places:
                encoding = http.headers.get("content-encoding", "")
                request = await asyncio.to_thread(parse_request, body, encoding, decider.limits)
                response = await _while_connected(http, decider, request)
        except TooLongError as error:
            raise too_long(error.worded(_as_serve_flag)) from error
        except InputError as error:
            raise refusal(400, "api_usage_error", error.worded(_as_serve_flag)) from error
        except ModelError as error:
            message = error.worded(_as_serve_flag)
            _log.warning("%s", message)
            raise refusal(502 if hosted else 500, "api_error", message) from error
        except ClientDisconnect as error:
            raise refusal(_HUNG_UP, "api_usage_error", "The client hung up.") from error
        return _reply(_on_the_wire(response))

    async def models(http: HttpRequest) -> JSONResponse:
        _check_caller(http, key, hosted)
        description = f"{app.state.decider.name}, served by decidedly. Any model name reaches it."
        listed = [
            {"name": name, "description": description, "release_date": _RELEASE_DATE}
            for name in dict.fromkeys([source, "jev-latest"])
        ]
        return _reply({"models": listed})

    async def health(_: HttpRequest) -> JSONResponse:
        return _reply({"status": "ok", "model": app.state.decider.name})

    app = Starlette(
        routes=[
            Route("/v1/systemone", system_one, methods=["POST"]),
            Route("/v1/models", models),
            Route("/health", health),
        ],
        exception_handlers=dict.fromkeys([Refusal, HTTPException, Exception], _refused),
    )
    app.state.decider, app.state.on_stop = decider, uploads.hurry
    return app


def _as_serve_flag(setting: Setting) -> str:
    """Name a setting as `serve` does, whose own key variable is the one demanded of clients."""
    return "--model-key-env" if setting.name == "key_env" else as_flag(setting)


def _check_caller(http: HttpRequest, key: str | None, hosted: bool) -> None:
    scheme, _, given = http.headers.get("authorization", "").partition(" ")
    if key and not (
        scheme.lower() == "bearer" and secrets.compare_digest(given.strip().encode(), key.encode())
    ):
        message = "Send this server's key as `Authorization: Bearer KEY`."
        raise refusal(401, "authentication_error", message, {"WWW-Authenticate": "Bearer"})
    # Any page in the user's browser can post to loopback, and would spend their credit.
    if hosted and not key and "origin" in http.headers:
        message = "A web page may reach a hosted model only if serve has --key."
        raise refusal(403, "authentication_error", message)


async def _refused(_: HttpRequest, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        message = f"{error.detail}. {_ROUTES}"
        error = refusal(error.status_code, "api_usage_error", message, error.headers)
    if not isinstance(error, Refusal):
        error = refusal(500, "api_error", "The server failed; see its log.")
    return _reply({"detail": error.detail}, error.status, error.headers)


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


def _on_the_wire(response: Response) -> dict[str, Any]:
    """Where probabilities come in hundredths, as Jev's do, so does what is derived from them."""
    body = response.model_dump(mode="json")
    for answer in body["answers"].values():
        if all(share == round(share, 2) for share in answer.get("probabilities", {}).values()):
            for derived in answer.keys() & {"score", "confidence"}:
                answer[derived] = round(answer[derived], 2)
    return body


def _reply(body: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> JSONResponse:
    request_id = {"x-typesafe-request-id": f"req_{secrets.token_hex(12)}"}
    return JSONResponse(body, status, {**(headers or {}), **request_id})
