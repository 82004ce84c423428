"""The Table view's routes."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fastapi import APIRouter, Request

from decidedly.files.tables import open_table
from decidedly.running.budget import Budget
from decidedly.web import bodies
from decidedly.web.offer import Offer
from decidedly.web.streams import Runs


def table_routes(offer: Offer, budget: Budget, runs: Runs) -> APIRouter:
    routes = APIRouter(prefix="/tables")

    @routes.post("")
    async def add(http: Request, name: str) -> dict[str, Any]:
        content = await bodies.read_bytes(http, name, bodies.MAX_BODY_BYTES)
        with TemporaryDirectory() as folder:
            (path := Path(folder, "table")).write_bytes(content)
            with open_table(path) as table:
                return {"columns": table.columns, "size": table.size}

    return routes
