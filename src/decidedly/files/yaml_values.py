"""Parses YAML with JSON's scalars. By YAML's own rules the option `off` would be read as false.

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
    """Return the value of the one document in `text`, or raise `YAMLError`."""
    builder = _Builder(yaml.parse(text, _PARSER))
    documents: list[Any] = []
    for event in builder.events:
        if isinstance(event, yaml.NodeEvent):
            if documents:
                raise _error_at("a second document", event)
            documents.append(builder.value(event, 0))
    return documents[0] if documents else None


class _Builder:
    """A builder turns the parser's events into values, and counts the characters that they take."""

    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._chars = self._aliased_chars = 0

    def value(self, event: Any, depth: int) -> Any:
        """Return the value that starts with this event, and consume the rest of its events."""
        if isinstance(event, yaml.AliasEvent):
            return self._aliased(event)
        if depth > MAX_DEPTH:
            raise _error_at(f"nested more than {MAX_DEPTH} deep", event)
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
        """Return the events up to the end of the list or mapping that is open."""
        return takewhile(lambda event: not isinstance(event, yaml.CollectionEndEvent), self.events)

    def _aliased(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise _error_at(f"the alias {quoted(event.anchor)} follows no finished anchor", event)
        value, chars = self._anchors[event.anchor]
        self._chars += chars
        self._aliased_chars += chars
        if self._aliased_chars > MAX_ALIASED_CHARS:
            raise _error_at(f"its aliases add more than {MAX_ALIASED_CHARS:,} characters", event)
        return value

    def _mapping(self, depth: int) -> dict[Any, Any]:
        """Return the mapping that is open. Its own keys win over those that `<<` merges in."""
        own: dict[Any, Any] = {}
        merged: dict[Any, Any] = {}
        seen = set()
        for event in self._inside():
            key = self.value(event, depth)
            value_event = next(self.events)
            value = self.value(value_event, depth)
            if value == "~" and _is_unquoted(value_event):  # in a list, ~ stays a character
                value = None
            if isinstance(key, list | dict):
                raise _error_at("a key that is a list or a mapping", event)
            spelling = key if isinstance(key, str) else json.dumps(key)
            if spelling in seen or key in own:
                raise _error_at(f"{quoted(spelling)} twice", event)
            seen.add(spelling)
            if not (key == "<<" and _is_unquoted(event) and isinstance(value, list | dict)):
                own[key] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise _error_at("<< takes a mapping, or a list of them", event)
                merged |= {name: item for name, item in source.items() if name not in merged}
        return merged | own


def _is_unquoted(event: Any) -> bool:
    return not getattr(event, "style", None)


def _scalar(text: str) -> Any:
    """Return an unquoted scalar as a number, a boolean or null only if JSON spells it so."""
    if not _JSON_SCALAR.fullmatch(text):
        return text
    value = json.loads(text)
    return value if json.dumps(value) == text else text  # 1.10 is a name, not 1.1


def _error_at(problem: str, event: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
