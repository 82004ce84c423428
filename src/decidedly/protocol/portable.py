"""Questions in the narrower form that every System One server takes, and back again.

- llama.cpp and Ollama need instructions.
- Ollama takes only strings as descriptions, so others go as JSON.
- SGLang refuses names that are blank, hold control characters, or are alike but for case and outer
  spaces. Such an option goes under another name, and its description says what it stands for.

Options keep their order, by which answers find their names again.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import Any

from decidedly.protocol.answers import Answer, ChoiceAnswer, ScoreAnswer
from decidedly.protocol.questions import Choice, Content, Noul, Question, Score, compact_json

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_BLANK = "(blank)"
_EXACTLY, _MEANING = "spelled exactly", "meaning"


def asked_by(question: Question) -> Content:
    """Its instructions, or what goes without saying."""
    given = question.instructions
    if given and str(given).strip():
        return given
    return "Is it so?" if isinstance(question, Noul) else "Which fits best?"


def foregone(question: Question) -> Answer | None:
    """The answer if there is only one, which llama.cpp and Ollama refuse to be asked for."""
    if isinstance(question, Noul) or len(question.criteria) > 1:
        return None
    if isinstance(question, Choice):
        return ChoiceAnswer(probabilities=dict.fromkeys(question.criteria, 1.0))
    return ScoreAnswer(probabilities={0: 1.0}, legend=dict(enumerate(question.criteria)))


def portable(question: Question) -> Question:
    criteria: Any
    if isinstance(question, Choice):
        criteria = {name: _packed(it) for name, it in _renamed(question.criteria).items()}
    elif isinstance(question, Score):
        criteria = [it if it.strip() else _BLANK for it in map(_as_string, question.criteria)]
    else:
        sides = (question.criteria or {}).items()
        criteria = {side: _packed(it) for side, it in sides if it is not None} or None
    return question.model_copy(update={"instructions": asked_by(question), "criteria": criteria})


def restored(question: Question) -> Question:
    """As it was before it was made portable. Any other question stays as it is."""
    criteria: Any
    if isinstance(question, Choice):
        criteria = dict(_original(name, _unpacked(it)) for name, it in question.criteria.items())
        if len(criteria) < len(question.criteria):  # so it was none of our doing
            return question
    elif isinstance(question, Score):
        criteria = list(map(_unpacked, question.criteria))
    else:
        criteria = question.criteria and {
            side: _unpacked(it) for side, it in question.criteria.items()
        }
    return question.model_copy(update={"criteria": criteria})


def retold(answer: Answer, answered: Question, asked: Question) -> Answer:
    """The answer to one form of a question, in the words of another."""
    if isinstance(answer, ScoreAnswer) and isinstance(asked, Score):
        return answer.model_copy(update={"legend": dict(enumerate(asked.criteria))})
    if isinstance(answer, ChoiceAnswer) and isinstance(answered, Choice):
        assert isinstance(asked, Choice)
        names = dict(zip(answered.criteria, asked.criteria, strict=True))
        return ChoiceAnswer(probabilities={names[it]: p for it, p in answer.probabilities.items()})
    return answer


def _renamed(options: Mapping[str, Content | None]) -> dict[str, Content | None]:
    """A name that is legal keeps its place, unless an earlier one is like it."""
    holders = {_folded(name): name for name in reversed(list(options)) if name == _legible(name)}
    renamed: dict[str, Content | None] = {}
    for name, description in options.items():
        if holders.get(_folded(name)) == name:
            renamed[name] = description
            continue
        spares = (_legible(name) + f" ({number})" * (number > 1) for number in count(1))
        spare = next(it for it in spares if _folded(it) not in holders)
        holders[_folded(spare)] = spare
        renamed[spare] = {_EXACTLY: name} | ({} if description is None else {_MEANING: description})
    return renamed


def _original(name: str, description: Content | None) -> tuple[str, Content | None]:
    if isinstance(description, dict) and isinstance(description.get(_EXACTLY), str):
        meaning = description.get(_MEANING)
        if isinstance(meaning, str | dict | list | None):
            return description[_EXACTLY], meaning
    return name, description


def _legible(name: str) -> str:
    spaced = _CONTROLS.sub(" ", name)
    return spaced if spaced.strip() else _BLANK


def _folded(name: str) -> str:
    return name.strip().casefold()


def _as_string(content: Content) -> str:
    return content if isinstance(content, str) else compact_json(content)


def _packed(content: Content | None) -> str | None:
    return None if content is None else _as_string(content)


def _unpacked(content: Content | None) -> Content | None:
    if isinstance(content, str) and content.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            parsed: Content = json.loads(content)
            if compact_json(parsed) == content:
                return parsed
    return content
