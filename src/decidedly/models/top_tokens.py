"""The likeliest next tokens at an OpenAI-compatible chat endpoint, whichever server that is."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import openai
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from decidedly.errors import ModelError, TooLongError, UnreachableError
from decidedly.models.model import Model
from decidedly.models.openai_client import OpenAIClient
from decidedly.readouts.served.listings import Call, Listing

_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}
_NO_REASONING = {"reasoning_effort": "none"}
_CONTINUE = {"continue_final_message": True, "add_generation_prompt": False}
# llama.cpp lists nothing where its pick is part of a character. A grammar changes only the pick.
_WHOLE_CHARACTER: dict[str, Any] = {"grammar": 'root ::= "a"'}
# OpenAI, Ollama and vLLM allow 20, and Hugging Face's router 5.
_WIDTHS = (200, 20, 5)
_WRITTEN_TOKENS = 48
_PANGRAM = (("user", "Repeat this exactly: The quick brown fox jumps over the lazy dog."),)
# A server reads these as control tokens wherever they stand, and some list them by these names.
_CONTROL = re.compile(
    r"<[|\uff5c][^<>\s]{1,40}[|\uff5c]>|</?(s|bos|eos|think|(start|end)_of_turn)>|\[/?INST]"
)
_TOO_LONG = re.compile("context[ _](size|length|window)|maximum model length", re.IGNORECASE)


class _Dialect(NamedTuple):
    length: str  # what it calls the cap on a reply's tokens
    fields: dict[str, Any]


# Open servers pass over fields that they do not know, and hosted ones refuse them.
_DIALECTS = (
    _Dialect("max_tokens", _NO_THINKING | _NO_REASONING),
    _Dialect("max_tokens", _NO_THINKING),
    _Dialect("max_completion_tokens", _NO_REASONING),
    _Dialect("max_tokens", {}),
)


class _Token(BaseModel):
    token: str
    logprob: float | None = Field(None, le=1e-3)  # llama.cpp writes minus infinity as null
    raw: list[int] | None = Field(None, alias="bytes")

    @property
    def spelling(self) -> bytes:
        if _CONTROL.fullmatch(self.token):
            return b""
        return bytes(byte % 256 for byte in self.raw or ()) or self.token.encode(errors="replace")


class _Place(_Token):
    top_logprobs: list[_Token] | None = None

    @property
    def listing(self) -> Listing:
        shares = [
            (it.spelling, math.exp(it.logprob))
            for it in self.top_logprobs or ()
            if it.logprob is not None
        ]
        return [it for it in shares if it[1] > 1e-30]  # -9999 stands for no number


class _Logprobs(BaseModel):
    content: list[_Place] | None = None


class _Choice(BaseModel):
    message: dict[str, Any] = {}
    logprobs: _Logprobs | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class Reply(BaseModel):
    model: str | None = None
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None

    @property
    def places(self) -> list[_Place]:
        logprobs = self.choices[0].logprobs
        return (logprobs and logprobs.content) or []


class Heard(NamedTuple):
    listings: dict[bytes, Listing]  # by the text that each comes after
    input_tokens: int | None
    output_tokens: int | None


class _RefusedError(UnreachableError):
    """The server did not like a field of the request."""


@dataclass
class TopTokens:
    client: OpenAIClient
    target: str
    dialect: _Dialect = _DIALECTS[0]
    width: int = _WIDTHS[0]
    continues: bool = False
    served: str = ""  # the server's own name for the model

    @classmethod
    async def meet(cls, client: OpenAIClient, model: Model) -> "TopTokens":
        """Find out what the server can do, with a few one-token calls that hold nothing private."""
        server = cls(client, model.target)
        reply = await server._agree_on_terms()
        server._check_usable(reply)
        server.served = reply.model or model.target
        with suppress(_RefusedError):
            places = (await server._go_on(_PANGRAM, "The quick brown")).places
            # A new turn would start afresh, or at best without the space.
            server.continues = bool(places) and places[0].spelling in (b" f", b" fo", b" fox")
        return server

    async def hear(self, call: Call) -> Heard:
        """What follows the call's text. A server that cannot continue one writes its own answer."""
        if self.continues:
            reply = await self._go_on(call.turns, call.lead + call.said)
            listings = {b"": self._first_listing(reply)}
        else:
            reply, listings = await self._write(call)
        usage = reply.usage or _Usage()
        return Heard(listings, usage.prompt_tokens, usage.completion_tokens)

    async def _agree_on_terms(self) -> Reply:
        """The first terms that it accepts. If it accepts none, the plainest ones show why."""
        *richer, plainest = product(_DIALECTS, _WIDTHS)
        for terms in richer:
            self.dialect, self.width = terms
            with suppress(_RefusedError):
                return await self._complete(_PANGRAM)
        self.dialect, self.width = plainest
        return await self._complete(_PANGRAM)

    def _check_usable(self, reply: Reply) -> None:
        address, places, message = self.client.address, reply.places, reply.choices[0].message
        thought = message.get("reasoning_content") or message.get("reasoning")
        if thought or (places and places[0].token.startswith("<think")):
            raise UnreachableError(
                f"The model at {address} thinks before it answers, and would not be told not to. "
                "Serve it with thinking off, or use another."
            )
        if not places or len(places[0].listing) < 2:
            raise UnreachableError(
                f"{address} returns no log-probabilities of rival tokens (top_logprobs), which "
                "logprobs: needs. Use another server, or a newer version of this one."
            )

    async def _go_on(self, turns: tuple[tuple[str, str], ...], begun: str) -> Reply:
        # Given an empty turn to continue, llama.cpp leaves out the turn's opening.
        turns, fields = ((*turns, ("assistant", begun)), _CONTINUE) if begun else (turns, {})
        reply = await self._complete(turns, **fields)
        if not reply.places and reply.choices[0].finish_reason == "length":
            return await self._complete(turns, **fields, **_WHOLE_CHARACTER)
        return reply

    def _first_listing(self, reply: Reply) -> Listing:
        if reply.places and (listing := reply.places[0].listing):
            return listing
        if not reply.places and reply.choices[0].finish_reason == "stop":
            return _ENDED
        raise ModelError(f"{self.client.address} sent a reply with no log-probabilities.")

    async def _write(self, call: Call) -> tuple[Reply, dict[bytes, Listing]]:
        """The lists along the model's own answer, once it has been shown the prompt to complete."""
        *earlier, (role, text) = call.turns
        last_line = call.lead.rpartition("\n")[2]
        asked = (
            f"{text}\n\n{call.lead}\n\nWrite out that last line in full, and nothing else. "
            f"Start with {last_line}"
        )
        reply = await self._complete((*earlier, (role, asked)), _WRITTEN_TOKENS)
        self._first_listing(reply)
        return reply, _along(reply.places, last_line.encode())

    async def _complete(
        self, turns: tuple[tuple[str, str], ...], length: int = 1, **fields: Any
    ) -> Reply:
        body = {
            "model": self.target,
            "messages": [{"role": role, "content": _as_plain_text(text)} for role, text in turns],
            self.dialect.length: length,
            "temperature": 0,
            "logprobs": True,
            "top_logprobs": self.width,
            **self.dialect.fields,
            **fields,
        }
        private = "" if turns[:1] == _PANGRAM else "\n".join(text for _, text in turns)
        async with self.client.call(private):
            try:
                text = await self.client.post("/chat/completions", body)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                refusal = self.client.refusal(error, private)
                if _TOO_LONG.search(str(error.body)):
                    raise TooLongError(refusal, " Shorten the text.") from None
                raise (ModelError if private else _RefusedError)(refusal) from None
        try:
            return Reply.model_validate_json(text)
        except ValidationError:
            raise ModelError(f"{self.client.address} did not reply in OpenAI's format.") from None


# Ollama lists nothing where the model's pick is to end its turn, which leaves no doubt of the pick.
_ENDED: Listing = ((b"", 0.9), (b"\n", 0.01))


def _along(places: list[_Place], opening: bytes) -> dict[bytes, Listing]:
    """By what has been said since `opening`, or since the start if the model left that out."""
    written = b"".join(place.spelling for place in places)
    start = written.find(opening) + len(opening) if opening in written else 0
    listings: dict[bytes, Listing] = {}
    at, space = 0, b"" if start else b" "
    for place in places:
        if at == start and place.spelling:
            listings[b""] = [(token and space + token, p) for token, p in place.listing]
        elif at > start:
            listings.setdefault(space + written[start:at], place.listing)
        at += len(place.spelling)
    listings.setdefault(space + written[start:], _ENDED)
    return listings


def _as_plain_text(text: str) -> str:
    return _CONTROL.sub(lambda mark: f"{mark[0][0]}\u200b{mark[0][1:]}", text)
