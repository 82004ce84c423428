"""Chat and completion models behind an OpenAI-compatible endpoint."""

import json
from dataclasses import replace
from typing import Any, Self

import openai

from decidedly.errors import ModelError
from decidedly.models.endpoints import Endpoint
from decidedly.models.interfaces import Prompt, Written, usage_in
from decidedly.models.model import Model
from decidedly.models.openai_client import OpenAIClient
from decidedly.progress import Progress


class OpenAIWriter:
    """Gets text from a `chat:`, `completion:` or `hf:` model."""

    def __init__(self, model: Model) -> None:
        self.name = str(model.name)
        self._model = model
        self._client = OpenAIClient(Endpoint.of(model))
        self._is_reasoning_model = False  # It shows by refusing the usual parameters.

    @classmethod
    async def open(cls, model: Model, progress: Progress) -> Self:
        """Return the model's writer. Nothing is sent yet."""
        return cls(model)

    async def aclose(self) -> None:
        """Close the connections."""
        await self._client.aclose()

    async def write(self, prompt: Prompt) -> Written:
        """Return the model's reply. An empty one that was cut off is an error."""
        prompt = replace(prompt, max_tokens=self._model.max_reply_tokens or prompt.max_tokens)
        async with self._client.call(prompt.text):
            body = await self._send(prompt)
        try:
            reply = json.loads(body)
            first = reply["choices"][0]
            text = _text_of(
                first["message"].get("content") if "message" in first else first["text"]
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise self._client.wrong_format() from None
        counts = reply["usage"].values() if isinstance(reply.get("usage"), dict) else ()
        if any(isinstance(count, int) and count < 0 for count in counts):
            address = self._client.endpoint.address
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
            if prompt.stop:
                body["stop"] = [prompt.stop]  # llama.cpp ignores a bare string.
            return await self._client.post("/completions", body | usual)
        turns = [("system", prompt.system), ("user", prompt.text)]
        body["messages"] = [{"role": role, "content": text} for role, text in turns if text]
        try:
            if not self._is_reasoning_model:
                return await self._client.post("/chat/completions", body | usual)
        except openai.BadRequestError as error:
            if error.param not in usual or not self._client.endpoint.retries:
                raise
        # OpenAI's reasoning models take no temperature, and name the cap differently.
        body["max_completion_tokens"] = prompt.max_tokens
        reply = await self._client.post("/chat/completions", body)
        self._is_reasoning_model = True
        return reply


def _text_of(content: Any) -> str:
    """Return the text of a message's content, which may be null, or parts that include thoughts."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content if isinstance(content, str) else ""
