"""The Table view's routes. Whatever reads a table does so off the event loop."""

import json
import mimetypes
from asyncio import to_thread
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from decidedly.errors import DecidedlyError, InputError
from decidedly.files.outputs import encoded
from decidedly.files.text import decode_text
from decidedly.running.budget import Budget
from decidedly.web.bodies import MAX_OPTIONS_BYTES, read_bytes
from decidedly.web.offer import PageModels
from decidedly.web.streams import Run, Runs
from decidedly.web.table import changes, view
from decidedly.web.table.desk import Desk, questions_of
from decidedly.web.table.downloads import DOWNLOADS
from decidedly.web.table.runs import answer, teach
from decidedly.web.table.sheet import Sheet
from decidedly.web.table.shelf import Folder, folders
from decidedly.web.table.wording import in_page_words
from decidedly.web.table.work import Work

MAX_TABLE_BYTES = 32 * 2**20

# The table reader would advise saving these as UTF-8.
_MEDIA = ("image/", "audio/", "video/", "application/pdf")
_JOBS: dict[str, Callable[[Sheet, Budget, Run], Awaitable[None]]] = {
    "answering": answer,
    "teaching": teach,
}


def table_routes(offer: PageModels, budget: Budget, runs: Runs) -> APIRouter:
    desk, routes = Desk(offer), APIRouter()
    for each in (_shelf_routes(desk), _change_routes(desk), _job_routes(desk, budget, runs)):
        routes.include_router(each, prefix="/tables")
    return routes


def _shelf_routes(desk: Desk) -> APIRouter:
    routes = APIRouter()

    @routes.get("")
    def list_all() -> Response:
        return _json([view.listed(folder) for folder in folders()])

    @routes.post("")
    async def add(http: Request, name: str) -> dict[str, str]:
        content = await read_bytes(http, name, MAX_TABLE_BYTES)
        if (mimetypes.guess_type(name)[0] or "").startswith(_MEDIA):
            raise InputError(f"{name} is not a table; open a CSV, TSV or JSON Lines file.")
        return {"id": (await to_thread(desk.add, name, content)).id}

    @routes.post("/sample")
    def add_sample() -> dict[str, str]:
        return {"id": desk.add_sample().id}

    @routes.get("/{table_id}")
    def describe(table_id: str, known: str = "") -> Response:
        """The rows are left out for a page that has them, under the setup that it knows."""
        job = desk.jobs.get(table_id)  # read first: once it is gone, all that it did is stored
        sheet = desk.sheet(table_id)
        rows = {} if known == sheet.setup else {"rows": view.rows_of(sheet)}
        return _json({**view.state_of(sheet), **rows, "job": job})

    @routes.get("/{table_id}/files/{kind}")
    def download(
        table_id: str, kind: Literal["table", "labels", "questions", "taught"], setup: str
    ) -> Response:
        file = DOWNLOADS[kind](desk.sheet(table_id, setup))
        headers = {"X-Ending": file.ending}
        return Response(encoded(file.text), headers=headers, media_type="application/octet-stream")

    @routes.delete("/{table_id}", status_code=204)
    async def delete(table_id: str) -> None:
        with desk.held(table_id, "deleting"):
            await to_thread(Folder.of(table_id).delete)

    return routes


def _change_routes(desk: Desk) -> APIRouter:
    """Labels and the accuracy may change during a job. What the job rests on may not."""
    routes = APIRouter()

    @routes.post("/{table_id}/label")
    def label(table_id: str, setup: str, given: changes.Label) -> dict[str, bool]:
        sheet = desk.change(table_id, setup, lambda it: changes.with_label(it.work, given))
        return {"relabelled": view.is_relabelled(sheet)}

    @routes.post("/{table_id}/settings", status_code=204)
    async def settle(table_id: str, setup: str, given: changes.Settings) -> None:
        harmless = given.model_fields_set <= {"accuracy"}
        with nullcontext() if harmless else desk.held(table_id, "changing"):
            await to_thread(
                desk.change, table_id, setup, lambda it: changes.with_settings(it, given)
            )

    @routes.post("/{table_id}/questions", status_code=204)
    async def load_questions(http: Request, table_id: str, setup: str, name: str) -> None:
        content = await read_bytes(http, name, MAX_OPTIONS_BYTES)
        if not name.lower().endswith((".json", ".yaml", ".yml")):
            raise InputError(f"{name} cannot hold questions; load a JSON or YAML file.")
        text = decode_text(content, name)

        def loaded(sheet: Sheet) -> Work:
            return changes.with_questions(sheet.work, sheet.table, questions_of(text, name))

        with desk.held(table_id, "changing"):
            await to_thread(desk.change, table_id, setup, loaded)

    return routes


def _job_routes(desk: Desk, budget: Budget, runs: Runs) -> APIRouter:
    routes = APIRouter()

    @routes.post("/{table_id}/jobs/{job}")
    async def start(
        http: Request, table_id: str, job: Literal["answering", "teaching"], setup: str
    ) -> Response:
        await read_bytes(http, "The request", MAX_OPTIONS_BYTES)
        Folder.of(table_id)

        async def work(run: Run) -> None:
            try:
                with desk.held(table_id, job):
                    sheet = await to_thread(desk.sheet, table_id, setup)
                    run.tell("started", key=sheet.key)
                    await _JOBS[job](sheet, budget, run)
            except DecidedlyError as error:
                run.tell("failed", error=in_page_words(error))

        return runs.stream(http, work)

    return routes


def _json(content: Any) -> Response:
    """FastAPI's own encoder is slow over so many cells, and fails on a lone surrogate."""
    return Response(json.dumps(content, separators=(",", ":")), media_type="application/json")
