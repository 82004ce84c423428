"""What a run leaves behind: one JSON object with a row a line, whole after every row."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from decidedly.errors import InputError, first_problem
from decidedly.files import parse_json, read_text, write_text
from decidedly.menus.menu import Name

RECORD_FORMAT = "decidedly-record"
RECORD_VERSION = 1
STUDY_FORMAT = "wic-study"  # marks a record read from a file of OthersideAI/WordInContext
MAX_CASES = 100_000

Suite: TypeAlias = Literal["choices", "wic", "answers"]

_CLOSING = "\n]}\n"


class Row(BaseModel, frozen=True, allow_inf_nan=False):
    """One sample of one case. Each suite adds what it records."""

    id: Name
    model: str = ""  # where a record holds several
    answered_by: str = ""  # the version that a hosted decider says it is
    variant: str = ""  # a prompt format, or a composer with its settings
    sample: int = 0
    error: Annotated[str | None, BeforeValidator(lambda it: str(it) if it else None)] = None
    unreadable: bool = False  # the error is in the reply's format, so the call itself went well
    seconds: float | None = None

    @property
    def key(self) -> tuple[str, str, str, int]:
        return self.id, self.model, self.variant, self.sample

    @property
    def failed(self) -> bool:
        """Whether the call brought no reply, so that a resumed run should make it again."""
        return self.error is not None and not self.unreadable

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True, by_alias=True)


R = TypeVar("R", bound=Row)


class Record(BaseModel, frozen=True):
    format: str = RECORD_FORMAT
    version: int = RECORD_VERSION
    suite: Suite
    model: str
    settings: dict[str, Any] = {}  # what must be the same for a run to be resumed
    rows: list[Any] = []
    source: str = "the record"  # its file, for messages; never stored

    def rows_as(self, kind: type[R]) -> list[R]:
        rows = []
        for number, row in enumerate(self.rows, 1):
            try:
                rows.append(kind.model_validate(row))
            except ValidationError as error:
                raise InputError(f"{self.source}, row {number}: {first_problem(error)}.") from error
        return rows

    def of_suite(self, suite: Suite) -> "Record":
        if self.suite != suite:
            raise InputError(f"{self.source} is a record of `eval {self.suite}`, not of {suite}.")
        return self


def check_case_count(count: int, source: object, what: str) -> None:
    if not 0 < count <= MAX_CASES:
        raise InputError(f"{source} has {count:,} {what}; give 1 to {MAX_CASES:,}.")


def fingerprint(content: object) -> str:
    """Stands for inputs that a record must not hold, but that a resumed run must share."""
    return hashlib.sha256(json.dumps(content, default=repr).encode()).hexdigest()[:16]


def read_record(path: Path) -> Record:
    """One of ours, or one of the two kinds that the original studies published."""
    document = _parse(read_text(path), path)
    if isinstance(document, list):
        document = {"rows": document}
    if not isinstance(document, dict) or not document:
        raise InputError(f"{path} is not a record; `decidedly eval ... --output FILE` writes one.")
    if document.get("format") != RECORD_FORMAT:
        document = _adopted(document, path)
    elif document.get("version") != RECORD_VERSION:
        raise InputError(
            f"{path} is a record of version {document.get('version')}; this release reads "
            f"version {RECORD_VERSION}. Upgrade decidedly."
        )
    try:
        return Record.model_validate(document | {"source": str(path)})
    except ValidationError as error:
        raise InputError(f"{path} is not a record ({first_problem(error)}).") from error


def _parse(text: str, path: Path) -> Any:
    try:
        return parse_json(text, path)
    except InputError:
        # A full disk or a power cut can end a record inside a row. The rows before it are good.
        if text.startswith(f'{{"format": "{RECORD_FORMAT}"'):
            whole_lines = text.rstrip().rpartition("\n")[0]
            with suppress(InputError):
                return parse_json(whole_lines.rstrip(",") + _CLOSING, path)
        raise


def _adopted(document: dict[str, Any], path: Path) -> dict[str, Any]:
    if "rows" in document:
        model = document.get("model")
        name = model if isinstance(model, str) else path.stem
        return {"suite": "choices", "model": name, "rows": document["rows"]}
    if all(isinstance(each, dict) and "actual" in each for each in document.values()):
        rows = [{**each, "id": key} for key, each in document.items()]
        return {"format": STUDY_FORMAT, "suite": "wic", "model": path.stem, "rows": rows}
    raise InputError(f"{path} is not a record: it has no rows.")


class RecordFile:
    """A record on disk. A row is added by one write over the closing brackets."""

    def __init__(self, path: Path, record: Record) -> None:
        self._path = path
        self._empty = not record.rows
        head = json.dumps(record.model_dump(exclude={"rows", "source"})).removesuffix("}")
        rows = ",".join(f"\n{json.dumps(row)}" for row in record.rows)
        write_text(path, f'{head}, "rows": [{rows}{_CLOSING}')

    def add(self, row: Row) -> None:
        addition = f"{'' if self._empty else ','}\n{json.dumps(row.to_json())}{_CLOSING}"
        try:
            with self._path.open("r+b") as file:
                file.seek(-len(_CLOSING), os.SEEK_END)
                file.write(addition.encode())
        except OSError as error:
            raise InputError(f"Cannot write {self._path}: {error.strerror}.") from error
        self._empty = False
