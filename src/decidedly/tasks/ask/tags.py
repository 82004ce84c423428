"""A question of tags, of which any number may apply, is asked as one Noul for each tag.

The Noul for the tag `late` of the question `topics` is named `topics[late]`, and quotes its tag.
That is all that marks it, so models, taught files and stored answers see plain Nouls. Only what a
user reads or writes puts the tags together again, with the functions here.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.protocol.questions import Choice, Content, Noul, Question, compact_json

SEPARATOR = "|"  # between the tags of one answer or label

_NOUL_NAME = re.compile(r"(.+)\[([^\[\]]+)\]", re.DOTALL)


class TagNoul(NamedTuple):
    """What a Noul stands for: one tag of one of the user's questions."""

    question: str
    tag: str


def nouls_for_tags(name: str, tags: Choice) -> dict[str, Noul]:
    """Return a Noul for each tag, by its name. `tags` has the question's instructions and tags."""
    nouls = {}
    for tag, description in tags.criteria.items():
        if any(mark in tag for mark in f"{SEPARATOR}[]"):
            raise InputError(f"the tag {quoted(tag)} may hold neither {SEPARATOR} nor [ or ].")
        parts = [tags.instructions, _tag_sentence(tag), description]
        instructions = " ".join(_as_text(part) for part in parts if part)
        nouls[f"{name}[{tag}]"] = Noul(instructions=instructions)
    return nouls


def tags_of_nouls(nouls: Mapping[str, Question]) -> Choice:
    """Return the instructions and the tags from which these Nouls, given by tag, were made."""
    instructions = ""
    criteria: dict[str, Content | None] = {}
    for tag, noul in nouls.items():
        instructions, _, description = str(noul.instructions).partition(_tag_sentence(tag))
        criteria[tag] = description.strip() or None
    return Choice(instructions=instructions.strip() or None, criteria=criteria)


def tag_noul(name: str, question: Question) -> TagNoul | None:
    """Return the tag that a question asks about, or None if it is a question in its own right."""
    match = _NOUL_NAME.fullmatch(name)
    if match is None or not isinstance(question, Noul):
        return None
    found = TagNoul(*match.groups())
    return found if _tag_sentence(found.tag) in str(question.instructions) else None


def tag_groups(questions: Mapping[str, Question]) -> dict[str, dict[str, str]]:
    """Return each question of tags by its name, as a mapping from each tag to its Noul's name."""
    groups: dict[str, dict[str, str]] = {}
    for name, question in questions.items():
        if found := tag_noul(name, question):
            groups.setdefault(found.question, {})[found.tag] = name
    return groups


def users_name(name: str, question: Question) -> str:
    """Return the name that the user gave to a question, or to the tags that it is one of."""
    found = tag_noul(name, question)
    return found.question if found else name


def users_names(questions: Mapping[str, Question]) -> list[str]:
    """Return the names of the questions as the user wrote them, in order."""
    return list(dict.fromkeys(users_name(name, question) for name, question in questions.items()))


def accuracy_for_each(questions: Mapping[str, Question], accuracy: float) -> dict[str, float]:
    """Return how accurate each question must be for the user's answers to reach an accuracy.

    An answer of tags is right only if every tag is, so its tags share out the allowed errors.
    """
    needed = dict.fromkeys(questions, accuracy)
    for nouls in tag_groups(questions).values():
        needed |= dict.fromkeys(nouls.values(), 1 - (1 - accuracy) / len(nouls))
    return needed


def joined(tags: Iterable[str]) -> str:
    """Return some tags as a table writes them."""
    return SEPARATOR.join(tags)


def _tag_sentence(tag: str) -> str:
    return f'Does the tag "{tag}" apply?'


def _as_text(content: Content) -> str:
    return content.strip() if isinstance(content, str) else compact_json(content)
