"""Finds which taught question, if any, is the one that is being asked.

Questions match by what they ask. A question's name and the order of its options mean nothing.
"""

from collections.abc import Mapping

from decidedly.protocol.portable import asked_by, restored
from decidedly.protocol.questions import Choice, Content, Noul, Question
from decidedly.teaching.taught_file import TaughtQuestion

# Pydantic AI sends a field's description as the `question` of an object, beside the field's name,
# its class's docstring and the agent's instructions. Its other keys, such as `premise` and
# `option`, change what is asked, so a question that has them is another question.
_WRAPPER_KEYS = {"question", "field", "goal", "background"}


def find_match(taught: Mapping[str, TaughtQuestion], name: str, question: Question) -> str | None:
    """Return the name of the taught question that this one is, preferring its own name."""
    forms = (question, restored(question))  # a client may have made it portable on its way here
    for taught_name in (name, *taught):
        if taught_name in taught and any(_matches(taught[taught_name], form) for form in forms):
            return taught_name
    return None


def find_original(
    taught: Mapping[str, TaughtQuestion], name: str, question: Question
) -> str | None:
    """Return the name of the taught question that an unmatched one seems to be an edit of."""
    if name in taught:
        return name
    for taught_name, entry in taught.items():
        if _resembles(entry.question, question):
            return taught_name
    return None


def _matches(taught: TaughtQuestion, question: Question) -> bool:
    if question == taught.question:
        return True
    if not _same_instructions(taught.question, question):
        return False
    if taught.shortlisted:
        return _criteria(question).items() <= _criteria(taught.question).items()
    return _criteria(question) == _criteria(taught.question)


def _resembles(first: Question, second: Question) -> bool:
    """Return whether two questions have the same instructions, or offer the same options."""
    if second.instructions and _same_instructions(first, second):
        return True
    if isinstance(first, Choice) and isinstance(second, Choice):
        return first.criteria.keys() == second.criteria.keys()
    return False


def _same_instructions(first: Question, second: Question) -> bool:
    """Return whether the second has the first's instructions, as they are or in a wrapper."""
    asked = asked_by(second)
    forms = [asked]
    if isinstance(asked, dict) and asked.keys() <= _WRAPPER_KEYS:
        question = asked.get("question")
        if isinstance(question, str):
            forms.append(question)
    return first.type == second.type and _trimmed(asked_by(first)) in map(_trimmed, forms)


def _criteria(question: Question) -> dict[object, Content | None]:
    """Return each outcome's description, under its side, its name or its level."""
    if isinstance(question, Noul):
        sides = question.criteria or {}
        return {side: _trimmed(description) for side, description in sides.items() if description}
    if isinstance(question, Choice):
        return {name: _trimmed(description) for name, description in question.criteria.items()}
    return {level: _trimmed(description) for level, description in enumerate(question.criteria)}


def _trimmed(content: Content | None) -> Content | None:
    """Return the content without surrounding spaces, or None if it is empty."""
    if isinstance(content, str):
        content = content.strip()
    return content or None
