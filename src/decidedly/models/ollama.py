"""The models of a running Ollama, each asked by the route that suits it."""

import asyncio
from contextlib import suppress
from typing import Any, TypeVar

import httpx2
from pydantic import BaseModel, ValidationError

from decidedly.checks import quoted
from decidedly.errors import DecidedlyError, InputError, UnreachableError
from decidedly.models.endpoints import Endpoint
from decidedly.models.interfaces import ServerDecider
from decidedly.models.model import Model
from decidedly.progress import Progress

Schema = TypeVar("Schema", bound=BaseModel)

# Listing what is installed must not wait long for a machine that is switched off.
_LISTING_TIMEOUT_S = 3.0


class OllamaModel(BaseModel, frozen=True):
    """What Ollama says of one of its models."""

    name: str = ""
    size: int = 0  # in bytes
    capabilities: list[str] = []

    @property
    def decides(self) -> bool:
        """Whether it is a trained decision model, which answers at `/v1/systemone`."""
        return "decision" in self.capabilities

    @property
    def generates(self) -> bool:
        """Whether it writes text, so that its log-probabilities can be read."""
        return "completion" in self.capabilities


class _Tags(BaseModel):
    models: list[OllamaModel]


async def open_ollama_model(model: Model, progress: Progress) -> ServerDecider:
    """Open an `ollama:` model. One that Ollama lacks is neither pulled nor replaced by another."""
    name, endpoint = str(model.name), Endpoint.of(model)
    async with endpoint.http_client() as http:
        described = await _describe(http, endpoint, model.target)
    # Each route's client takes a second to import.
    if described.decides:
        model.refuse_thinking()
        from decidedly.models.systemone import SystemOneDecider

        return SystemOneDecider(name, model.target, endpoint)
    if described.generates:
        from decidedly.models.logprobs.decider import LogprobsDecider

        progress(f"Loading {model.target} in Ollama", 0, None)
        return await LogprobsDecider.connect(model, model.target, endpoint)
    raise InputError(
        f"{name} neither decides nor writes text. If it is a decision model, update Ollama."
    )


async def usable_ollama_models() -> list[OllamaModel]:
    """Return the models that `ollama:` can ask, which are none if Ollama is not running."""
    models = []
    with suppress(DecidedlyError):
        endpoint = Endpoint.of(Model("ollama:any", timeout_s=_LISTING_TIMEOUT_S))
        async with endpoint.http_client() as http:
            tags = _parsed(await _call(http, endpoint, "/api/tags"), _Tags, endpoint)
            for listed in tags.models:
                with suppress(DecidedlyError):  # One damaged model must not hide the others.
                    described = await _describe(http, endpoint, listed.name)
                    models.append(
                        listed.model_copy(update={"capabilities": described.capabilities})
                    )
    return [model for model in models if model.decides or model.generates]


async def _describe(http: httpx2.AsyncClient, endpoint: Endpoint, name: str) -> OllamaModel:
    reply = await _call(http, endpoint, "/api/show", {"model": name})
    if reply.status_code == httpx2.codes.NOT_FOUND and '"error"' in reply.text:
        raise InputError(
            f"Ollama has no model {quoted(name)}. Get it with `ollama pull`, or see what is there "
            "with `decidedly models`."
        )
    return _parsed(reply, OllamaModel, endpoint)


async def _call(
    http: httpx2.AsyncClient, endpoint: Endpoint, path: str, body: dict[str, Any] | None = None
) -> httpx2.Response:
    method = "GET" if body is None else "POST"
    try:
        async with asyncio.timeout(endpoint.timeout_s):
            url = endpoint.root + path
            return await http.request(method, url, json=body, headers=endpoint.authorization)
    except TimeoutError:
        raise endpoint.timed_out() from None
    except (httpx2.HTTPError, httpx2.InvalidURL):
        raise UnreachableError(
            f"Cannot reach Ollama at {endpoint.address}. Start it with `ollama serve`, or set "
            "OLLAMA_HOST to where it runs."
        ) from None


def _parsed(reply: httpx2.Response, schema: type[Schema], endpoint: Endpoint) -> Schema:
    if not reply.is_success:
        raise endpoint.refusal(reply.status_code)
    try:
        return schema.model_validate_json(reply.content)
    except ValidationError:
        raise UnreachableError(f"{endpoint.address} does not reply as Ollama does.") from None
