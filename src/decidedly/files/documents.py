"""Reads a file that people write by hand, in JSON, JSON Lines or YAML."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.files.text import read_text
from decidedly.files.yaml_values import yaml_value

_STRING_OR_BRACE = re.compile(r'("(?:[^"\\]|\\.)*+")(\s*:)?|[{}]')
# A parser's message does not reveal these mistakes, so they are sought in the lines up to it.
_COMMON_MISTAKES = {
    "a code fence": re.compile(r"```\w*\s*\Z"),
    "a no-break space": re.compile(r"(?::|^ *)\xa0.*(?:\n.*)?\Z", re.MULTILINE),
    "a comment": re.compile(r"^\s*(?://|/\*).*\Z", re.MULTILINE),
}
_SEARCHED_CHARS = 500


class _RepeatedKeyError(ValueError):
    """An object has the same key twice."""


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return pairs as a dict, or refuse a repeated key, of which `json` would keep the last."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise _RepeatedKeyError
    return mapping


def _repeated_key(text: str) -> re.Match[str]:
    """Find the first repeated key in some JSON, since the parser does not say where it is."""
    scopes: list[set[str]] = []
    for match in _STRING_OR_BRACE.finditer(text):
        if match[0] == "{":
            scopes.append(set())
        elif match[0] == "}":
            scopes.pop()
        elif match[2]:
            if (key := json.loads(match[1])) in scopes[-1]:
                return match
            scopes[-1].add(key)
    raise AssertionError("no key is repeated")


def _mistake_hint(text: str, line: int) -> str:
    """Return a sentence that names a common mistake at this line, or nothing if there is none."""
    before = "\n".join(text.split("\n", line)[:line])[-_SEARCHED_CHARS:]
    for mistake, pattern in _COMMON_MISTAKES.items():
        if pattern.search(before):
            return f" It looks like {mistake}."
    return ""


def parse_json(text: str, path: str | Path, line: int = 1) -> Any:
    """Parse JSON that starts at `line` of `path`."""
    try:
        return json.loads(text, object_pairs_hook=unique_keys)
    except _RepeatedKeyError:
        key = _repeated_key(text)
        line += text.count("\n", 0, key.start())
        raise InputError(
            f"{path}, line {line}: the key {quoted(json.loads(key[1]))} is given twice."
        ) from None
    except json.JSONDecodeError as error:
        place = f"{path}, line {line + error.lineno - 1}"
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        if text[: error.pos].rstrip().endswith(",") and text.startswith(("}", "]"), error.pos):
            cause = f"a comma after the last item, before column {error.colno}"
        raise InputError(
            f"{place}: not valid JSON ({cause}).{_mistake_hint(text, error.lineno)}"
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(
            f"{path}, line {line}: the JSON is too deep or a number too long."
        ) from error


def read_json(path: str | Path) -> Any:
    """Return the value of a JSON file."""
    return parse_json(read_text(path), path)


def json_entries(text: str, path: str | Path) -> dict[str, Any]:
    """Return the values of JSON Lines, or of one JSON list, by their place in the file."""
    if text.lstrip().startswith("["):
        return {f"item {number}": item for number, item in enumerate(parse_json(text, path), 1)}
    lines = filled_lines(text).items()
    return {f"line {number}": parse_json(line, path, number) for number, line in lines}


def filled_lines(text: str) -> dict[int, str]:
    """Return the lines that are not blank, by their number from 1."""
    return {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}


def holds_json(text: str) -> bool:
    """Return whether any line starts as JSON, so that JSON under a comment is not read as prose."""
    return bool(re.search(r'^[ \t]*(\{\s*"|\[\s*["{])', text, re.MULTILINE))


def read_document(path: str | Path) -> Any:
    """Return the value of a JSON, JSON Lines or YAML file."""
    return parse_document(read_text(path), path)


def parse_document(text: str, path: str | Path) -> Any:
    """Parse text in the format that the suffix of `path` names. Errors name that path."""
    if not text.strip():
        raise InputError(f"{path} is empty.")
    suffix = Path(path).suffix.lower()
    if suffix == ".jsonl":
        return list(json_entries(text, path).values())
    if suffix not in (".yaml", ".yml"):
        return parse_json(text, path)
    try:
        return yaml_value(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        line = min(line, text.rstrip().count("\n") + 1)  # the parser's end is past the last line
        tabbed = re.match(" *\t", "".join(text.split("\n")[line - 1 : line]))
        hint = " Indent with spaces, not tabs." if tabbed else _mistake_hint(text, line)
        raise InputError(f"{path}, line {line}: not valid YAML ({error.problem}).{hint}") from error
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise InputError(f"{path} is not valid YAML text.") from error
