"""Chat and completion models behind an OpenAI-compatible endpoint."""

import asyncio
import json
import os
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from decidedly.errors import ModelError
from decidedly.models.endpoints import Bounds, refusal, unreachable, usage_in
from decidedly.models.interfaces import Prompt, Written
from decidedly.models.keys import require_key
from decidedly.models.model import Model
from decidedly.progress import Progress

HF_ROUTER = "https://router.huggingface.co/v1"
HF_KEY = "HF_TOKEN"

_NO_KEY = "none"  # left without one, the client would send OPENAI_API_KEY


class OpenAIWriter:
    def __init__(self, model: Model) -> None:
        self.name = str(model.name)
        self._model = model
        # HF_TOKEN never goes to an address given by --base-url unless --key-env says so.
        self._key_env = model.key_env or (None if model.base_url else HF_KEY)
        address = (model.base_url or HF_ROUTER).rstrip("/")
        self._address = address if urlsplit(address).path else f"{address}/v1"
        self._bounds = Bounds.of(model)
        self._limiter = self._bounds.limiter()
        key = require_key(self._key_env) if self._key_env else _NO_KEY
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
            base_url=self._address,
            timeout=None,  # ours covers the whole call, so a slow server never gets the work twice
            max_retries=self._bounds.retries,
            default_headers=headers | {"Authorization": f"Bearer {key}"},
        )

    @classmethod
    async def open(cls, model: Model, progress: Progress) -> "OpenAIWriter":
        return cls(model)

    async def aclose(self) -> None:
        await self._client.close()

    async def write(self, prompt: Prompt) -> Written:
        try:
            async with self._limiter, asyncio.timeout(self._bounds.timeout_s):
                body = await self._send(prompt)
        except TimeoutError:
            raise self._bounds.timed_out(self._address) from None
        except openai.APIStatusError as error:
            raise refusal(self._address, error.status_code, self._key_env) from None
        except openai.APIError:
            raise unreachable(self._address) from None
        try:
            reply = json.loads(body)
            first = reply["choices"][0]
            text = first["message"].get("content") if "message" in first else first["text"]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ModelError(f"{self._address} did not reply in OpenAI's format.") from None
        # A reasoning model that spends the whole cap on thought replies with no content.
        return Written(text if isinstance(text, str) else "", usage_in(reply))

    async def _send(self, prompt: Prompt) -> str:
        body: dict[str, Any] = {"model": self._model.target}
        usual = {"max_tokens": prompt.max_tokens, "temperature": 0}
        if self._model.kind == "completion":
            body["prompt"] = "\n\n".join(filter(None, [prompt.system, prompt.text]))
            stop = {"stop": [prompt.stop]} if prompt.stop else {}  # llama.cpp ignores a bare string
            return await self._post("/completions", body | usual | stop)
        turns = [("system", prompt.system), ("user", prompt.text)]
        body["messages"] = [{"role": role, "content": text} for role, text in turns if text]
        try:
            return await self._post("/chat/completions", body | usual)
        except openai.BadRequestError as error:
            if error.param not in usual or not self._bounds.retries:
                raise
        # OpenAI's reasoning models take no temperature, and name the cap differently.
        body["max_completion_tokens"] = prompt.max_tokens
        return await self._post("/chat/completions", body)

    async def _post(self, path: str, body: dict[str, Any]) -> str:
        """The raw reply, as the client's own types would hide one of the wrong shape."""
        return (await self._client.post(path, body=body, cast_to=httpx2.Response)).text
