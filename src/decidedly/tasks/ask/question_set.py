"""Parses the protocol's `questions` object, as people write it in JSON, YAML or Python."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from pydantic import BaseModel, TypeAdapter, ValidationError

from decidedly.checks import check_spelling, check_text, quoted
from decidedly.errors import InputError, first_problem
from decidedly.names import Scalar, name_of, repeated_name
from decidedly.protocol.limits import MAX_LEVELS
from decidedly.protocol.questions import Choice, Noul, Question, Score, compact_json
from decidedly.tasks.ask.tags import nouls_for_tags, tag_groups

MAX_QUESTIONS = 1_000
MAX_OPTIONS = 10_000
MAX_NAME_CHARS = 200
MAX_QUESTION_CHARS = 1_000_000
YES, NO = "yes", "no"

Questions: TypeAlias = Mapping[str, Question]

_QUESTION: TypeAdapter[Question] = TypeAdapter(Question)
_KEYS = ("type", "instructions", "criteria")
_TYPES = ("choice", "noul", "score", "tags")
_SIDE_BY_SPELLING = {"true": "true", "false": "false", YES: "true", NO: "false"}
_EXAMPLE = '{"urgent": {"type": "noul", "instructions": "Is it urgent?"}}'


def parse_questions(document: object, source: str = "The questions") -> dict[str, Question]:
    """Return the questions of a `questions` object, or of a whole request that holds one.

    A question of tags becomes a Noul for each tag. An error names `source`, and the question that
    is at fault.
    """
    if isinstance(document, Mapping) and _is_whole_request(document):
        document = document["questions"]
    if not isinstance(document, Mapping) or not document or _is_one_question(document):
        raise InputError(f"{source}: expected questions by name, as {_EXAMPLE}.")
    if len(document) > MAX_QUESTIONS:
        raise InputError(f"{source}: {len(document):,} questions; the limit is {MAX_QUESTIONS:,}.")
    questions: dict[str, Question] = {}
    for key, given in document.items():
        try:
            name = _parse_name(key)
            check_text(name, "name", MAX_NAME_CHARS)
            _add_question(questions, name, given)
        except InputError as error:
            raise InputError(f"{source}, question {quoted(key)}: ", error) from error
    for name in tag_groups(questions).keys() & questions.keys():
        raise InputError(f"{source}: {quoted(name)} names both a question and a set of tags.")
    return questions


def outcomes(question: Question) -> list[str]:
    """Return the answers that a question can get, as tables write them."""
    if isinstance(question, Noul):
        return [YES, NO]
    return [
        criterion if isinstance(criterion, str) else compact_json(criterion)
        for criterion in question.criteria
    ]


def _is_one_question(document: Mapping[Any, Any]) -> bool:
    return isinstance(document.get("type"), str)


def _is_whole_request(document: Mapping[Any, Any]) -> bool:
    """Tell whether the key `questions` holds questions, and is not itself a question's name."""
    inner = document.get("questions")
    return isinstance(inner, Mapping) and not _is_one_question(inner)


def _add_question(questions: dict[str, Question], name: str, given: object) -> None:
    """Parse one of the user's questions, and add it or the Nouls of its tags to `questions`."""
    if isinstance(given, BaseModel):  # one of our question objects, or of the official SDK's
        given = given.model_dump()
    if not isinstance(given, Mapping):
        raise InputError("expected an object with type, instructions and criteria.")
    _check_keys(given)
    type_name = str(given.get("type")).strip().lower()
    if type_name not in _TYPES:
        raise InputError(f"its type is {quoted(given.get('type'))}; there are {_listed(_TYPES)}.")
    added: Questions
    if type_name == "tags":
        tags = _parse_question("choice", given)
        assert isinstance(tags, Choice)
        added = nouls_for_tags(name, tags)
    else:
        added = {name: _parse_question(type_name, given)}
    taken = added.keys() & questions.keys()
    if taken:
        raise InputError(f"another question or tag is named {quoted(min(taken))} too.")
    questions.update(added)
    if len(questions) > MAX_QUESTIONS:
        raise InputError(f"each tag counts as a question, and the limit is {MAX_QUESTIONS:,}.")


def _parse_question(type_name: str, given: Mapping[Any, Any]) -> Question:
    try:
        criteria = _parse_criteria(type_name, given.get("criteria"))
        question = _QUESTION.validate_python({**given, "type": type_name, "criteria": criteria})
        check_text(compact_json(question.model_dump()), "question", MAX_QUESTION_CHARS)
    except ValidationError as error:
        # Pydantic begins the path of a problem with the question's type, which is no key.
        problem = first_problem(error).removeprefix(type_name).lstrip(".: ")
        raise InputError(f"{problem}.") from error
    except TypeError as error:
        raise InputError("it holds a value that JSON cannot.") from error
    if isinstance(question, Choice):
        _check_outcomes(outcomes(question), MAX_OPTIONS)
    elif isinstance(question, Score):
        _check_outcomes(outcomes(question), MAX_LEVELS)
    elif question.instructions == "" and not question.criteria:
        raise InputError("it asks nothing.")
    return question


def _check_keys(question: Mapping[Any, Any]) -> None:
    """Refuse a misspelt key, and any unknown key that may hold the missing instructions."""
    check_spelling(question, _KEYS)
    unknown = [key for key in question if key not in _KEYS]
    if unknown and "instructions" not in question:
        raise InputError(f"{quoted(unknown[0])} is not a key; there are {_listed(_KEYS)}.")


def _parse_criteria(type_name: str, given: object) -> object:
    if type_name == "noul":
        return _parse_sides(given)
    if type_name == "score":
        return _parse_levels(given)
    return _parse_options(given)


def _parse_sides(given: object) -> object:
    """Key a Noul's descriptions by "true" and "false". YAML reads those keys as booleans."""
    if not isinstance(given, Mapping):
        return given  # None is allowed, and pydantic refuses anything else
    sides = []
    for key in given:
        name = _parse_name(key)
        if name.lower() not in _SIDE_BY_SPELLING:
            raise InputError(f"{quoted(name)} is not a side; there are true and false.")
        sides.append(_SIDE_BY_SPELLING[name.lower()])
    if len(set(sides)) < len(sides):
        raise InputError("it describes one side twice.")
    return dict(zip(sides, given.values(), strict=True))


def _parse_levels(given: object) -> list[object]:
    """Return a Score's levels, with each number or boolean turned into its text."""
    if not isinstance(given, list | tuple):
        raise InputError("a score's criteria are a list of its levels, lowest first.")
    return [name_of(level) if isinstance(level, Scalar) else level for level in given]


def _parse_options(given: object) -> dict[str, object]:
    """Return a Choice's descriptions by name. A list gives options that have no description."""
    if not isinstance(given, Mapping | list | tuple):
        raise InputError("its criteria must be its options, each with a description or null.")
    names = [_parse_name(name) for name in given]
    _check_outcomes(names, MAX_OPTIONS)  # before a dict could hide a repeated name
    if not isinstance(given, Mapping):
        return dict.fromkeys(names)
    options: dict[str, object] = {}
    for name, description in zip(names, given.values(), strict=True):
        if isinstance(description, Scalar):
            options[name] = name_of(description) or None
        else:
            options[name] = description
    return options


def _parse_name(given: object) -> str:
    if not isinstance(given, Scalar):
        raise InputError(f"{quoted(given)} cannot be a name.")
    return name_of(given)


def _check_outcomes(names: list[str], most: int) -> None:
    if not 1 <= len(names) <= most:
        raise InputError(f"it has {len(names):,} criteria; give 1 to {most:,}.")
    if any(not name.strip() for name in names):
        raise InputError("one of its criteria is blank.")
    repeated = repeated_name(names)
    if repeated is not None:
        raise InputError(f"{quoted(repeated)} is offered twice.")


def _listed(names: tuple[str, ...]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}"
