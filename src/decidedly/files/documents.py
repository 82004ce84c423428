"""Reads a file that people write by hand, in JSON, JSON Lines or YAML."""

import json
import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from decidedly.errors import InputError
from decidedly.files.text import read_text

_JSON_SCALAR = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+)?|true|false|null")


class _Loader(yaml.BaseLoader):
    """YAML with JSON's scalars. By YAML's own rules the option `off` would be read as false."""

    def construct_scalar(self, node: yaml.ScalarNode) -> Any:
        text = super().construct_scalar(node)
        if not node.style and _JSON_SCALAR.fullmatch(text):
            value = json.loads(text)
            return value if json.dumps(value) == text else text  # 1.10 is a name, not 1.1
        return text

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping: dict[Hashable, Any] = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key.value!r} twice", key.start_mark)
            seen.add(key.value)
        return mapping


def parse_json(text: str, path: str | Path, line: int = 1) -> Any:
    """Parse JSON that starts at `line` of `path`."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{path}, line {line + error.lineno - 1}"
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise InputError(f"{place}: not valid JSON ({cause}).") from error
    except (RecursionError, ValueError) as error:
        raise InputError(
            f"{path}, line {line}: the JSON is too deep or a number too long."
        ) from error


def read_json(path: str | Path) -> Any:
    return parse_json(read_text(path), path)


def json_entries(text: str, path: str | Path) -> dict[str, Any]:
    """The values of JSON Lines, or of one JSON list, by their place in the file."""
    if text.lstrip().startswith("["):
        return {f"item {number}": item for number, item in enumerate(parse_json(text, path), 1)}
    return {f"line {n}": parse_json(line, path, n) for n, line in filled_lines(text).items()}


def filled_lines(text: str) -> dict[int, str]:
    return {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}


def holds_json(text: str) -> bool:
    """Any line will do, so that JSON under a stray comment is refused and not read as prose."""
    return bool(re.search(r'^[ \t]*(\{\s*"|\[\s*["{])', text, re.MULTILINE))


def read_document(path: str | Path) -> Any:
    return parse_document(read_text(path), path)


def parse_document(text: str, path: str | Path) -> Any:
    """The path tells the format, and is named in errors."""
    if not text.strip():
        raise InputError(f"{path} is empty.")
    suffix = Path(path).suffix.lower()
    if suffix == ".jsonl":
        return list(json_entries(text, path).values())
    if suffix not in (".yaml", ".yml"):
        return parse_json(text, path)
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line}: not valid YAML ({error.problem}).") from error
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise InputError(f"{path} is not valid YAML text.") from error
