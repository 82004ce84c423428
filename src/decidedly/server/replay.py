"""Answers from a recording, and may ask a model for what the recording lacks."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from weakref import WeakValueDictionary

from decidedly.errors import InputError
from decidedly.files.text import read_text
from decidedly.protocol.answers import Response
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Request
from decidedly.server.api_errors import ApiError
from decidedly.server.nearest import find_nearest
from decidedly.server.recorder import Recorder, open_recorder
from decidedly.server.recording import (
    NO_USAGE,
    RecordedReply,
    RepliesByRequest,
    ScriptedError,
    parse_recording,
    request_key,
)
from decidedly.server.responders import ModelResponder

# Whatever model was recorded, its requests must get through.
_ANY_MODELS_LIMITS = Limits(options=100_000, request_tokens=10**9, context_tokens=10**9)
_MAX_MISSES_KEPT = 20

_log = logging.getLogger(__name__)


class Replayer:
    """A responder that plays a request's recorded replies in order, and the last from then on.

    With a `recorder`, all that it plays is added to that file. Once it has a `model` too, a request
    that is not recorded is asked of the model. Otherwise that request is a miss, and is refused.

    The log says how a miss differs from the nearest recorded request. That quotes recorded texts,
    so clients are told it only with `trusts_clients`.
    """

    def __init__(
        self,
        name: str,
        recorded: RepliesByRequest,
        recorder: Recorder | None = None,
        *,
        trusts_clients: bool = False,
    ) -> None:
        self.name = name
        self.recorded = recorded
        self.model: ModelResponder | None = None
        self.misses: deque[str] = deque(maxlen=_MAX_MISSES_KEPT)
        self._recorder = recorder
        self._trusts_clients = trusts_clients
        self._times_played: Counter[str] = Counter()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def rewind(self) -> None:
        """Play every request from its first reply again, and forget the misses."""
        self._times_played.clear()
        self.misses.clear()

    def limits_for(self, request: Request) -> Limits:
        if self.model and self.asks_model(request):
            return self.model.limits_for(request)
        return _ANY_MODELS_LIMITS

    def asks_model(self, request: Request) -> bool:
        return self.model is not None and request_key(request) not in self.recorded

    async def respond(self, request: Request) -> Response:
        key = request_key(request)
        # Equal requests that arrive together wait for the first, so that one answer is paid for.
        async with self._locks.setdefault(key, asyncio.Lock()):
            if key not in self.recorded:
                if self.model is None:
                    raise await self._miss(request)
                return await self._ask_and_record(self.model, key, request)
        return await self._play(key)

    async def _play(self, key: str) -> Response:
        replies = self.recorded[key]
        self._write(key, replies)
        reply = replies[min(self._times_played[key], len(replies) - 1)]
        self._times_played[key] += 1
        await asyncio.sleep(reply.delay_s)
        if isinstance(reply.outcome, ScriptedError):
            raise reply.outcome.as_api_error()
        return reply.outcome

    async def _ask_and_record(self, model: ModelResponder, key: str, request: Request) -> Response:
        response = await model.respond(request)
        # A free model's count depends on what happened to be cached, and would only make diffs.
        kept = response if model.billed else response.model_copy(update={"usage": NO_USAGE})
        # It is remembered first, so that a retry after a failed write is not paid for again.
        self.recorded[key] = [RecordedReply(request, kept)]
        self._write(key, self.recorded[key])
        return response

    def _write(self, key: str, replies: list[RecordedReply]) -> None:
        if self._recorder is None:
            return
        try:
            self._recorder.add(key, replies)
        except InputError as error:  # such as a full disk, which is not the client's doing
            _log.warning("%s", error)
            raise ApiError(507, str(error)) from error

    async def _miss(self, request: Request) -> ApiError:
        """Log a request that is not recorded, and return the error for it."""
        # The last of a request's replies is the one whose line spells the request out.
        candidates = [replies[-1] for replies in self.recorded.values()]
        nearest = await asyncio.to_thread(find_nearest, request, candidates)
        missing = f"This request is not in {self.name}."
        if nearest is None:
            in_full = unquoted = f"{missing} It holds no requests."
        else:
            where = f"{missing} The nearest is on line {nearest.line}"
            in_full = f"{where}: {nearest.differences}."
            unquoted = f"{where}; the server's log says how they differ."
        _log.warning("%s", in_full)
        self.misses.append(in_full)
        message = in_full if self._trusts_clients else unquoted
        return ApiError(400, message, error_type="not_recorded")


@contextmanager
def open_replayer(
    replay: Path | None, record: Path | None, *, trusts_clients: bool = False
) -> Iterator[Replayer]:
    """Open the recording to play, the one to add to, or both. They may be one file.

    What either holds is played. Where both hold a request, `replay` comes first.
    """
    with ExitStack() as stack:
        recorder = None
        recorded: RepliesByRequest = {}
        if record:
            recorder = stack.enter_context(open_recorder(record))
            recorded |= recorder.found
        if replay and (record is None or replay.resolve() != record.resolve()):
            recorded |= parse_recording(read_text(replay), replay)
        yield Replayer(str(replay or record), recorded, recorder, trusts_clients=trusts_clients)
