"""The page's routes. They are private: the page and the server always ship together."""

import asyncio
import mimetypes
from dataclasses import replace
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from decidedly.checks import check_text
from decidedly.errors import InputError
from decidedly.running.budget import Budget
from decidedly.running.composition import compose_job
from decidedly.running.events import Finished
from decidedly.running.runner import Runner
from decidedly.running.traces import parse_trace, result_of, trace_line
from decidedly.tasks.choose.decision import MAX_INTENT_CHARS
from decidedly.tasks.compose.job import CompositionJob
from decidedly.web import bodies, choice_view, pick_view
from decidedly.web.guard import Guard, refusal
from decidedly.web.offer import PageModels
from decidedly.web.steering import Opening
from decidedly.web.streams import JSON_LINES, Order, Run, Runs
from decidedly.web.table.routes import table_routes
from decidedly.web.wording import explained

STATIC = Path(__file__).with_name("static")


def create_app(offer: PageModels, budget: Budget, runs: Runs) -> FastAPI:
    """`budget` applies to each run."""
    # Windows may have .js registered as plain text, and browsers refuse such a module.
    mimetypes.add_type("text/javascript", ".js")
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard)
    app.include_router(_model_routes(offer, budget, runs), prefix="/api")
    app.include_router(_file_routes(), prefix="/api")
    app.include_router(table_routes(offer, budget, runs), prefix="/api")
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    for kind in (InputError, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)
    return app


def _model_routes(offer: PageModels, budget: Budget, runs: Runs) -> APIRouter:
    """Each checks its input first, so that a mistake gets a 4xx and not a stream that fails."""
    routes = APIRouter()

    @routes.get("/offer")
    def describe() -> dict[str, Any]:
        return offer.described() | {"reading_menu": choice_view.outline(choice_view.reading_menu())}

    @routes.post("/compose")
    async def compose(http: Request) -> Response:
        body = await bodies.read_body(http, bodies.ComposeBody)
        model = offer.model(body.model)
        opening = body.turning.opening(body.composer) if body.turning else Opening()
        job = CompositionJob.of(
            body.composer,
            body.question,
            body.settings,
            history=body.history,
            prefix=opening.text,
            seed=body.seed,
        )

        async def work(run: Run) -> None:
            await compose_job(
                replace(job, steered=body.turning is not None),
                model,
                budget,
                on_event=lambda event: run.write(trace_line(opening.restored(event))),
                progress=run.progress,
                gate=run.gate,
            )

        return runs.stream(http, work, paused=body.paused)

    @routes.post("/choose")
    async def choose(http: Request) -> Response:
        body = await bodies.read_body(http, bodies.ChooseBody)
        model = offer.model(body.model)
        check_text(body.intent, "intent", MAX_INTENT_CHARS)
        menu = choice_view.reading_menu()
        if body.options:
            menu = await asyncio.to_thread(choice_view.uploaded_menu, body.options)

        async def work(run: Run) -> None:
            async with Runner.open(model, budget, run.progress) as runner:
                run.tell("loaded")
                run.tell("answered", answer=await choice_view.choose(body.intent, menu, runner))

        return runs.stream(http, work)

    @routes.post("/pick")
    async def pick(http: Request) -> Response:
        body = await bodies.read_body(http, bodies.PickBody)
        model, job = offer.model(body.model), pick_view.job_of(body)

        async def work(run: Run) -> None:
            async with Runner.open(model, budget, run.progress) as runner:
                run.tell("loaded")
                run.tell("answered", answer=await pick_view.pick(job, runner))

        return runs.stream(http, work)

    @routes.post("/runs/{run_id}/{order}", status_code=204)
    async def obey(run_id: str, order: Order) -> None:
        runs.obey(run_id, order)

    return routes


def _file_routes() -> APIRouter:
    """A file's bytes are the body. Its name is only for messages."""
    routes = APIRouter()

    @routes.post("/options")
    async def open_options(http: Request, name: str) -> dict[str, Any]:
        content = await bodies.read_bytes(http, name, bodies.MAX_OPTIONS_BYTES)
        file = bodies.OptionsFile(name=name, text=bodies.text_of(content, name, "a menu"))
        menu = await asyncio.to_thread(choice_view.uploaded_menu, file)
        return {"file": file, "fields": choice_view.outline(menu)}

    @routes.post("/trace")
    async def open_trace(http: Request, name: str) -> Response:
        content = await bodies.read_bytes(http, name, bodies.MAX_TRACE_BYTES)
        lines = await asyncio.to_thread(_whole_trace, content, name)
        return Response(lines, media_type=JSON_LINES)

    return routes


def _whole_trace(content: bytes, name: str) -> str:
    """The trace, checked, and given an ending if it was cut short."""
    events = parse_trace(bodies.text_of(content, name, "a trace"), name)
    if not isinstance(events[-1], Finished):
        events.append(Finished(result=result_of(events)))
    return "".join(map(trace_line, events))


def _refuse(_: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            return refusal(error.status_code, error.detail)
        case RequestValidationError():
            problem = error.errors()[0]
            return refusal(400, f"Bad request: {problem['loc'][-1]}: {problem['msg']}.")
    return refusal(400, explained(error))
