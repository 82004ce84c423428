"""Posts to an OpenAI-compatible endpoint, and words its failures."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from decidedly.errors import ModelError, UnreachableError
from decidedly.models.endpoints import Bounds, refusal, unreachable
from decidedly.models.keys import require_key
from decidedly.models.model import Model
from decidedly.models.redaction import redact

HF_ROUTER = "https://router.huggingface.co/v1"
HF_KEY = "HF_TOKEN"

_NO_KEY = "none"  # left without one, the client would send OPENAI_API_KEY


class OpenAIClient:
    def __init__(self, model: Model) -> None:
        # HF_TOKEN never goes to an address given by --base-url unless --key-env says so.
        self._key_env = model.key_env or (None if model.base_url else HF_KEY)
        address = (model.base_url or HF_ROUTER).rstrip("/")
        self.address = address if urlsplit(address).path else f"{address}/v1"
        self.bounds = Bounds.of(model)
        self._limiter = self.bounds.limiter()
        self._key = require_key(self._key_env) if self._key_env else None
        key = self._key or _NO_KEY
        # The client adds headers from the environment, which are meant for another service.
        inherited = [
            line.partition(":")[0].strip()
            for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        ]
        headers: dict[str, Any] = dict.fromkeys(
            ["OpenAI-Organization", "OpenAI-Project", *filter(None, inherited)], openai.omit
        )
        self._client = openai.AsyncOpenAI(
            api_key=key,
            base_url=self.address,
            timeout=None,  # ours covers the whole call, so a slow server never gets the work twice
            max_retries=self.bounds.retries,
            default_headers=headers | {"Authorization": f"Bearer {key}"},
        )

    async def aclose(self) -> None:
        await self._client.close()

    @asynccontextmanager
    async def call(self, private: str) -> AsyncIterator[None]:
        """Paces and times what is posted within. No error will quote the `private` text."""
        try:
            async with self._limiter, asyncio.timeout(self.bounds.timeout_s):
                yield
        except TimeoutError:
            raise self.bounds.timed_out(self.address) from None
        except openai.APIStatusError as error:
            raise self.refusal(error, private) from None
        except openai.APIError:
            raise unreachable(self.address) from None

    async def post(self, path: str, body: dict[str, Any]) -> str:
        """The raw reply, as the client's own types would hide one of the wrong shape."""
        return (await self._client.post(path, body=body, cast_to=httpx2.Response)).text

    def refusal(self, error: openai.APIStatusError, private: str) -> ModelError:
        if "insufficient_quota" in (error.code, error.type):  # it comes as a 429
            return UnreachableError(f"The credit at {self.address} is spent (insufficient_quota).")
        said = error.body
        if isinstance(said, dict):
            said = said.get("message") or said.get("detail")
        reason = redact(str(said or ""), private, self._key)
        return refusal(self.address, error.status_code, self._key_env, reason)
