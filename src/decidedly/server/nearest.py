"""Which recorded request an unknown one is most like, and how the two differ."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from decidedly.errors import shortened
from decidedly.protocol.questions import Request, compact_json
from decidedly.server.recording import Entry

_NAMED = 3
_SHOWN_CHARS = 60
_ABSENT = object()

# Its place, what was sent, and what is recorded.
Difference: TypeAlias = tuple[str, Any, Any]


def nearest(request: Request, entries: Iterable[Entry]) -> str:
    """A sentence or two for whoever must mend the request or the recording."""
    sent = request.to_wire()
    compared = ((it, list(_differences(sent, it.request.to_wire()))) for it in entries)
    closest = min(compared, key=lambda pair: sum(map(_distance, pair[1])), default=None)
    if closest is None:
        return "It holds no requests."
    entry, differences = closest
    named = [_described(*difference) for difference in differences[:_NAMED]]
    if len(differences) > _NAMED:
        named.append(f"and {len(differences) - _NAMED} more")
    return f"The nearest is on line {entry.line}: {'; '.join(named)}."


def _differences(sent: Any, recorded: Any, place: str = "") -> Iterator[Difference]:
    if isinstance(sent, list) and isinstance(recorded, list):
        sent, recorded = dict(enumerate(sent)), dict(enumerate(recorded))
    if isinstance(sent, dict) and isinstance(recorded, dict):
        for key in sent | recorded:
            inner = f"{place}.{key}" if place else key
            yield from _differences(sent.get(key, _ABSENT), recorded.get(key, _ABSENT), inner)
    elif type(sent) is not type(recorded) or sent != recorded:  # to Python, True is 1
        yield place, sent, recorded


def _distance(difference: Difference) -> float:
    """The share of three-letter pieces that the two sides do not have in common."""
    _, sent, recorded = difference
    if sent is _ABSENT or recorded is _ABSENT:
        return 1
    if type(sent) is not type(recorded):
        return 2  # one thing gone, and another come
    texts = (f" {compact_json(side)} " for side in (sent, recorded))
    ours, theirs = ({text[n : n + 3] for n in range(len(text) - 2)} for text in texts)
    return len(ours ^ theirs) / len(ours | theirs)


def _described(place: str, sent: Any, recorded: Any) -> str:
    place = shortened(place, 2 * _SHOWN_CHARS)
    if sent is _ABSENT:
        return f"{place} is recorded but was not sent"
    if recorded is _ABSENT:
        return f"{place} was sent but is not recorded"
    texts = [compact_json(sent), compact_json(recorded)]
    parting = next((n for n, (a, b) in enumerate(zip(*texts, strict=False)) if a != b), 0)
    start = max(0, parting - _SHOWN_CHARS // 2)
    now, then = (_excerpt(text, start) for text in texts)
    return f"{place} was sent as {now} but is recorded as {then}"


def _excerpt(text: str, start: int) -> str:
    if len(text) <= _SHOWN_CHARS:
        return text
    end = start + _SHOWN_CHARS
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"
