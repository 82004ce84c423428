"""A trace is a run's events as JSON Lines, written as they happen."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from decidedly.checks import check_version
from decidedly.errors import InputError, Setting, first_problem
from decidedly.files.appender import Appender
from decidedly.files.documents import parse_json
from decidedly.running.events import TRACE_FORMAT, TRACE_VERSION, Event, Listener, Started
from decidedly.running.results import Composition
from decidedly.running.run_state import RunState

_log = logging.getLogger(__name__)
_EVENT: TypeAdapter[Event] = TypeAdapter(Event)


def trace_line(event: Event) -> str:
    """Return an event as a line of a trace. It is ASCII, so no cut can fall inside a character."""
    return event.model_dump_json(ensure_ascii=True) + "\n"


@contextmanager
def trace_writer(path: str | Path) -> Iterator[Listener]:
    """Yield a listener that writes a trace. An old file is replaced only once the run has begun."""
    with Appender(path) as file:

        def write(event: Event) -> None:
            if not file.started:
                file.start()
            file.add(trace_line(event))

        yield write


def parse_trace(text: str, name: str | Path) -> list[Event]:
    """Return a trace's events. A last line that was cut short is left out, with a warning."""
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    _check_header(next(iter(lines.values()), ""), name)
    events: list[Event] = []
    for number, line in lines.items():
        try:
            event = _EVENT.validate_json(line)
        except ValidationError as error:
            is_torn = error.errors()[0]["type"] == "json_invalid"
            if is_torn and events and number == max(lines):
                _log.warning("%s ends in a line that was cut short, which is left out.", name)
                break
            raise InputError(f"{name}, line {number}: {first_problem(error)}.") from error
        parse_json(line, name, number)  # this refuses a repeated key, which pydantic lets pass
        is_first = not events
        if isinstance(event, Started) != is_first:
            raise InputError(
                f"{name}, line {number}: a trace holds one run, and opens with its start."
            )
        events.append(event)
    return events


def _check_header(first_line: str, name: str | Path) -> None:
    """Raise InputError unless a file's first line is that of a trace which this release reads."""
    try:
        header = parse_json(first_line, name)
    except InputError:
        header = None
    if not isinstance(header, dict) or header.get("format") != TRACE_FORMAT:
        raise InputError(
            f"{name} is not a decidedly trace; ", Setting("trace", "FILE"), " writes one."
        )
    check_version(header, TRACE_VERSION, f"{name} is a trace")


def result_of(events: list[Event]) -> Composition:
    """Return a run's result. For a trace that was cut short, that is the best text so far."""
    state = RunState()
    for event in events:
        state.apply(event)
    assert state.spent is not None
    return state.result or state.composition(state.best_so_far("cut"), state.spent)
