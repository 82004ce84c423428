"""Asks a GGUF file through llama-server, by the route that suits the model."""

import asyncio
from dataclasses import replace
from typing import Self

import httpx2

from decidedly.errors import UnreachableError
from decidedly.models.endpoints import Endpoint
from decidedly.models.interfaces import ServerDecider
from decidedly.models.llama_cpp.files import gguf_path, is_decision_model
from decidedly.models.llama_cpp.server import (
    HOW_TO_INSTALL,
    LlamaServer,
    ServerSettings,
    acquire_server,
    find_program,
    release_server,
)
from decidedly.models.model import Model
from decidedly.progress import Progress
from decidedly.protocol.answers import Response
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Request

# Each slot holds a whole context in memory, which for a model of 3 GB is over half a gigabyte.
_SLOTS = 2
_CONTEXT_TOKENS = 8192


class LlamaCppDecider:
    """Asks a decision model at `/v1/systemone`, and any other by its log-probabilities."""

    billed = True

    def __init__(self, client: ServerDecider, server: LlamaServer) -> None:
        self.name = client.name
        self._client = client
        self._server = server

    @property
    def limits(self) -> Limits:
        """The limits of the route, which may fall as the server refuses requests."""
        return self._client.limits

    @limits.setter
    def limits(self, limits: Limits) -> None:
        self._client.limits = limits

    @classmethod
    async def open(cls, model: Model, progress: Progress) -> Self:
        """Download the model if need be, and wait for a server that has loaded it."""
        find_program()  # Without it, nothing is worth downloading.
        settings = await asyncio.to_thread(_settings, model, progress)
        if settings.is_decision_model:
            model.refuse_thinking()
        server = acquire_server(settings)
        try:
            await server.wait_until_ready(progress)
            client = await _connect(model, settings, server)
        except BaseException:
            release_server(server)
            raise
        client.limits = replace(client.limits, context_tokens=settings.context_tokens)
        return cls(client, server)

    async def aclose(self) -> None:
        """Close the connections. The server stays, in case the model is opened again."""
        release_server(self._server)
        await self._client.aclose()

    async def decide(self, request: Request) -> Response:
        """Answer a request."""
        try:
            return await self._client.decide(request)
        except UnreachableError:
            if self._server.is_running:
                raise
            raise UnreachableError(
                f"The llama-server of {self.name} has stopped, perhaps for lack of memory."
            ) from None


def _settings(model: Model, progress: Progress) -> ServerSettings:
    file = gguf_path(model.target, progress)
    return ServerSettings(
        file=file,
        is_decision_model=is_decision_model(file),
        modified_ns=file.stat().st_mtime_ns,
        slots=model.slots or _SLOTS,
        context_tokens=model.max_context_tokens or _CONTEXT_TOKENS,
    )


async def _connect(model: Model, settings: ServerSettings, server: LlamaServer) -> ServerDecider:
    name, served_name = str(model.name), settings.file.stem
    endpoint = replace(Endpoint.of(model, server.address), key=server.key)
    # Each route's client takes a second to import.
    if not settings.is_decision_model:
        from decidedly.models.logprobs.decider import LogprobsDecider

        return await LogprobsDecider.connect(
            replace(model, slots=settings.slots), served_name, endpoint
        )
    from decidedly.models.systemone import SystemOneDecider

    await _check_decision_route(endpoint, name)
    return SystemOneDecider(name, served_name, endpoint)


async def _check_decision_route(endpoint: Endpoint, name: str) -> None:
    """Refuse an older llama-server, which would load a decision model as if it wrote text."""
    try:
        async with endpoint.http_client() as http:
            url = f"{endpoint.address}/v1/systemone"
            reply = await http.post(url, json={}, headers=endpoint.authorization)
    except httpx2.HTTPError:
        raise endpoint.unreachable() from None
    if reply.status_code in (httpx2.codes.NOT_FOUND, httpx2.codes.NOT_IMPLEMENTED):
        raise UnreachableError(
            f"{name} is a decision model, and this llama-server is too old to run it as one. "
            f"Get build 11361 or later by {HOW_TO_INSTALL}."
        )
