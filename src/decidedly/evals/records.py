"""What a run leaves behind: one JSON object with a row a line, whole after every row."""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from decidedly.checks import check_spelling, check_version
from decidedly.errors import InputError, first_problem
from decidedly.files.documents import parse_json
from decidedly.files.text import read_text
from decidedly.names import Name

RECORD_FORMAT = "decidedly-record"
RECORD_VERSION = 1
STUDY_FORMAT = "wic-study"  # marks a record read from a file of OthersideAI/WordInContext
MAX_CASES = 100_000
FILES = "files"  # the one setting that a resumed run need not share: where its inputs were

CLOSING = "\n]}\n"

_log = logging.getLogger(__name__)


class RecordRow(BaseModel, frozen=True, allow_inf_nan=False):
    """One sample of one case. Each suite adds what it records."""

    # Other programs write rows too, and a slip in one of these would change the score.
    telling_keys: ClassVar[tuple[str, ...]] = ("id", "error")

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

    @property
    def finished(self) -> bool:
        """Whether a resumed run has nothing to add to it."""
        return not self.failed

    def line(self) -> str:
        return "\n" + json.dumps(self.model_dump(mode="json", exclude_defaults=True, by_alias=True))


R = TypeVar("R", bound=RecordRow)


@dataclass(frozen=True)
class Record(Generic[R]):
    suite: str
    model: str
    settings: dict[str, Any]  # what must be the same for a run to be resumed
    rows: Sequence[R] = ()
    source: str = "the record"  # its file, for messages; never stored
    format: str = RECORD_FORMAT

    def opening(self) -> str:
        """The record as it is stored, but for `CLOSING`."""
        head = {"format": RECORD_FORMAT, "version": RECORD_VERSION, "suite": self.suite}
        head |= {"model": self.model, "settings": self.settings}
        rows = ",".join(row.line() for row in self.rows)
        return f'{json.dumps(head).removesuffix("}")}, "rows": [{rows}'


class StoredRecord(BaseModel, frozen=True):
    """A record as it was read, before its suite has given the rows their type."""

    format: str = RECORD_FORMAT
    suite: str
    model: str
    settings: dict[str, Any] = {}
    rows: list[Any] = []
    source: str

    def typed(self, kind: type[R]) -> Record[R]:
        rows = []
        for number, row in enumerate(self.rows, 1):
            try:
                if isinstance(row, dict):
                    check_spelling(row, kind.telling_keys)
                rows.append(kind.model_validate(row))
            except InputError as error:
                raise InputError(f"{self.source}, row {number}: ", error, ".") from error
            except ValidationError as error:
                raise InputError(f"{self.source}, row {number}: {first_problem(error)}.") from error
        return Record(self.suite, self.model, self.settings, rows, self.source, self.format)

    def of_suite(self, suite: str) -> "StoredRecord":
        if self.suite != suite:
            raise InputError(f"{self.source} is a record of `eval {self.suite}`, not of {suite}.")
        return self


def check_case_count(count: int, source: object, what: str) -> None:
    if not 0 < count <= MAX_CASES:
        raise InputError(f"{source} has {count:,} {what}; give 1 to {MAX_CASES:,}.")


def read_record(path: Path) -> StoredRecord:
    """One of ours, or one of the two kinds that the original studies published."""
    document = _parse(read_text(path), path)
    if isinstance(document, list):
        document = {"rows": document}
    if not isinstance(document, dict) or not document:
        raise InputError(f"{path} is not a record; `decidedly eval ... --output FILE` writes one.")
    if document.get("format") != RECORD_FORMAT:
        document = _adopted(document, path)
    else:
        check_version(document, RECORD_VERSION, f"{path} is a record")
    try:
        return StoredRecord.model_validate(document | {"source": str(path)})
    except ValidationError as error:
        raise InputError(f"{path} is not a record ({first_problem(error)}).") from error


def _parse(text: str, path: Path) -> Any:
    try:
        return parse_json(text, path)
    except InputError:
        # A power cut, or an earlier release on a full disk, can tear rows. The others are good.
        head, *lines = text.split("\n")
        if not (head.startswith(f'{{"format": "{RECORD_FORMAT}"') and head.endswith("[")):
            raise
    document = parse_json(head + CLOSING, path)
    rows = [row for line in lines if (row := line.strip(", ")) not in CLOSING]
    for row in rows:
        with suppress(InputError):
            if isinstance(whole := parse_json(row, path), dict):
                document["rows"].append(whole)
    if torn := len(rows) - len(document["rows"]):
        _log.warning("%s has %d torn of %d rows, which are left out.", path, torn, len(rows))
    return document


def _adopted(document: dict[str, Any], path: Path) -> dict[str, Any]:
    if "rows" in document:
        model = document.get("model")
        name = model if isinstance(model, str) else path.stem
        return {"suite": "choices", "model": name, "rows": document["rows"]}
    if all(isinstance(each, dict) and "actual" in each for each in document.values()):
        rows = [{**each, "id": key} for key, each in document.items()]
        return {"format": STUDY_FORMAT, "suite": "wic", "model": path.stem, "rows": rows}
    raise InputError(f"{path} is not a record: it has no rows.")
