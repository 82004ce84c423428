"""The protocol's `questions` object, as people write it in JSON, YAML or Python."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, TypeAlias
from unicodedata import normalize

from pydantic import BaseModel, TypeAdapter, ValidationError

from decidedly.checks import check_spelling, check_text, quoted
from decidedly.errors import InputError, first_problem
from decidedly.names import Scalar, name_of
from decidedly.protocol.limits import MAX_LEVELS
from decidedly.protocol.questions import Choice, Noul, Question, Score, compact_json

MAX_QUESTIONS = 1_000
MAX_OPTIONS = 10_000
MAX_QUESTION_CHARS = 1_000_000
YES, NO = "yes", "no"

Questions: TypeAlias = Mapping[str, Question]

_QUESTION: TypeAdapter[Question] = TypeAdapter(Question)
_KEYS = ("type", "instructions", "criteria")
_TYPES = ("choice", "noul", "score")
_SIDES = {"true": "true", "false": "false", YES: "true", NO: "false"}
_EXAMPLE = '{"urgent": {"type": "noul", "instructions": "Is it urgent?"}}'


def parse_questions(document: object, source: str = "The questions") -> dict[str, Question]:
    if isinstance(document, Mapping) and _is_request(document):
        document = document["questions"]
    if not isinstance(document, Mapping) or isinstance(document.get("type"), str) or not document:
        raise InputError(f"{source}: expected questions by name, as {_EXAMPLE}.")
    if len(document) > MAX_QUESTIONS:
        raise InputError(f"{source}: {len(document):,} questions; the limit is {MAX_QUESTIONS:,}.")
    questions = {}
    for name, given in document.items():
        try:
            check_text(_name(name), "name", 200)
            questions[_name(name)] = _question(given)
        except InputError as error:
            raise InputError(f"{source}, question {quoted(name)}: ", error) from error
    return questions


def outcomes(question: Question) -> list[str]:
    """The answers that a question can get, as tables write them."""
    if isinstance(question, Noul):
        return [YES, NO]
    return [it if isinstance(it, str) else compact_json(it) for it in question.criteria]


def _is_request(document: Mapping[Any, Any]) -> bool:
    inner = document.get("questions")
    return isinstance(inner, Mapping) and not isinstance(inner.get("type"), str)


def _question(given: object) -> Question:
    if isinstance(given, BaseModel):  # one of ours, or of the official SDK
        given = given.model_dump()
    if not isinstance(given, Mapping):
        raise InputError("expected an object with type, instructions and criteria.")
    check_spelling(given, _KEYS)
    if "instructions" not in given:  # an extra key is harmless, unless it holds what is asked
        for key in given.keys() - _KEYS:
            raise InputError(f"{quoted(key)} is not a key; there are {_listed(_KEYS)}.")
    kind = str(given.get("type")).strip().lower()
    if kind not in _TYPES:
        raise InputError(f"its type is {quoted(given.get('type'))}; there are {_listed(_TYPES)}.")
    try:
        criteria = _criteria(kind, given.get("criteria"))
        question = _QUESTION.validate_python({**given, "type": kind, "criteria": criteria})
        check_text(compact_json(question.model_dump()), "question", MAX_QUESTION_CHARS)
    except ValidationError as error:
        raise InputError(f"{first_problem(error).removeprefix(kind).lstrip('.: ')}.") from error
    except TypeError as error:
        raise InputError("it holds a value that JSON cannot.") from error
    if isinstance(question, Choice | Score):
        _check_outcomes(outcomes(question), MAX_OPTIONS if kind == "choice" else MAX_LEVELS)
    elif question.instructions == "" and not question.criteria:
        raise InputError("it asks nothing.")
    return question


def _criteria(kind: str, given: object) -> object:
    """YAML reads `true:` and `3` as a boolean and a number, and a list will do for bare options."""
    if kind == "noul":
        if not isinstance(given, Mapping):
            return given
        sides = [_SIDES.get(_name(side).lower(), _name(side)) for side in given]
        for side in set(sides) - _SIDES.keys():
            raise InputError(f"{quoted(side)} is not a side; there are true and false.")
        if len(set(sides)) < len(sides):
            raise InputError("it describes one side twice.")
        return dict(zip(sides, given.values(), strict=True))
    if kind == "score":
        if not isinstance(given, list | tuple):
            raise InputError("a score's criteria are a list of its levels, lowest first.")
        return [name_of(it) if isinstance(it, Scalar) else it for it in given]
    if not isinstance(given, Mapping | list | tuple):
        raise InputError("a choice's criteria are its options, each with a description or null.")
    names = [_name(name) for name in given]
    _check_outcomes(names, MAX_OPTIONS)
    abouts = given.values() if isinstance(given, Mapping) else [None] * len(names)
    return {
        name: (name_of(about) or None) if isinstance(about, Scalar) else about
        for name, about in zip(names, abouts, strict=True)
    }


def _name(given: object) -> str:
    if not isinstance(given, Scalar):
        raise InputError(f"{quoted(given)} cannot be a name.")
    return name_of(given)


def _check_outcomes(names: list[str], most: int) -> None:
    if not 1 <= len(names) <= most:
        raise InputError(f"it has {len(names):,} criteria; give 1 to {most:,}.")
    if not all(map(str.strip, names)):
        raise InputError("one of its criteria is blank.")
    [(name, times)] = Counter(normalize("NFC", name) for name in names).most_common(1)
    if times > 1:
        raise InputError(f"{quoted(name)} is offered twice.")


def _listed(names: tuple[str, ...]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}"
