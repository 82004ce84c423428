"""Converts questions to the narrower form that every System One server takes, and back again.

- llama.cpp and Ollama need instructions, and refuse a question that has only one possible answer.
- Ollama takes only strings as descriptions, so any other description is sent as JSON text.
- SGLang refuses names that are blank, hold control characters, or differ only in letter case and
  outer spaces. Such an option is sent under another name, and its description gives the real one.

Options keep their order, which is how an answer finds the original names again.
"""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from decidedly.protocol.answers import Answer, ChoiceAnswer, ScoreAnswer
from decidedly.protocol.questions import Choice, Content, Noul, Question, Score, compact_json

_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_NAME_FOR_BLANK = "(blank)"
# The keys in the description of a renamed option.
_ORIGINAL_NAME = "spelled exactly"
_ORIGINAL_DESCRIPTION = "meaning"


def asked_by(question: Question) -> Content:
    """Return a question's instructions, or the default for its type if it has none."""
    instructions = question.instructions
    if instructions and str(instructions).strip():
        return instructions
    return "Is it so?" if isinstance(question, Noul) else "Which fits best?"


def foregone(question: Question) -> Answer | None:
    """Return the answer to a question that has only one option or level, and otherwise None."""
    if isinstance(question, Noul) or len(question.criteria) > 1:
        return None
    if isinstance(question, Choice):
        return ChoiceAnswer(probabilities=dict.fromkeys(question.criteria, 1.0))
    return ScoreAnswer(probabilities={0: 1.0}, legend=dict(enumerate(question.criteria)))


def portable(question: Question) -> Question:
    """Return a question in the form that every server takes."""
    criteria: Any
    if isinstance(question, Choice):
        criteria = {
            name: None if description is None else _as_string(description)
            for name, description in _with_legal_names(question.criteria).items()
        }
    elif isinstance(question, Score):
        levels = [_as_string(level) for level in question.criteria]
        criteria = [level if level.strip() else _NAME_FOR_BLANK for level in levels]
    else:
        described_sides = {
            side: _as_string(description)
            for side, description in (question.criteria or {}).items()
            if description is not None
        }
        criteria = described_sides or None
    return question.model_copy(update={"instructions": asked_by(question), "criteria": criteria})


def restored(question: Question) -> Question:
    """Undo what `portable` did to a question's criteria. Any other question stays as it is."""
    criteria: Any
    if isinstance(question, Choice):
        criteria = dict(
            _original_option(name, _from_string(description))
            for name, description in question.criteria.items()
        )
        if len(criteria) < len(question.criteria):
            # Two options claim the same original name, which `portable` never produces.
            return question
    elif isinstance(question, Score):
        criteria = [_from_string(level) for level in question.criteria]
    elif question.criteria:
        criteria = {side: _from_string(text) for side, text in question.criteria.items()}
    else:
        return question
    return question.model_copy(update={"criteria": criteria})


def retold(answer: Answer, answered: Question, asked: Question) -> Answer:
    """Translate an answer from the names of the form `answered` to those of the form `asked`."""
    if isinstance(answer, ScoreAnswer) and isinstance(asked, Score):
        return answer.model_copy(update={"legend": dict(enumerate(asked.criteria))})
    if isinstance(answer, ChoiceAnswer) and isinstance(answered, Choice):
        assert isinstance(asked, Choice)
        asked_names = dict(zip(answered.criteria, asked.criteria, strict=True))
        probabilities = {
            asked_names[name]: probability for name, probability in answer.probabilities.items()
        }
        return ChoiceAnswer(probabilities=probabilities, reason=answer.reason)
    return answer


def _with_legal_names(options: Mapping[str, Content | None]) -> dict[str, Content | None]:
    """Rename each option whose name is illegal, or looks to a server like an earlier legal one."""
    first_legal_names: dict[str, str] = {}
    for name in options:
        if name == _legible(name):
            first_legal_names.setdefault(_as_compared(name), name)

    taken = set(first_legal_names)
    renamed: dict[str, Content | None] = {}
    for name, description in options.items():
        if first_legal_names.get(_as_compared(name)) == name:
            renamed[name] = description
            continue
        original: dict[str, Content] = {_ORIGINAL_NAME: name}
        if description is not None:
            original[_ORIGINAL_DESCRIPTION] = description
        new_name = _unused_name(_legible(name), taken)
        taken.add(_as_compared(new_name))
        renamed[new_name] = original
    return renamed


def _unused_name(name: str, taken: Collection[str]) -> str:
    """Return the first of "name", "name (2)", "name (3)" and so on that is not taken."""
    candidate, number = name, 1
    while _as_compared(candidate) in taken:
        number += 1
        candidate = f"{name} ({number})"
    return candidate


def _original_option(name: str, description: Content | None) -> tuple[str, Content | None]:
    """Return the name and the description that an option had before any renaming."""
    if isinstance(description, dict) and isinstance(description.get(_ORIGINAL_NAME), str):
        original_description = description.get(_ORIGINAL_DESCRIPTION)
        if isinstance(original_description, str | dict | list | None):
            return description[_ORIGINAL_NAME], original_description
    return name, description


def _legible(name: str) -> str:
    """Return a name that has no control characters and is not blank."""
    spaced = _CONTROL_CHARACTERS.sub(" ", name)
    return spaced if spaced.strip() else _NAME_FOR_BLANK


def _as_compared(name: str) -> str:
    """Return a name as SGLang compares it with others."""
    return name.strip().casefold()


def _as_string(content: Content) -> str:
    return content if isinstance(content, str) else compact_json(content)


def _from_string(content: Content | None) -> Content | None:
    """Undo `_as_string`. JSON that is laid out in any other way is the user's text, and stays."""
    if not (isinstance(content, str) and content.startswith(("{", "["))):
        return content
    try:
        parsed: Content = json.loads(content)
        return parsed if compact_json(parsed) == content else content
    except (ValueError, RecursionError):
        return content
