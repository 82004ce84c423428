"""The format of a recording: JSON Lines of requests and replies, which people also write by hand.

docs/formats.md describes it for users.
"""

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
from decidedly.server.api_errors import ApiError
from decidedly.server.recorded_answers import format_answer, parse_answers

FORMAT = "decidedly-recording"
VERSION = 1
HEADER = json.dumps({"format": FORMAT, "version": VERSION})
NO_USAGE = Usage(input_tokens=0, output_tokens=0)
_MAX_DELAY_S = 600


@dataclass(frozen=True)
class ScriptedError:
    """An error that a recording gives on purpose, to test how a client handles it."""

    status: int
    message: str
    retry_after_s: float | None

    def as_api_error(self) -> ApiError:
        """Return the error to send to the client."""
        if self.retry_after_s is None:
            return ApiError(self.status, self.message)
        headers = {"Retry-After": f"{self.retry_after_s:g}"}
        return ApiError(self.status, self.message, headers=headers)


@dataclass(frozen=True)
class RecordedReply:
    """A request, and the response or error that it gets after `delay_s`.

    `line` is its number in the file that it was read from.
    """

    request: Request
    outcome: Response | ScriptedError
    delay_s: float = 0
    line: int = 0


# Each request's replies, by its `request_key`, in the order in which they are played.
RepliesByRequest: TypeAlias = dict[str, list[RecordedReply]]


class _RecordingLine(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """A line as it is written, which may leave its request and its outcome to the line below."""

    state: Any = None
    questions: Any = None
    answers: dict[str, Any] | None = None
    model: str = "recording"
    usage: Usage = NO_USAGE
    status: int | None = Field(None, ge=400, le=599)
    message: str = "The recording fails this request on purpose."
    retry_after_s: float | None = Field(None, ge=0)
    delay_s: float = Field(0, ge=0, le=_MAX_DELAY_S)
    note: str = ""

    _spelling = spelling_checked("state", "questions", "answers", "status", "delay_s")

    @model_validator(mode="after")
    def _has_one_outcome(self) -> Self:
        if self.status:
            if self.answers is not None:
                raise ValueError("give answers or a status, not both")
            return self
        if self.model_fields_set & {"message", "retry_after_s"}:
            raise ValueError("message and retry_after_s go with a status")
        delays_line_below = self.delay_s > 0 and not self.has_request
        if self.answers is None and not delays_line_below:
            raise ValueError("give answers, or an error's status")
        return self

    @property
    def has_request(self) -> bool:
        return bool(self.model_fields_set & {"state", "questions"})

    def to_reply(self, number: int, below: RecordedReply | None) -> RecordedReply:
        """Complete this line from the one below it, so that `{"status": 529}` is enough."""
        if self.has_request:
            request = Request(**self.model_dump(include={"state", "questions"}, exclude_unset=True))
        elif below:
            request = below.request
        else:
            raise InputError("it has no state and questions, and no line below lends it any")
        outcome: Response | ScriptedError
        if self.status:
            outcome = ScriptedError(self.status, self.message, self.retry_after_s)
        elif self.answers is not None:
            answers = parse_answers(self.answers, request.questions)
            outcome = Response(model=self.model, answers=answers, usage=self.usage)
        else:
            assert below
            outcome = below.outcome
        return RecordedReply(request, outcome, self.delay_s, number)


def request_key(request: Request) -> str:
    """Return a text that is equal for two requests that differ only in the order of their keys."""
    return json.dumps(request.to_wire(), sort_keys=True)


def parse_recording(text: str, path: str | Path) -> RepliesByRequest:
    """Return the replies in a recording's text. `path` names the file in errors."""
    lines = {number: parse_json(line, path, number) for number, line in filled_lines(text).items()}
    header = lines.pop(min(lines)) if lines else None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise InputError(f"{path} is not a recording, whose first line is {HEADER}.")
    check_version(header, VERSION, f"{path} is a recording")
    from_bottom: list[RecordedReply] = []
    for number, content in reversed(lines.items()):
        if not isinstance(content, dict):
            raise InputError(f"{path}, line {number}: expected an object, in braces.")
        below = from_bottom[-1] if from_bottom else None
        try:
            from_bottom.append(_RecordingLine.model_validate(content).to_reply(number, below))
        except ValidationError as error:
            raise InputError(f"{path}, line {number}: {first_problem(error)}.") from error
        except InputError as error:
            raise InputError(f"{path}, line {number}: ", error, ".") from error
    recorded: RepliesByRequest = {}
    for reply in reversed(from_bottom):
        recorded.setdefault(request_key(reply.request), []).append(reply)
    return recorded


def format_line(reply: RecordedReply) -> str:
    """Return a reply's line. It holds no time, id or header, so equal replies make no diff."""
    line = reply.request.to_wire()
    outcome = reply.outcome
    if isinstance(outcome, ScriptedError):
        line |= {"status": outcome.status, "message": outcome.message}
        if outcome.retry_after_s is not None:
            line["retry_after_s"] = outcome.retry_after_s
    else:
        line["answers"] = {
            name: format_answer(outcome.answers[name], question)
            for name, question in reply.request.questions.items()
        }
        line["model"] = outcome.model
        if outcome.usage.input_tokens or outcome.usage.output_tokens:
            line["usage"] = outcome.usage.model_dump(exclude_none=True)
    if reply.delay_s:
        line["delay_s"] = reply.delay_s
    return json.dumps(line, ensure_ascii=False) + "\n"
