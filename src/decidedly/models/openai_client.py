"""Posts to an OpenAI-compatible endpoint, and words its failures."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from decidedly.errors import ModelError, UnreachableError
from decidedly.models.caps import reason_in
from decidedly.models.endpoints import Endpoint
from decidedly.models.redaction import redact

_NO_KEY = "none"  # Left without one, the client would send OPENAI_API_KEY.


class OpenAIClient:
    """The official client, with the endpoint's key.

    The headers that it takes from the environment are sent only to OpenAI's `own_service`.
    """

    def __init__(self, endpoint: Endpoint, *, own_service: bool = False) -> None:
        if not urlsplit(endpoint.address).path:
            endpoint = replace(endpoint, address=f"{endpoint.address}/v1")
        self.endpoint = endpoint
        self._limiter = endpoint.limiter()
        key = endpoint.key or _NO_KEY
        headers: dict[str, Any] = {}
        if not own_service:
            headers = dict.fromkeys(_headers_meant_for_openai(), openai.omit)
        self._client = openai.AsyncOpenAI(
            api_key=key,
            base_url=endpoint.address,
            timeout=None,  # Ours covers the whole call, so a slow server never gets the work twice.
            max_retries=endpoint.retries,
            default_headers=headers | {"Authorization": f"Bearer {key}"},
            http_client=endpoint.http_client(),
        )

    async def aclose(self) -> None:
        """Close the connections."""
        await self._client.close()

    @asynccontextmanager
    async def call(self, private: str) -> AsyncIterator[None]:
        """Pace and time what is posted within. No error will quote the `private` text."""
        try:
            async with self._limiter, asyncio.timeout(self.endpoint.timeout_s):
                yield
        except TimeoutError:
            raise self.endpoint.timed_out() from None
        except openai.APIStatusError as error:
            raise self.refusal(error, private) from None
        except openai.APIError:
            raise self.endpoint.unreachable() from None

    async def post(self, path: str, body: dict[str, Any]) -> str:
        """Return the reply's text, as the client's own types would hide one of the wrong shape."""
        return (await self._client.post(path, body=body, cast_to=httpx2.Response)).text

    def refusal(self, error: openai.APIStatusError, private: str) -> ModelError:
        """Return our error for one of the client's. It will not quote the `private` text."""
        address, reason = self.endpoint.address, reason_in(error.body)
        if "insufficient_quota" in (error.code, error.type):  # It comes as a 429.
            return UnreachableError(f"The credit at {address} is spent (insufficient_quota).")
        if isinstance(error, openai.PermissionDeniedError) and "logprobs" in reason.lower():
            return UnreachableError(
                f"{address} does not give out this model's log-probabilities (403), which "
                "logprobs: needs. Use another model."
            )
        return self.endpoint.refusal(error.status_code, redact(reason, private, self.endpoint.key))

    def wrong_format(self) -> ModelError:
        """Return the error for a reply that is not shaped as OpenAI's are."""
        return ModelError(f"{self.endpoint.address} did not reply in OpenAI's format.")


def _headers_meant_for_openai() -> list[str]:
    """Return the names of the headers that the client would fill in from the environment."""
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    custom = [line.partition(":")[0].strip() for line in lines]
    return ["OpenAI-Organization", "OpenAI-Project", *filter(None, custom)]
