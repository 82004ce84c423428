"""A decider that answers from a recording, and may ask a model for what the recording lacks."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from weakref import WeakValueDictionary

from decidedly.errors import InputError
from decidedly.files.appender import Appender
from decidedly.files.text import read_text
from decidedly.models.interfaces import Decider
from decidedly.protocol.answers import Response, Usage
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Request
from decidedly.server.bodies import check_limits
from decidedly.server.nearest import nearest
from decidedly.server.recording import (
    HEADER,
    Entry,
    Failure,
    Recording,
    key_of,
    line_of,
    parse_recording,
)
from decidedly.server.refusals import refusal, scripted

_REMEMBERED = 20

_log = logging.getLogger(__name__)


class Recorder:
    """Each entry is on disk before its reply is sent. Until the first, an old file is untouched."""

    def __init__(self, file: Appender, *, growing: bool) -> None:
        self.growing = growing  # the file is the one being replayed, and keeps what it holds
        self._file = file
        self._opening = ""
        self._added: dict[str, str] = {}

    def add(self, key: str, entries: list[Entry]) -> None:
        if key in self._added:
            return
        if not self._file.started:
            self._opening = _text_of(self._file.path) if self.growing else f"{HEADER}\n"
            self._file.start(self._opening)
        lines = "".join(map(line_of, entries))
        self._file.add(lines)
        self._added[key] = lines

    def tidy(self) -> None:
        """Sort what was added, so that the order in which requests arrived makes no diff."""
        added = self._added.values()
        unedited = self._opening + "".join(added)
        if added and _text_of(self._file.path) == unedited:
            self._file.start(self._opening + "".join(sorted(added)))


def _text_of(path: str | Path) -> str:
    """A file to record in, which need not exist yet."""
    text = read_text(path).rstrip() if Path(path).is_file() else ""
    return f"{text or HEADER}\n"


class Player:
    billed = False
    # Whatever model was recorded, its requests must get through.
    limits = Limits(options=100_000, request_tokens=10**9, context_tokens=10**9)

    def __init__(self, name: str, recording: Recording, recorder: Recorder | None) -> None:
        self.name = name
        self.decider: Decider | None = None  # asked for what is missing
        self.unknown: deque[str] = deque(maxlen=_REMEMBERED)  # refusals since `rewind`
        self._recording = recording
        self._recorder = recorder
        self._played: Counter[str] = Counter()
        self._asking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def rewind(self) -> None:
        self._played.clear()
        self.unknown.clear()

    async def decide(self, request: Request) -> Response:
        """A request's entries are played in order, and the last one from then on."""
        key = key_of(request)
        async with self._asking.setdefault(key, asyncio.Lock()):  # twins are paid for once
            if key not in self._recording:
                return await self._ask(key, request)
        entries = self._recording[key]
        if self._recorder and not self._recorder.growing:
            self._recorder.add(key, entries)
        entry = entries[min(self._played[key], len(entries) - 1)]
        self._played[key] += 1
        await asyncio.sleep(entry.delay_s)
        if isinstance(outcome := entry.outcome, Failure):
            raise scripted(outcome.status, outcome.message, outcome.retry_after_s)
        return outcome

    async def _ask(self, key: str, request: Request) -> Response:
        if self.decider is None or self._recorder is None:
            # The last of a request's entries is the one whose line spells it out.
            entries = [each[-1] for each in self._recording.values()]
            difference = await asyncio.to_thread(nearest, request, entries)
            message = f"This request is not in {self.name}. {difference}"
            _log.warning("%s", message)
            self.unknown.append(message)
            raise refusal(400, "not_recorded", message)
        check_limits(request, self.decider.limits)
        response = await self.decider.decide(request)
        entry = Entry(request, response)
        if not self.decider.billed:  # then its count depends on what happened to be cached
            free = Usage(input_tokens=0, output_tokens=0)
            entry = replace(entry, outcome=response.model_copy(update={"usage": free}))
        try:
            self._recorder.add(key, [entry])
        except InputError as error:  # such as a full disk, which is not the client's doing
            raise refusal(507, "api_error", str(error)) from error
        self._recording[key] = [entry]
        return response


@contextmanager
def open_player(replay: Path | None, record: Path | None) -> Iterator[Player]:
    """With one file as both, it grows. With two, `record` gets whatever is asked for."""
    if record is None:
        assert replay
        yield Player(str(replay), parse_recording(read_text(replay), replay), None)
        return
    with Appender(record) as file:
        recording = parse_recording(_text_of(record), record)  # nothing else is ever replaced
        growing = replay is not None and replay.resolve() == record.resolve()
        if not growing:
            recording = parse_recording(read_text(replay), replay) if replay else {}
        recorder = Recorder(file, growing=growing)
        try:
            yield Player(str(replay or record), recording, recorder)
        finally:
            recorder.tidy()
