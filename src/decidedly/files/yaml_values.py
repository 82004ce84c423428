"""YAML with JSON's scalars. By YAML's own rules the option `off` would be read as false.

Values are built from the parser's events, so that what aliases add is counted before it exists.
"""

import json
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import yaml

from decidedly.checks import quoted

MAX_ALIASED_CHARS = 4_000_000
MAX_DEPTH = 100

_JSON_SCALAR = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+)?|true|false|null")
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def yaml_value(text: str) -> Any:
    """The one document in `text`. Raises YAMLError."""
    builder = _Builder(yaml.parse(text, _PARSER))
    documents: list[Any] = []
    for event in builder.events:
        if isinstance(event, yaml.NodeEvent):
            if documents:
                raise _fault("a second document", event)
            documents.append(builder.value(event, 0))
    return documents[0] if documents else None


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._chars = self._aliased_chars = 0

    def value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._aliased(event)
        if depth > MAX_DEPTH:
            raise _fault(f"nested more than {MAX_DEPTH} deep", event)
        before = self._chars
        self._chars += 2  # for the punctuation around it
        if isinstance(event, yaml.ScalarEvent):
            self._chars += len(event.value)
            value = event.value if event.style else _scalar(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.value(item, depth + 1) for item in self._inside()]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._chars - before
        return value

    def _inside(self) -> Iterator[Any]:
        return takewhile(lambda event: not isinstance(event, yaml.CollectionEndEvent), self.events)

    def _aliased(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise _fault(f"the alias {quoted(event.anchor)} follows no finished anchor", event)
        value, chars = self._anchors[event.anchor]
        self._chars += chars
        self._aliased_chars += chars
        if self._aliased_chars > MAX_ALIASED_CHARS:
            raise _fault(f"its aliases add more than {MAX_ALIASED_CHARS:,} characters", event)
        return value

    def _mapping(self, depth: int) -> dict[Any, Any]:
        own: dict[Any, Any] = {}
        merged: dict[Any, Any] = {}
        seen = set()
        for event in self._inside():
            key, value = self.value(event, depth), self.value(after := next(self.events), depth)
            if value == "~" and not getattr(after, "style", None):  # in a list it is a character
                value = None
            if isinstance(key, list | dict):
                raise _fault("a key that is a list or a mapping", event)
            spelling = key if isinstance(key, str) else json.dumps(key)
            if spelling in seen or key in own:
                raise _fault(f"{quoted(spelling)} twice", event)
            seen.add(spelling)
            if key != "<<" or getattr(event, "style", None) or not isinstance(value, list | dict):
                own[key] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise _fault("<< takes a mapping, or a list of them", event)
                merged |= {name: each for name, each in source.items() if name not in merged}
        return merged | own


def _scalar(text: str) -> Any:
    if not _JSON_SCALAR.fullmatch(text):
        return text
    value = json.loads(text)
    return value if json.dumps(value) == text else text  # 1.10 is a name, not 1.1


def _fault(problem: str, event: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
