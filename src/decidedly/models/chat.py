"""Chat and completion models behind an OpenAI-compatible endpoint."""

import json
from dataclasses import replace
from typing import Any

import openai

from decidedly.errors import ModelError
from decidedly.models.endpoints import usage_in
from decidedly.models.interfaces import Prompt, Written
from decidedly.models.model import Model
from decidedly.models.openai_client import OpenAIClient
from decidedly.progress import Progress


class OpenAIWriter:
    def __init__(self, model: Model) -> None:
        self.name = str(model.name)
        self._model = model
        self._client = OpenAIClient(model)
        self._reasons = False  # learnt from the first refusal of the usual parameters

    @classmethod
    async def open(cls, model: Model, progress: Progress) -> "OpenAIWriter":
        return cls(model)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def write(self, prompt: Prompt) -> Written:
        prompt = replace(prompt, max_tokens=self._model.max_reply_tokens or prompt.max_tokens)
        async with self._client.call(prompt.text):
            body = await self._send(prompt)
        address = self._client.address
        try:
            reply = json.loads(body)
            first = reply["choices"][0]
            text = _text_of(
                first["message"].get("content") if "message" in first else first["text"]
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise ModelError(f"{address} did not reply in OpenAI's format.") from None
        counts = reply["usage"].values() if isinstance(reply.get("usage"), dict) else ()
        if any(isinstance(count, int) and count < 0 for count in counts):
            raise ModelError(f"{address} sent an unusable reply (its usage is negative).")
        # A base model runs on to the cap as a matter of course.
        cut = first.get("finish_reason") == "length" and ("message" in first or not text.strip())
        written = Written(text, usage_in(reply), prompt.max_tokens if cut else None)
        if not text.strip():
            written.check_whole()
        return written

    async def _send(self, prompt: Prompt) -> str:
        body: dict[str, Any] = {"model": self._model.target}
        usual = {"max_tokens": prompt.max_tokens, "temperature": 0}
        if self._model.kind == "completion":
            body["prompt"] = "\n\n".join(filter(None, [prompt.system, prompt.text]))
            stop = {"stop": [prompt.stop]} if prompt.stop else {}  # llama.cpp ignores a bare string
            return await self._client.post("/completions", body | usual | stop)
        turns = [("system", prompt.system), ("user", prompt.text)]
        body["messages"] = [{"role": role, "content": text} for role, text in turns if text]
        try:
            if not self._reasons:
                return await self._client.post("/chat/completions", body | usual)
        except openai.BadRequestError as error:
            if error.param not in usual or not self._client.bounds.retries:
                raise
        # OpenAI's reasoning models take no temperature, and name the cap differently.
        body["max_completion_tokens"] = prompt.max_tokens
        reply = await self._client.post("/chat/completions", body)
        self._reasons = True
        return reply


def _text_of(content: Any) -> str:
    """Content is text, nothing, or a list of parts, of which some may be thought."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content if isinstance(content, str) else ""
