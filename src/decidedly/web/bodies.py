"""Reads and checks what the page sends. No request can name a path or an address."""

import codecs
from typing import TypeVar

from fastapi import HTTPException, Request
from pydantic import BaseModel, Field, JsonValue, ValidationError

from decidedly.errors import InputError, first_problem
from decidedly.files.documents import parse_document, parse_json
from decidedly.files.text import decode_text
from decidedly.protocol.drafts import Message
from decidedly.web.steering import Steering

_MIB = 2**20
MAX_BODY_BYTES = 8 * _MIB
MAX_DOCUMENT_BYTES = 2 * _MIB  # of a JSON or YAML file: a menu, a schema or questions
MAX_TRACE_BYTES = 128 * _MIB
MAX_HISTORY_MESSAGES = 200


class UploadedDocument(BaseModel, frozen=True):
    """A JSON or YAML file. The page holds it as text, so JavaScript cannot round its numbers."""

    name: str  # for messages, and to tell JSON from YAML
    text: str

    def parse(self) -> object:
        """Return the file's content, read as the command line would read it."""
        return parse_document(decode_text(self.text.encode(errors="replace"), self.name), self.name)


class _RunBody(BaseModel, frozen=True, extra="forbid"):
    model: str


class ComposeBody(_RunBody, frozen=True):
    """A request to compose a reply."""

    question: str
    composer: str
    settings: dict[str, JsonValue] = {}
    seed: int = Field(0, ge=0, lt=2**32)
    history: tuple[Message, ...] = Field((), max_length=MAX_HISTORY_MESSAGES)
    steering: Steering | None = None
    paused: bool = False


class ChooseBody(_RunBody, frozen=True):
    """A request to set a menu from an intent."""

    intent: str
    options: UploadedDocument | None = None  # None stands for the bundled reading menu


class PickBody(_RunBody, frozen=True):
    """A request to pick values out of a text."""

    text: str
    fields: dict[str, JsonValue] = {}  # names with their descriptions, or a JSON Schema
    schema_file: UploadedDocument | None = None  # takes the place of `fields`
    locale: str = ""
    today: str = ""
    share_spans: bool = False


Body = TypeVar("Body", bound=_RunBody)


async def read_body(http: Request, body_type: type[Body]) -> Body:
    """Read a request's JSON body as the given type."""
    content = await read_bytes(http, "The request", MAX_BODY_BYTES)
    try:
        body = body_type.model_validate_json(content)
    except ValidationError as error:
        raise InputError(f"Bad input: {first_problem(error)}.") from error
    parse_json(content.decode(), "The request")  # refuses a repeated key, which pydantic lets pass
    return body


async def read_document(http: Request, name: str, expected: str) -> UploadedDocument:
    """Read a request whose body is a JSON or YAML file."""
    content = await read_bytes(http, name, MAX_DOCUMENT_BYTES)
    return UploadedDocument(name=name, text=decode_upload(content, name, expected))


def decode_upload(content: bytes, name: str, expected: str) -> str:
    """Return an uploaded file's text. `expected` says what the file should be, as "a menu"."""
    # The usual advice, to save it in another encoding, would not help a picture or an archive.
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if b"\0" in content and not is_utf16:
        raise InputError(f"{name} is not a text file, so it cannot be {expected}.")
    return decode_text(content, name)


async def read_bytes(http: Request, name: str, max_bytes: int) -> bytes:
    """Read a request's body, and refuse it as soon as it is known to be too large."""
    too_large = HTTPException(413, f"{name} is larger than the limit of {max_bytes // _MIB} MiB.")
    if int(http.headers.get("content-length", 0)) > max_bytes:
        raise too_large
    content = bytearray()
    async for chunk in http.stream():
        content += chunk
        if len(content) > max_bytes:
            raise too_large
    return bytes(content)
