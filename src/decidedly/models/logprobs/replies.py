"""A chat completion with log-probabilities, as any OpenAI-compatible server sends one."""

import math
import re
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, NonNegativeInt

from decidedly.protocol.answers import Usage
from decidedly.readouts.served.listings import Listing

# A server reads these as control tokens wherever they stand, and some list them by these names.
_CONTROL_TOKEN = re.compile(
    r"<[|\uff5c][^<>\s]{1,40}[|\uff5c]>|</?(s|bos|eos|think|(start|end)_of_turn)>|\[/?INST]"
)
# vLLM and OpenAI write -9999 where they have no number.
_LEAST_LOGPROB = -69


class Position(NamedTuple):
    """One token that the model wrote, with the likeliest tokens that it could have written."""

    written: bytes
    listing: Listing


class _Token(BaseModel):
    token: str
    logprob: float | None = Field(None, le=1e-3)  # llama.cpp writes minus infinity as null.
    raw: list[int] | None = Field(None, alias="bytes")

    @property
    def spelling(self) -> bytes:
        """The token's bytes. One that ends the turn has none."""
        if _CONTROL_TOKEN.fullmatch(self.token):
            return b""
        return bytes(byte % 256 for byte in self.raw or ()) or self.token.encode(errors="replace")

    @property
    def probability(self) -> float:
        if self.logprob is None or self.logprob < _LEAST_LOGPROB:
            return 0.0
        return math.exp(self.logprob)


class _WrittenToken(_Token):
    top_logprobs: list[_Token] | None = None

    @property
    def alternatives(self) -> list[_Token]:
        return [token for token in self.top_logprobs or () if token.probability]


class _Logprobs(BaseModel):
    content: list[_WrittenToken] | None = None


class _Alternative(BaseModel):
    message: dict[str, Any] = {}
    logprobs: _Logprobs | None = None
    finish_reason: str | None = None


class _TokenCounts(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class ChatReply(BaseModel):
    """The parts of a chat completion that are read."""

    model: str | None = None
    system_fingerprint: str | None = None
    choices: list[_Alternative] = Field(min_length=1)
    counts: _TokenCounts | None = Field(None, alias="usage")

    @property
    def usage(self) -> Usage:
        """The token counts, as far as the server reported them."""
        counts = self.counts or _TokenCounts()
        return Usage(input_tokens=counts.prompt_tokens, output_tokens=counts.completion_tokens)

    @property
    def finish_reason(self) -> str | None:
        """Why the model stopped: "stop" if it ended its turn, and "length" at the cap."""
        return self.choices[0].finish_reason

    @property
    def has_thought(self) -> bool:
        """Whether the model began by thinking."""
        message = self.choices[0].message
        if message.get("reasoning_content") or message.get("reasoning"):
            return True
        return any(token.token.startswith("<think") for token in self._tokens[:1])

    @property
    def lacks_spaces(self) -> bool:
        """Whether its text has spaces between words, but none of the listed tokens has one."""
        listed = [token for written in self._tokens for token in written.alternatives]
        has_spaced_token = any(token.spelling.startswith(b" ") for token in listed)
        return b" " in self._text.strip() and not has_spaced_token

    def positions(self, *, restore_spaces: bool = False) -> list[Position]:
        """Return each token that was written, with its alternatives.

        SGLang drops the space that begins a SentencePiece token. The text shows whether a written
        token had one. Nothing shows that for the others, so `restore_spaces` lists them both ways.
        """
        positions = []
        unread = self._text
        for token in self._tokens:
            written = token.spelling
            listing = [(other.spelling, other.probability) for other in token.alternatives]
            if restore_spaces:
                if unread.startswith(b" " + written) and (written or not token.token):
                    written = b" " + written
                unread = unread.removeprefix(written)
                listing = _with_spaces(token, written)
            positions.append(Position(written, listing))
        return positions

    @property
    def _tokens(self) -> list[_WrittenToken]:
        logprobs = self.choices[0].logprobs
        return (logprobs.content or []) if logprobs else []

    @property
    def _text(self) -> bytes:
        content = self.choices[0].message.get("content")
        return content.encode(errors="replace") if isinstance(content, str) else b""


def without_control_tokens(text: str) -> str:
    """Break up whatever a server would take for a control token, by a space of no width."""
    return _CONTROL_TOKEN.sub(lambda mark: f"{mark[0][0]}\u200b{mark[0][1:]}", text)


def _with_spaces(token: _WrittenToken, written: bytes) -> list[tuple[bytes, float]]:
    listing = []
    for other in token.alternatives:
        if (other.token, other.logprob) == (token.token, token.logprob):
            spellings = [written]
        elif not other.token:
            spellings = [b" "]  # Nothing is left of a token that was only a space.
        elif not other.spelling:
            spellings = [b""]
        else:
            spellings = [other.spelling, b" " + other.spelling]
        listing += [(spelling, other.probability) for spelling in spellings]
    return listing
