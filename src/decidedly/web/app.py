"""The page's web application. Its routes are private: the page and its server ship together."""

import asyncio
import mimetypes
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from decidedly.checks import check_text
from decidedly.errors import InputError
from decidedly.models.resolving import ResolvedModel
from decidedly.running.budget import Budget
from decidedly.running.composition import compose_job
from decidedly.running.events import Event, Finished
from decidedly.running.runner import Runner
from decidedly.running.traces import parse_trace, result_of, trace_line
from decidedly.tasks.choose.decision import MAX_INTENT_CHARS
from decidedly.tasks.compose.job import CompositionJob
from decidedly.web import bodies, choice_view, pick_view
from decidedly.web.access import TokenGuard
from decidedly.web.config import page_config
from decidedly.web.error_messages import page_message
from decidedly.web.guard import SameOriginGuard, error_response
from decidedly.web.page_models import PageModels
from decidedly.web.streams import JSON_LINES, ActiveRuns, RunCommand, StreamedRun
from decidedly.web.table.routes import table_routes

STATIC = Path(__file__).with_name("static")


def create_app(models: PageModels, budget: Budget, token: str) -> Starlette:
    """Return the application that serves the page. The budget applies to each run by itself.

    Anyone on the machine may fetch the static files. Everything else needs the token.
    """
    # Windows may have .js registered as plain text, and browsers refuse such a module.
    mimetypes.add_type("text/javascript", ".js")
    runs = ActiveRuns()
    app = Starlette()
    app.add_middleware(SameOriginGuard)
    app.mount("/api", create_api(models, budget, runs, token))
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    app.state.on_stop = runs.stop_all  # a paused run's response would never end by itself
    return app


def create_api(models: PageModels, budget: Budget, runs: ActiveRuns, token: str) -> FastAPI:
    """Return the application that answers under /api."""
    api = FastAPI(openapi_url=None)
    api.add_middleware(TokenGuard, token=token)
    api.include_router(_model_routes(models, budget, runs))
    api.include_router(_file_routes())
    api.include_router(table_routes(models, budget, runs))
    for error_type in (InputError, HTTPException, RequestValidationError, ClientDisconnect):
        api.add_exception_handler(error_type, _refuse)

    @api.get("/token", status_code=204)
    async def check_token() -> None:
        """Tell the page that its token is the right one, which it must be to come this far."""

    return api


def _model_routes(models: PageModels, budget: Budget, runs: ActiveRuns) -> APIRouter:
    """Return the routes that list and run models.

    Each checks its input before it starts a run, so that a mistake gets a status in the 400s and
    not a stream that fails.
    """
    routes = APIRouter()

    def stream_one_answer(
        http: Request, model: ResolvedModel, decide: Callable[[Runner], Awaitable[object]]
    ) -> Response:
        async def load_and_decide(run: StreamedRun) -> None:
            async with Runner.open(model, budget, run.progress) as runner:
                run.send("loaded")
                run.send("answered", answer=await decide(runner))

        return runs.start(http, load_and_decide)

    @routes.get("/config")
    def config() -> dict[str, Any]:
        return page_config(models)

    @routes.post("/compose")
    async def compose(http: Request) -> Response:
        body = await bodies.read_body(http, bodies.ComposeBody)
        model = models.find(body.model)
        prefix = body.steering.prefix(body.composer) if body.steering else None
        job = CompositionJob.of(
            body.composer,
            body.question,
            body.settings,
            history=body.history,
            prefix=prefix.text if prefix else "",
            seed=body.seed,
        )

        async def compose_reply(run: StreamedRun) -> None:
            def send_event(event: Event) -> None:
                run.send_line(trace_line(prefix.amend(event) if prefix else event))

            await compose_job(
                replace(job, steered=prefix is not None),
                model,
                budget,
                on_event=send_event,
                progress=run.progress,
                gate=run.wait_while_paused,
            )

        return runs.start(http, compose_reply, paused=body.paused)

    @routes.post("/choose")
    async def choose(http: Request) -> Response:
        body = await bodies.read_body(http, bodies.ChooseBody)
        model = models.find(body.model)
        check_text(body.intent, "intent", MAX_INTENT_CHARS)
        if body.options:
            menu = await asyncio.to_thread(choice_view.parse_menu, body.options)
        else:
            menu = choice_view.reading_menu()
        return stream_one_answer(http, model, partial(choice_view.choose, body.intent, menu))

    @routes.post("/pick")
    async def pick(http: Request) -> Response:
        body = await bodies.read_body(http, bodies.PickBody)
        model = models.find(body.model)
        job = await asyncio.to_thread(pick_view.job_of, body)
        return stream_one_answer(http, model, partial(pick_view.pick, job))

    @routes.post("/runs/{run_id}/{command}", status_code=204)
    async def control_run(run_id: str, command: RunCommand) -> None:
        runs.control(run_id, command)

    return routes


def _file_routes() -> APIRouter:
    """Return the routes that open a file. The body is the file, and `name` is never a path."""
    routes = APIRouter()

    @routes.post("/options")
    async def open_options(http: Request, name: str) -> dict[str, Any]:
        file = await bodies.read_document(http, name, "a menu")
        menu = await asyncio.to_thread(choice_view.parse_menu, file)
        return {"file": file, "fields": choice_view.describe_menu(menu)}

    @routes.post("/schema")
    async def open_schema(http: Request, name: str) -> dict[str, Any]:
        file = await bodies.read_document(http, name, "a schema")
        spec = await asyncio.to_thread(pick_view.parse_schema, file)
        return {"file": file, "fields": pick_view.describe_fields(spec)}

    @routes.post("/trace")
    async def open_trace(http: Request, name: str) -> Response:
        content = await bodies.read_bytes(http, name, bodies.MAX_TRACE_BYTES)
        lines = await asyncio.to_thread(_completed_trace, content, name)
        return Response(lines, media_type=JSON_LINES)

    return routes


def _completed_trace(content: bytes, name: str) -> str:
    """Check a trace and return its lines, with a final event added if it was cut short."""
    events = parse_trace(bodies.decode_upload(content, name, "a trace"), name)
    if not isinstance(events[-1], Finished):
        events.append(Finished(result=result_of(events)))
    return "".join(map(trace_line, events))


def _refuse(_: Request, error: Exception) -> Response:
    """Answer a request that could not be carried out, with a reason that the page can show."""
    match error:
        case InputError():
            return error_response(400, page_message(error))
        case HTTPException():
            return error_response(error.status_code, error.detail)
        case RequestValidationError():
            problem = error.errors()[0]
            return error_response(400, f"Bad request: {problem['loc'][-1]}: {problem['msg']}.")
    return error_response(400, "The request was cut short.")
