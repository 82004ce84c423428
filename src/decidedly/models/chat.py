"""Chat and completion models behind an OpenAI-compatible endpoint."""

import asyncio
import json
import os
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from decidedly.errors import ModelError, UnreachableError
from decidedly.models.endpoints import Bounds, refusal, unreachable, usage_in
from decidedly.models.interfaces import Prompt, Written
from decidedly.models.keys import require_key
from decidedly.models.model import Model
from decidedly.models.reasons import discreet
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
        self._key = require_key(self._key_env) if self._key_env else None
        self._reasons = False  # learnt from the first refusal of the usual parameters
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
        prompt = replace(prompt, max_tokens=self._model.max_reply_tokens or prompt.max_tokens)
        try:
            async with self._limiter, asyncio.timeout(self._bounds.timeout_s):
                body = await self._send(prompt)
        except TimeoutError:
            raise self._bounds.timed_out(self._address) from None
        except openai.APIStatusError as error:
            raise self._refusal(error, prompt) from None
        except openai.APIError:
            raise unreachable(self._address) from None
        try:
            reply = json.loads(body)
            first = reply["choices"][0]
            text = _text_of(
                first["message"].get("content") if "message" in first else first["text"]
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise ModelError(f"{self._address} did not reply in OpenAI's format.") from None
        counts = reply["usage"].values() if isinstance(reply.get("usage"), dict) else ()
        if any(isinstance(count, int) and count < 0 for count in counts):
            raise ModelError(f"{self._address} sent an unusable reply (its usage is negative).")
        # A base model runs on to the cap as a matter of course.
        cut = first.get("finish_reason") == "length" and ("message" in first or not text.strip())
        written = Written(text, usage_in(reply), prompt.max_tokens if cut else None)
        if not text.strip():
            written.check_whole()
        return written

    def _refusal(self, error: openai.APIStatusError, prompt: Prompt) -> ModelError:
        if "insufficient_quota" in (error.code, error.type):  # it comes as a 429
            return UnreachableError(f"The credit at {self._address} is spent (insufficient_quota).")
        said = error.body
        if isinstance(said, dict):
            said = said.get("message") or said.get("detail")
        reason = discreet(str(said or ""), prompt.text, self._key)
        return refusal(self._address, error.status_code, self._key_env, reason)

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
            if not self._reasons:
                return await self._post("/chat/completions", body | usual)
        except openai.BadRequestError as error:
            if error.param not in usual or not self._bounds.retries:
                raise
        # OpenAI's reasoning models take no temperature, and name the cap differently.
        body["max_completion_tokens"] = prompt.max_tokens
        reply = await self._post("/chat/completions", body)
        self._reasons = True
        return reply

    async def _post(self, path: str, body: dict[str, Any]) -> str:
        """The raw reply, as the client's own types would hide one of the wrong shape."""
        return (await self._client.post(path, body=body, cast_to=httpx2.Response)).text


def _text_of(content: Any) -> str:
    """Content is text, nothing, or a list of parts, of which some may be thought."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content if isinstance(content, str) else ""
