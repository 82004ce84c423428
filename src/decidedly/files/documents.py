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
# What a parser's own words for these do not reveal. Each is sought in the lines up to the fault.
_HABITS = {
    "a code fence": re.compile(r"```\w*\s*\Z"),
    "a no-break space": re.compile(r"(?::|^ *)\xa0.*(?:\n.*)?\Z", re.MULTILINE),
    "a comment": re.compile(r"^\s*(?://|/\*).*\Z", re.MULTILINE),
}
_SEARCHED_CHARS = 500


class _RepeatedKeyError(ValueError):
    pass


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook`. By default the later of two equal keys wins, in silence."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise _RepeatedKeyError
    return mapping


def _repeated_key(text: str) -> re.Match[str]:
    """Where it is, which the parser does not tell its hook."""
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


def _habit(text: str, line: int) -> str:
    before = "\n".join(text.split("\n", line)[:line])[-_SEARCHED_CHARS:]
    found = (name for name, habit in _HABITS.items() if habit.search(before))
    return next((f" It looks like {name}." for name in found), "")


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
            f"{place}: not valid JSON ({cause}).{_habit(text, error.lineno)}"
        ) from error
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
        return yaml_value(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        line = min(line, text.rstrip().count("\n") + 1)  # the parser's end is past the last line
        tabbed = re.match(" *\t", "".join(text.split("\n")[line - 1 : line]))
        hint = " Indent with spaces, not tabs." if tabbed else _habit(text, line)
        raise InputError(f"{path}, line {line}: not valid YAML ({error.problem}).{hint}") from error
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise InputError(f"{path} is not valid YAML text.") from error
