"""The routes: a POST for each wire format, GET /v1/models and GET /health."""

from dataclasses import dataclass

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request as HttpRequest
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from decidedly.models.jev import LATEST
from decidedly.server.api_errors import ApiError
from decidedly.server.dispatcher import Dispatcher
from decidedly.server.openai_decisions import OPENAI_DECISIONS
from decidedly.server.replies import json_reply
from decidedly.server.system_one import SYSTEM_ONE
from decidedly.server.wire_format import WireFormat

WIRE_FORMATS = (SYSTEM_ONE, OPENAI_DECISIONS)

# The protocol wants a date for each model, and a checkpoint carries none: this is the engine's.
_RELEASE_DATE = "2026-12-25"


def create_app(dispatcher: Dispatcher, listed_name: str) -> Starlette:
    """Return the application. `listed_name` is the model's name in GET /v1/models."""

    async def list_models(http: HttpRequest) -> JSONResponse:
        dispatcher.access.check(http.headers)
        served = dispatcher.responder.name
        description = f"{served}, served by decidedly. Any model name reaches it."
        models = [
            {"name": name, "description": description, "release_date": _RELEASE_DATE}
            for name in dict.fromkeys([listed_name, LATEST])
        ]
        return json_reply({"models": models})

    async def report_health(http: HttpRequest) -> JSONResponse:
        dispatcher.access.check_site(http.headers)
        return json_reply({"status": "ok", "model": dispatcher.responder.name})

    routes = [
        Route(wire.path, _DecisionEndpoint(dispatcher, wire), methods=["POST"])
        for wire in WIRE_FORMATS
    ]
    routes += [Route("/v1/models", list_models), Route("/health", report_health)]
    handlers = {ApiError: _error_reply, HTTPException: _error_reply, Exception: _error_reply}
    app = Starlette(routes=routes, exception_handlers=handlers)
    app.state.on_stop = dispatcher.uploads.shorten_deadlines
    return app


@dataclass(frozen=True)
class _DecisionEndpoint:
    """A wire format's route. It is a bare ASGI application, so that it can send a reply slowly."""

    dispatcher: Dispatcher
    wire: WireFormat

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.dispatcher.dispatch(self.wire, HttpRequest(scope, receive), send)


async def _error_reply(http: HttpRequest, error: Exception) -> JSONResponse:
    """Return the reply for an error that the dispatcher did not handle, in System One's shape."""
    if isinstance(error, HTTPException):
        posts = ", ".join(f"POST {wire.path}" for wire in WIRE_FORMATS)
        message = f"{error.detail}. The routes are {posts}, GET /v1/models and GET /health."
        error = ApiError(error.status_code, message, headers=error.headers)
    if not isinstance(error, ApiError):
        error = ApiError(500, "The server failed; see its log.")
    return json_reply(SYSTEM_ONE.write_error(error), error.status, error.headers)
