"""Lessons as one JSON file."""

import hashlib
import json
from pathlib import Path

from pydantic import ValidationError

from decidedly.checks import check_version
from decidedly.errors import InputError, first_problem
from decidedly.files.documents import parse_json
from decidedly.files.outputs import write_text
from decidedly.files.text import read_text
from decidedly.teaching.lessons import Lessons

FORMAT = "decidedly-taught"
VERSION = 1


def write_lessons(path: str | Path, lessons: Lessons) -> str:
    """Gives the checksum."""
    body = lessons.model_dump(mode="json", exclude_none=True)
    body["labelled"].sort()
    document = {"format": FORMAT, "version": VERSION, "checksum": _checksum(body), **body}
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    write_text(path, "{" + ",\n".join(lines) + "}\n")
    return _checksum(body)


def read_lessons(path: str | Path) -> tuple[Lessons, str]:
    """The lessons, and the checksum that tells them from any others."""
    text = read_text(path)
    if f'"{FORMAT}"' not in text:
        raise InputError(f"{path} is not a taught file; `decidedly teach` writes one.")
    damaged = f"{path} is damaged ({{}}). Restore it, or teach again."
    try:
        document = parse_json(text, path)
    except InputError as error:
        raise InputError(damaged.replace("{}", "it is not whole JSON")) from error
    if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
        raise InputError(f"{path} is not a taught file; `decidedly teach` writes one.")
    check_version(document, VERSION, f"{path} is a taught file")
    del document["version"]
    if document.pop("checksum", None) != (checksum := _checksum(document)):
        raise InputError(damaged.replace("{}", "its checksum does not match"))
    try:
        return Lessons.model_validate(document), checksum
    except ValidationError as error:
        raise InputError(damaged.replace("{}", first_problem(error))) from error


def _checksum(body: object) -> str:
    """Of the content, so that new line ends or indents are no damage.

    Keys are not sorted: a head's rows are in the order of its question's options.
    """
    return hashlib.sha256(json.dumps(body).encode()).hexdigest()[:16]
