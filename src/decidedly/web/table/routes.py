"""The Table view's routes. Whatever reads a table does so off the event loop."""

import json
import mimetypes
from asyncio import to_thread
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Request, Response

from decidedly.errors import DecidedlyError, InputError, Setting
from decidedly.files.text import decode_text
from decidedly.running.budget import Budget, LimitError
from decidedly.tables.layout import Layout
from decidedly.tables.reading import read_table
from decidedly.tables.table import TableFile
from decidedly.web.bodies import MAX_DOCUMENT_BYTES, read_bytes
from decidedly.web.error_messages import page_message
from decidedly.web.page_models import PageModels
from decidedly.web.streams import ActiveRuns, StreamedRun
from decidedly.web.table import changes, view
from decidedly.web.table.document import TableDocument
from decidedly.web.table.downloads import DOWNLOADS
from decidedly.web.table.imports import LabelsFile, MergedLabels
from decidedly.web.table.jobs import answer_rows, teach_from_labels
from decidedly.web.table.questions import as_written
from decidedly.web.table.service import TableService, parse_questions_file
from decidedly.web.table.snapshot import TableSnapshot
from decidedly.web.table.storage import TableFolder, readings_of, stored_tables
from decidedly.web.table.teachings import with_taught_file

MAX_TABLE_BYTES = 32 * 2**20
MAX_TAUGHT_BYTES = 256 * 2**20

LayoutQuery = Annotated[Layout, Depends()]

# These are refused by name, since the table reader would advise saving them as UTF-8.
_MEDIA_TYPES = ("image/", "audio/", "video/", "application/pdf")
_JOBS: dict[str, Callable[[TableSnapshot, Budget, StreamedRun], Awaitable[None]]] = {
    "answering": answer_rows,
    "updating": partial(answer_rows, only_free=True),
    "teaching": teach_from_labels,
}


def table_routes(models: PageModels, budget: Budget, runs: ActiveRuns) -> APIRouter:
    """Return the routes under /tables. A `setup` parameter is the setup that the tab shows."""
    tables, routes = TableService(models), APIRouter()
    for group in (_opening_routes, _stored_routes, _change_routes, _import_routes):
        routes.include_router(group(tables), prefix="/tables")
    routes.include_router(_job_routes(tables, budget, runs), prefix="/tables")
    return routes


def _opening_routes(tables: TableService) -> APIRouter:
    """Return the routes that store a table, or store it again as read in another way."""
    routes = APIRouter()

    @routes.post("")
    async def add_table(http: Request, name: str, layout: LayoutQuery) -> Response:
        file = TableFile(name, await read_bytes(http, name, MAX_TABLE_BYTES))
        media_type, _ = mimetypes.guess_type(name)
        if media_type and media_type.startswith(_MEDIA_TYPES):
            raise InputError(f"{name} is not a table; open a CSV, Excel, Parquet or JSON file.")
        try:
            opened = await to_thread(tables.add, file, None if layout == Layout() else layout)
        except InputError as error:
            if not any(hasattr(layout, setting.name) for setting in error.settings):
                raise
            # The page then offers the settings that the message speaks of.
            reading = await to_thread(view.describe_reading, file, layout)
            return _json_response({"doubt": page_message(error), "reading": reading})
        return _json_response(opened._asdict())

    @routes.post("/sample")
    def add_sample() -> Response:
        return _json_response(tables.add_sample()._asdict())

    @routes.post("/{table_id}/reading")
    async def reread_table(table_id: str, layout: LayoutQuery) -> Response:
        with tables.reserved(table_id, "changing"):
            return _json_response((await to_thread(tables.reread, table_id, layout))._asdict())

    return routes


def _stored_routes(tables: TableService) -> APIRouter:
    """Return the routes that list, describe, download and delete tables."""
    routes = APIRouter()

    @routes.get("")
    def list_tables() -> Response:
        return _json_response([view.describe_folder(folder) for folder in stored_tables()])

    @routes.get("/{table_id}")
    def describe_table(table_id: str, setup: str = "") -> Response:
        # The job is read first: once it is gone, everything that it did has been stored.
        job = tables.job_on(table_id)
        snapshot = tables.snapshot(table_id)
        description = {**view.describe_table(snapshot), "job": job}
        if setup != snapshot.setup:  # otherwise the tab has these rows already
            description |= view.describe_rows(snapshot)
        return _json_response(description)

    @routes.get("/{table_id}/files/{kind}")
    def download(
        table_id: str, kind: Literal["table", "labels", "questions", "taught"], setup: str
    ) -> Response:
        file = DOWNLOADS[kind](tables.snapshot(table_id, setup))
        headers = {"X-Ending": file.name_ending}
        return Response(file.content, headers=headers, media_type="application/octet-stream")

    @routes.delete("/{table_id}", status_code=204)
    async def delete_table(table_id: str) -> None:
        with tables.reserved(table_id, "deleting"):
            await to_thread(TableFolder.find(table_id).delete)

    return routes


def _change_routes(tables: TableService) -> APIRouter:
    """Return the routes that change a table. During a job, only labels and the accuracy may."""
    routes = APIRouter()

    @routes.post("/{table_id}/label")
    def set_label(table_id: str, change: changes.LabelChange) -> dict[str, Any]:
        updated = tables.update(
            table_id, None, lambda snapshot: changes.with_label(snapshot.document, change)
        )
        return view.describe_labelling(updated)

    @routes.post("/{table_id}/move", status_code=204)
    def move_labels(table_id: str, setup: str, move: changes.LabelMove) -> None:
        tables.update(table_id, setup, partial(changes.with_moved_labels, move=move))

    @routes.post("/{table_id}/use", status_code=204)
    async def use_teaching(table_id: str, setup: str, use: changes.TeachingUse) -> None:
        apply = partial(changes.with_teaching_use, use=use)
        with tables.reserved(table_id, "changing"):
            await to_thread(tables.update, table_id, setup, apply)

    @routes.post("/{table_id}/settings")
    async def change_settings(
        table_id: str, setup: str, change: changes.SettingsChange
    ) -> Response:
        only_accuracy = change.model_fields_set <= {"accuracy"}
        apply = partial(changes.with_settings, change=change)
        with nullcontext() if only_accuracy else tables.reserved(table_id, "changing"):
            return await to_thread(_update_with_notices, tables, table_id, setup, apply)

    return routes


def _import_routes(tables: TableService) -> APIRouter:
    """Return the routes that take a file of questions, of labels, or of what was taught."""
    routes = APIRouter()

    @routes.post("/forms")
    async def read_questions(http: Request, name: str) -> Response:
        content = await read_bytes(http, name, MAX_DOCUMENT_BYTES)
        if not name.lower().endswith((".json", ".yaml", ".yml")):
            raise InputError(f"{name} cannot hold questions; load a JSON or YAML file.")
        questions = await to_thread(parse_questions_file, decode_text(content, name), name)
        return _json_response(
            [view.describe_form(*entry) for entry in as_written(questions).items()]
        )

    @routes.post("/{table_id}/labels")
    async def load_labels(
        http: Request, table_id: str, name: str, certain: bool = False, overwrite: bool = False
    ) -> Response:
        """Merge a file's labels. Unless `certain`, reply null to one that seems to be a table."""
        file = TableFile(name, await read_bytes(http, name, MAX_TABLE_BYTES))
        if not certain and not await to_thread(_is_only_labels, tables.snapshot, table_id, file):
            return _json_response(None)
        results: list[MergedLabels] = []

        def merge(snapshot: TableSnapshot) -> TableDocument:
            results.append(LabelsFile(snapshot, read_table(file)).merged(overwrite=overwrite))
            return results[0].document

        await to_thread(tables.update, table_id, None, merge)
        return _json_response({"notices": results[0].notices, "differing": results[0].differing})

    @routes.post("/{table_id}/taught")
    async def load_taught(http: Request, table_id: str, setup: str, name: str) -> Response:
        content = await read_bytes(http, name, MAX_TAUGHT_BYTES)
        apply = partial(with_taught_file, file_name=name, content=content)
        with tables.reserved(table_id, "changing"):
            return await to_thread(_update_with_notices, tables, table_id, setup, apply)

    return routes


def _is_only_labels(
    snapshot_of: Callable[[str], TableSnapshot], table_id: str, file: TableFile
) -> bool:
    if readings_of(file):
        return False  # this very file has been opened as a table
    try:
        return LabelsFile(snapshot_of(table_id), read_table(file)).is_only_labels
    except InputError:
        return False


def _update_with_notices(
    tables: TableService,
    table_id: str,
    setup: str,
    change: Callable[[TableSnapshot], tuple[TableDocument, list[str]]],
) -> Response:
    """Store the document that `change` returns, and reply with its notices."""
    notices = []

    def apply(snapshot: TableSnapshot) -> TableDocument:
        document, new_notices = change(snapshot)
        notices.extend(new_notices)
        return document

    tables.update(table_id, setup, apply)
    return _json_response({"notices": notices})


def _job_routes(tables: TableService, budget: Budget, runs: ActiveRuns) -> APIRouter:
    """Return the route that starts a job, and streams its progress."""
    routes = APIRouter()

    @routes.post("/{table_id}/jobs/{job}")
    async def start_job(
        http: Request, table_id: str, job: Literal["answering", "updating", "teaching"], setup: str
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
