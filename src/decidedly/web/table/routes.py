"""The Table view's routes. Whatever reads a table does so off the event loop."""

import json
import mimetypes
from asyncio import to_thread
from contextlib import nullcontext
from functools import partial
from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from decidedly.errors import DecidedlyError, InputError, Setting
from decidedly.files.outputs import encoded
from decidedly.files.text import decode_text
from decidedly.running.budget import Budget, LimitError
from decidedly.web.bodies import MAX_DOCUMENT_BYTES, read_bytes
from decidedly.web.page_models import PageModels
from decidedly.web.streams import ActiveRuns, StreamedRun
from decidedly.web.table import changes, view
from decidedly.web.table.document import TableDocument
from decidedly.web.table.downloads import DOWNLOADS
from decidedly.web.table.jobs import answer_rows, teach_from_labels
from decidedly.web.table.service import TableService, parse_questions_file
from decidedly.web.table.snapshot import TableSnapshot
from decidedly.web.table.storage import TableFolder, stored_tables

MAX_TABLE_BYTES = 32 * 2**20

# These are refused by name, since the table reader would advise saving them as UTF-8.
_MEDIA_TYPES = ("image/", "audio/", "video/", "application/pdf")
_JOBS = {"answering": answer_rows, "teaching": teach_from_labels}


def table_routes(models: PageModels, budget: Budget, runs: ActiveRuns) -> APIRouter:
    """Return the routes under /tables. A `setup` parameter is the setup that the tab shows."""
    tables, routes = TableService(models), APIRouter()
    routes.include_router(_storage_routes(tables), prefix="/tables")
    routes.include_router(_change_routes(tables), prefix="/tables")
    routes.include_router(_job_routes(tables, budget, runs), prefix="/tables")
    return routes


def _storage_routes(tables: TableService) -> APIRouter:
    """Return the routes that list, add, describe, download and delete tables."""
    routes = APIRouter()

    @routes.get("")
    def list_tables() -> Response:
        return _json_response([view.describe_folder(folder) for folder in stored_tables()])

    @routes.post("")
    async def add_table(http: Request, name: str) -> dict[str, str]:
        content = await read_bytes(http, name, MAX_TABLE_BYTES)
        media_type, _ = mimetypes.guess_type(name)
        if media_type and media_type.startswith(_MEDIA_TYPES):
            raise InputError(f"{name} is not a table; open a CSV, TSV or JSON Lines file.")
        folder = await to_thread(tables.add, name, content)
        return {"id": folder.id}

    @routes.post("/sample")
    def add_sample() -> dict[str, str]:
        return {"id": tables.add_sample().id}

    @routes.get("/{table_id}")
    def describe_table(table_id: str, setup: str = "") -> Response:
        # The job is read first: once it is gone, everything that it did has been stored.
        job = tables.job_on(table_id)
        snapshot = tables.snapshot(table_id)
        description = {**view.describe_table(snapshot), "job": job}
        if setup != snapshot.setup:  # otherwise the tab has these rows already
            description["rows"] = view.describe_rows(snapshot)
        return _json_response(description)

    @routes.get("/{table_id}/files/{kind}")
    def download(
        table_id: str, kind: Literal["table", "labels", "questions", "taught"], setup: str
    ) -> Response:
        file = DOWNLOADS[kind](tables.snapshot(table_id, setup))
        headers = {"X-Ending": file.name_ending}
        return Response(encoded(file.text), headers=headers, media_type="application/octet-stream")

    @routes.delete("/{table_id}", status_code=204)
    async def delete_table(table_id: str) -> None:
        with tables.reserved(table_id, "deleting"):
            await to_thread(TableFolder.find(table_id).delete)

    return routes


def _change_routes(tables: TableService) -> APIRouter:
    """Return the routes that change a table. During a job, only labels and the accuracy may."""
    routes = APIRouter()

    @routes.post("/{table_id}/label")
    def set_label(table_id: str, setup: str, change: changes.LabelChange) -> dict[str, bool]:
        updated = tables.update(
            table_id, setup, lambda snapshot: changes.with_label(snapshot.document, change)
        )
        return {"relabelled": view.is_relabelled(updated)}

    @routes.post("/{table_id}/settings", status_code=204)
    async def change_settings(table_id: str, setup: str, change: changes.SettingsChange) -> None:
        only_accuracy = change.model_fields_set <= {"accuracy"}
        apply = partial(changes.with_settings, change=change)
        with nullcontext() if only_accuracy else tables.reserved(table_id, "changing"):
            await to_thread(tables.update, table_id, setup, apply)

    @routes.post("/{table_id}/questions", status_code=204)
    async def load_questions(http: Request, table_id: str, setup: str, name: str) -> None:
        content = await read_bytes(http, name, MAX_DOCUMENT_BYTES)
        if not name.lower().endswith((".json", ".yaml", ".yml")):
            raise InputError(f"{name} cannot hold questions; load a JSON or YAML file.")
        text = decode_text(content, name)

        def apply(snapshot: TableSnapshot) -> TableDocument:
            questions = parse_questions_file(text, name)
            return changes.with_questions(snapshot.document, snapshot.table, questions)

        with tables.reserved(table_id, "changing"):
            await to_thread(tables.update, table_id, setup, apply)

    return routes


def _job_routes(tables: TableService, budget: Budget, runs: ActiveRuns) -> APIRouter:
    """Return the route that starts answering or teaching, and streams its progress."""
    routes = APIRouter()

    @routes.post("/{table_id}/jobs/{job}")
    async def start_job(
        http: Request, table_id: str, job: Literal["answering", "teaching"], setup: str
    ) -> Response:
        # The body is unused, but it must be read before a disconnection can be noticed.
        await read_bytes(http, "The request", MAX_DOCUMENT_BYTES)
        TableFolder.find(table_id)  # a deleted table gets a 404, and not a stream that fails

        async def run_job(run: StreamedRun) -> None:
            with tables.reserved(table_id, job):
                snapshot = await to_thread(tables.snapshot, table_id, setup)
                run.send("started", answers_key=snapshot.answers_key)
                try:
                    await _JOBS[job](snapshot, budget, run)
                except LimitError as error:
                    raise DecidedlyError(
                        "What is done is kept; run again to go on. This run reached its limit, ",
                        Setting(error.limit),
                        ".",
                    ) from error

        return runs.start(http, run_job)

    return routes


def _json_response(content: Any) -> Response:
    """Return JSON without FastAPI's encoder, which is slow and fails on a lone surrogate."""
    return Response(json.dumps(content, separators=(",", ":")), media_type="application/json")
