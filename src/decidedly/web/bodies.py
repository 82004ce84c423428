"""What the page sends. None of it can name a path or an address."""

import codecs
from typing import TypeVar

from fastapi import HTTPException, Request
from pydantic import BaseModel, Field, JsonValue, ValidationError

from decidedly.errors import InputError, first_problem
from decidedly.files.documents import parse_json
from decidedly.files.text import decode_text
from decidedly.protocol.drafts import Message
from decidedly.web.steering import Turning

MAX_BODY_BYTES = 8 * 2**20
MAX_OPTIONS_BYTES = 2 * 2**20
MAX_TRACE_BYTES = 128 * 2**20
MAX_HISTORY = 200


class _Asked(BaseModel, frozen=True, extra="forbid"):
    model: str


class ComposeBody(_Asked, frozen=True):
    question: str
    composer: str
    settings: dict[str, JsonValue] = {}
    seed: int = Field(0, ge=0, lt=2**32)
    history: tuple[Message, ...] = Field((), max_length=MAX_HISTORY)
    turning: Turning | None = None
    paused: bool = False


class OptionsFile(BaseModel, frozen=True):
    name: str  # for messages, and to tell JSON from YAML
    text: str


class ChooseBody(_Asked, frozen=True):
    intent: str
    options: OptionsFile | None = None  # None is the bundled reading menu


class PickBody(_Asked, frozen=True):
    text: str
    fields: dict[str, JsonValue]  # names with their descriptions, or a JSON Schema
    locale: str = ""
    today: str = ""
    share_spans: bool = False


Body = TypeVar("Body", bound=_Asked)


async def read_body(http: Request, kind: type[Body]) -> Body:
    content = await read_bytes(http, "The request", MAX_BODY_BYTES)
    try:
        body = kind.model_validate_json(content)
    except ValidationError as error:
        raise InputError(f"Bad input: {first_problem(error)}.") from error
    parse_json(content.decode(), "The request")  # pydantic lets a repeated key pass
    return body


def text_of(content: bytes, name: str, wanted: str) -> str:
    """An uploaded file's text. No other encoding would help a picture or an archive."""
    if b"\0" in content and not content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{name} is not a text file, so it cannot be {wanted}.")
    return decode_text(content, name)


async def read_bytes(http: Request, name: str, most_bytes: int) -> bytes:
    too_large = HTTPException(413, f"{name} is larger than the limit of {most_bytes >> 20} MiB.")
    if int(http.headers.get("content-length", 0)) > most_bytes:
        raise too_large
    content = bytearray()
    async for chunk in http.stream():
        content += chunk
        if len(content) > most_bytes:
            raise too_large
    return bytes(content)
