"""Finds the recorded request that an unknown one is most like, and says how the two differ."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from decidedly.errors import shortened
from decidedly.protocol.questions import Request, compact_json
from decidedly.server.recording import RecordedReply

_MAX_DIFFERENCES_NAMED = 3
_MAX_VALUE_CHARS = 60
_MAX_PLACE_CHARS = 120
_ABSENT = object()


class NearestRequest(NamedTuple):
    """The line of a recorded request, and a description of how the one that was sent differs."""

    line: int
    differences: str


class _Difference(NamedTuple):
    """The two values at a dotted path of two requests. Either may be `_ABSENT`."""

    place: str
    sent: Any
    recorded: Any


def find_nearest(request: Request, candidates: Sequence[RecordedReply]) -> NearestRequest | None:
    """Return the candidate whose request differs least from `request`, if there are any."""
    if not candidates:
        return None
    sent = request.to_wire()

    def differences_from(candidate: RecordedReply) -> list[_Difference]:
        return list(_differences(sent, candidate.request.to_wire()))

    def distance_to(candidate: RecordedReply) -> float:
        return sum(_distance(difference) for difference in differences_from(candidate))

    nearest = min(candidates, key=distance_to)
    differences = differences_from(nearest)
    clauses = [_describe(difference) for difference in differences[:_MAX_DIFFERENCES_NAMED]]
    if len(differences) > _MAX_DIFFERENCES_NAMED:
        clauses.append(f"and {len(differences) - _MAX_DIFFERENCES_NAMED} more")
    return NearestRequest(nearest.line, "; ".join(clauses))


def _differences(sent: Any, recorded: Any, place: str = "") -> Iterator[_Difference]:
    """Yield each innermost place at which two JSON values differ."""
    if isinstance(sent, list) and isinstance(recorded, list):
        sent, recorded = dict(enumerate(sent)), dict(enumerate(recorded))
    if isinstance(sent, dict) and isinstance(recorded, dict):
        for key in sent | recorded:
            inner = f"{place}.{key}" if place else key
            yield from _differences(sent.get(key, _ABSENT), recorded.get(key, _ABSENT), inner)
    elif type(sent) is not type(recorded) or sent != recorded:  # to Python, True equals 1
        yield _Difference(place, sent, recorded)


def _distance(difference: _Difference) -> float:
    """Return the Jaccard distance between the two values' trigrams, or 1 if one is absent."""
    if difference.sent is _ABSENT or difference.recorded is _ABSENT:
        return 1
    if type(difference.sent) is not type(difference.recorded):
        return 2  # one value was removed, and another added
    sent, recorded = _trigrams(difference.sent), _trigrams(difference.recorded)
    return len(sent ^ recorded) / len(sent | recorded)


def _trigrams(value: Any) -> set[str]:
    text = f" {compact_json(value)} "
    return {text[start : start + 3] for start in range(len(text) - 2)}


def _describe(difference: _Difference) -> str:
    """Return a clause that shows both values, around the first character at which they part."""
    place = shortened(difference.place, _MAX_PLACE_CHARS)
    if difference.sent is _ABSENT:
        return f"{place} is recorded but was not sent"
    if difference.recorded is _ABSENT:
        return f"{place} was sent but is not recorded"
    sent, recorded = compact_json(difference.sent), compact_json(difference.recorded)
    start = max(0, _common_prefix_length(sent, recorded) - _MAX_VALUE_CHARS // 2)
    sent, recorded = _excerpt(sent, start), _excerpt(recorded, start)
    return f"{place} was sent as {sent} but is recorded as {recorded}"


def _common_prefix_length(first: str, second: str) -> int:
    for index, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return index
    return min(len(first), len(second))


def _excerpt(text: str, start: int) -> str:
    """Return a short text whole, or else the part from `start`, with an ellipsis at each cut."""
    if len(text) <= _MAX_VALUE_CHARS:
        return text
    end = start + _MAX_VALUE_CHARS
    before = "…" if start else ""
    after = "…" if end < len(text) else ""
    return f"{before}{text[start:end]}{after}"
