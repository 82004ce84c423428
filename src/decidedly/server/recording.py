"""The recording: JSON Lines of requests and what each gets, which people also write by hand."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeAlias

from pydantic import BaseModel, Field, ValidationError, model_validator

from decidedly.checks import check_version, spelling_checked
from decidedly.errors import InputError, first_problem
from decidedly.files.documents import filled_lines, parse_json
from decidedly.protocol.answers import Response, Usage
from decidedly.protocol.questions import Request
from decidedly.server.written_answers import answers_from, written

FORMAT = "decidedly-recording"
VERSION = 1
HEADER = json.dumps({"format": FORMAT, "version": VERSION})
_MOST_DELAY_S = 600


@dataclass(frozen=True)
class Failure:
    status: int
    message: str
    retry_after_s: float | None


@dataclass(frozen=True)
class Entry:
    request: Request
    outcome: Response | Failure
    delay_s: float = 0
    line: int = 0


# Each request's entries, by `key_of`, in the order that they are played.
Recording: TypeAlias = dict[str, list[Entry]]


class _Line(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    state: Any = None
    questions: Any = None
    answers: dict[str, Any] | None = None
    model: str = "recording"
    usage: Usage = Usage(input_tokens=0, output_tokens=0)
    status: int | None = Field(None, ge=400, le=599)
    message: str = "The recording fails this request on purpose."
    retry_after_s: float | None = Field(None, ge=0)
    delay_s: float = Field(0, ge=0, le=_MOST_DELAY_S)
    note: str = ""

    _spelling = spelling_checked("state", "questions", "answers", "status", "delay_s")

    @model_validator(mode="after")
    def _has_one_outcome(self) -> Self:
        if self.status and self.answers is not None:
            raise ValueError("give answers or a status, not both")
        if not self.status and self.model_fields_set & {"message", "retry_after_s"}:
            raise ValueError("message and retry_after_s go with a status")
        if not self.status and self.answers is None and (self.has_request or not self.delay_s):
            raise ValueError("give answers, or an error's status")
        return self

    @property
    def has_request(self) -> bool:
        return bool(self.model_fields_set & {"state", "questions"})

    def entry(self, number: int, below: Entry | None) -> Entry:
        """What a line leaves out it takes from the one below, so `{"status": 529}` is enough."""
        if self.has_request:
            request = Request(**self.model_dump(include={"state", "questions"}, exclude_unset=True))
        elif below:
            request = below.request
        else:
            raise InputError("it has no state and questions, and no line below lends it any")
        outcome: Response | Failure
        if self.status:
            outcome = Failure(self.status, self.message, self.retry_after_s)
        elif self.answers is not None:
            answers = answers_from(self.answers, request.questions)
            outcome = Response(model=self.model, answers=answers, usage=self.usage)
        else:
            assert below
            outcome = below.outcome
        return Entry(request, outcome, self.delay_s, number)


def key_of(request: Request) -> str:
    """The same for two requests that differ only in the order of their keys."""
    return json.dumps(request.to_wire(), sort_keys=True)


def parse_recording(text: str, path: str | Path) -> Recording:
    lines = {number: parse_json(line, path, number) for number, line in filled_lines(text).items()}
    header = lines.pop(min(lines)) if lines else None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise InputError(f"{path} is not a recording, whose first line is {HEADER}.")
    check_version(header, VERSION, f"{path} is a recording")
    upwards: list[Entry] = []
    for number, content in reversed(lines.items()):
        if not isinstance(content, dict):
            raise InputError(f"{path}, line {number}: expected an object, in braces.")
        try:
            below = upwards[-1] if upwards else None
            upwards.append(_Line.model_validate(content).entry(number, below))
        except ValidationError as error:
            raise InputError(f"{path}, line {number}: {first_problem(error)}.") from error
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}.") from error
    recording: Recording = {}
    for entry in reversed(upwards):
        recording.setdefault(key_of(entry.request), []).append(entry)
    return recording


def line_of(entry: Entry) -> str:
    """It holds no time, id or header, so recording again changes only the lines that differ."""
    line, outcome = entry.request.to_wire(), entry.outcome
    if isinstance(outcome, Failure):
        line |= {"status": outcome.status, "message": outcome.message}
        if outcome.retry_after_s is not None:
            line["retry_after_s"] = outcome.retry_after_s
    else:
        questions = entry.request.questions
        line["answers"] = {
            name: written(outcome.answers[name], questions[name]) for name in questions
        }
        line["model"] = outcome.model
        if outcome.usage.input_tokens or outcome.usage.output_tokens:
            line["usage"] = outcome.usage.model_dump(exclude_none=True)
    if entry.delay_s:
        line["delay_s"] = entry.delay_s
    return json.dumps(line, ensure_ascii=False) + "\n"
