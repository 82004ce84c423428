"""The record that a run leaves behind, and how it is read.

A record is one JSON object with a row on each line. It is valid after every row, since each row
is written in front of the closing brackets.
"""

import json
import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from decidedly.checks import check_spelling, check_version
from decidedly.errors import InputError, Setting, first_problem
from decidedly.files.documents import parse_json
from decidedly.files.text import read_text
from decidedly.names import Name

RECORD_FORMAT = "decidedly-record"
RECORD_VERSION = 1
STUDY_FORMAT = "wic-study"  # marks a record that was read from a file of OthersideAI/WordInContext
MAX_CASES = 100_000
CLOSING_BRACKETS = "\n]}\n"

# The setting that says where a run's inputs were. A resumed run need not share it.
FILES_SETTING = "files"

_log = logging.getLogger(__name__)


def _error_text(error: object) -> str | None:
    """Return the `error` of a row as text. Other programs write objects there, or false."""
    return str(error) if error else None


class RecordRow(BaseModel, frozen=True, allow_inf_nan=False):
    """One sample of one case. Each suite adds the fields that it records."""

    # Other programs write rows too, and a misspelling of one of these would change the score.
    spell_checked_keys: ClassVar[tuple[str, ...]] = ("id", "error")

    id: Name
    model: str = ""  # set where a record holds several models
    answered_by: str = ""  # the version that a hosted decider says it is
    variant: str = ""  # a prompt format, or a composer with its settings
    sample: int = 0  # the number of the repeat, or the seed
    error: Annotated[str | None, BeforeValidator(_error_text)] = None
    unreadable: bool = False  # the error is in the reply's format, so the call itself went well
    seconds: float | None = None

    @property
    def key(self) -> tuple[str, str, str, int]:
        """What tells this row from the others of its record."""
        return self.id, self.model, self.variant, self.sample

    @property
    def failed(self) -> bool:
        """Whether the call brought no reply, so that a resumed run should make it again."""
        return self.error is not None and not self.unreadable

    @property
    def finished(self) -> bool:
        """Whether a resumed run has nothing to add to this row."""
        return not self.failed

    @property
    def partial(self) -> bool:
        """Whether the row holds work that a resumed run should go on from."""
        return not self.finished and not self.failed

    def to_line(self) -> str:
        """Return the row as it is stored, with the line break that comes before it."""
        return "\n" + json.dumps(self.model_dump(mode="json", exclude_defaults=True, by_alias=True))


RowT = TypeVar("RowT", bound=RecordRow)


def in_id_order(rows: Sequence[RowT]) -> list[RowT]:
    """Sort rows by their ids, so that ids which are numbers come in numerical order."""
    return sorted(rows, key=lambda row: (len(row.id), row.id))


@dataclass(frozen=True)
class Record(Generic[RowT]):
    """The rows of one run, with what was run."""

    suite: str
    model: str  # several are joined by ", "
    settings: dict[str, Any]  # what must be the same for a run to be resumed
    rows: Sequence[RowT] = ()
    source: str = "the record"  # its file, for messages; never stored
    format: str = RECORD_FORMAT

    def to_unclosed_json(self) -> str:
        """Return the record as it is stored, up to its `CLOSING_BRACKETS`."""
        header = {
            "format": RECORD_FORMAT,
            "version": RECORD_VERSION,
            "suite": self.suite,
            "model": self.model,
            "settings": self.settings,
        }
        rows = ",".join(row.to_line() for row in self.rows)
        return json.dumps(header).removesuffix("}") + f', "rows": [{rows}'


def rows_by_model(record: Record[RowT]) -> dict[str, list[RowT]]:
    """Return each model's rows in id order, with the models in the order the user named them."""
    by_model = defaultdict(list)
    for row in in_id_order(record.rows):
        by_model[row.model].append(row)
    places = {model: place for place, model in enumerate(record.model.split(", "))}
    models = sorted(by_model, key=lambda model: places.get(model, 0))
    return {model: by_model[model] for model in models}


class StoredRecord(BaseModel, frozen=True):
    """A record as it was read from a file, before its suite has validated the rows."""

    format: str = RECORD_FORMAT
    suite: str
    model: str
    settings: dict[str, Any] = {}
    rows: list[Any] = []
    source: str

    def validate_rows(self, row_type: type[RowT]) -> Record[RowT]:
        """Return the record with rows of a suite's type, or name the first row that is not one."""
        rows = []
        for number, row in enumerate(self.rows, 1):
            try:
                if isinstance(row, dict):
                    check_spelling(row, row_type.spell_checked_keys)
                rows.append(row_type.model_validate(row))
            except InputError as error:
                raise InputError(f"{self.source}, row {number}: ", error, ".") from error
            except ValidationError as error:
                raise InputError(f"{self.source}, row {number}: {first_problem(error)}.") from error
        return Record(self.suite, self.model, self.settings, rows, self.source, self.format)

    def require_suite(self, suite: str) -> "StoredRecord":
        """Return this record, or refuse it if it belongs to another suite."""
        if self.suite != suite:
            raise InputError(f"{self.source} is a record of `eval {self.suite}`, not of {suite}.")
        return self


def check_case_count(count: int, source: object, noun: str) -> None:
    """Refuse a file that has no cases or too many. `noun` is what its suite calls them."""
    if not 0 < count <= MAX_CASES:
        raise InputError(f"{source} has {count:,} {noun}; give 1 to {MAX_CASES:,}.")


def read_record(path: Path) -> StoredRecord:
    """Read one of our records, a run of SyberLabs/RISE, or a file of the Word-in-Context study."""
    document = _parse_record(read_text(path), path)
    if isinstance(document, list):
        document = {"rows": document}
    if not isinstance(document, dict) or not document:
        raise InputError(
            f"{path} is not a record; an evaluation writes one to its ", Setting("output"), "."
        )
    if document.get("format") == RECORD_FORMAT:
        check_version(document, RECORD_VERSION, f"{path} is a record")
    else:
        document = _from_foreign_format(document, path)
    try:
        return StoredRecord.model_validate(document | {"source": str(path)})
    except ValidationError as error:
        raise InputError(f"{path} is not a record ({first_problem(error)}).") from error


def _parse_record(text: str, path: Path) -> Any:
    """Parse a file as JSON or, if it is one of our records with torn rows, line by line."""
    try:
        return parse_json(text, path)
    except InputError:
        header, *lines = text.split("\n")
        if not (header.startswith(f'{{"format": "{RECORD_FORMAT}"') and header.endswith("[")):
            raise
    return parse_json(header + CLOSING_BRACKETS, path) | {"rows": _whole_rows(lines, path)}


def _whole_rows(lines: Sequence[str], path: Path) -> list[dict[str, Any]]:
    """Return the rows that parse, and warn of the others, which a power cut may have torn."""
    stripped = [line.strip(", ") for line in lines]
    row_texts = [text for text in stripped if text not in ("", "]", "}", "]}")]
    rows = []
    for text in row_texts:
        with suppress(InputError):
            row = parse_json(text, path)
            if isinstance(row, dict):
                rows.append(row)
    torn = len(row_texts) - len(rows)
    if torn:
        _log.warning("%s has %d torn of %d rows, which are left out.", path, torn, len(row_texts))
    return rows


def _from_foreign_format(document: dict[str, Any], path: Path) -> dict[str, Any]:
    """Give a record's form to a run of RISE, or to a file of the Word-in-Context study."""
    if "rows" in document:
        model = document.get("model")
        name = model if isinstance(model, str) else path.stem
        return {"suite": "choices", "model": name, "rows": document["rows"]}
    if all(isinstance(answer, dict) and "actual" in answer for answer in document.values()):
        rows = [{**answer, "id": pair_id} for pair_id, answer in document.items()]
        return {"format": STUDY_FORMAT, "suite": "wic", "model": path.stem, "rows": rows}
    raise InputError(f"{path} is not a record: it has no rows.")
