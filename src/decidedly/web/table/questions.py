"""Holds a table's questions as the user wrote them, with a question of tags as one question.

A model is asked a Noul for each tag. Those, and all other questions, are the *asked* questions.
"""

from collections.abc import Mapping
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, Field

from decidedly.protocol.questions import Choice, Content, Noul, Question, Score
from decidedly.running.resuming import fingerprint
from decidedly.tasks.ask.question_set import NO, YES, Questions, outcomes
from decidedly.tasks.ask.tags import (
    SEPARATOR,
    nouls_for_tags,
    tag_groups,
    tags_of_nouls,
    users_names,
)


class Tags(BaseModel, frozen=True):
    """A question to which any number of its tags may apply."""

    type: Literal["tags"] = "tags"
    instructions: Content | None = None
    criteria: dict[str, Content | None] = Field(min_length=1)


PageQuestion: TypeAlias = Annotated[Choice | Noul | Score | Tags, Field(discriminator="type")]


def as_written(asked: Questions) -> dict[str, PageQuestion]:
    """Return the asked questions with the Nouls of each question of tags put together again."""
    written: dict[str, PageQuestion] = dict(asked)
    for name, nouls in tag_groups(asked).items():
        tags = tags_of_nouls({tag: asked[noul] for tag, noul in nouls.items()})
        written[name] = Tags(instructions=tags.instructions, criteria=tags.criteria)
    return {name: written[name] for name in users_names(asked)}


def as_asked(written: Mapping[str, PageQuestion]) -> dict[str, Question]:
    """Return the questions that a model is asked, by the names that `ask` gives them."""
    asked: dict[str, Question] = {}
    for name, question in written.items():
        if isinstance(question, Tags):
            tags = Choice(instructions=question.instructions, criteria=question.criteria)
            asked |= nouls_for_tags(name, tags)
        else:
            asked[name] = question
    return asked


def options_of(question: PageQuestion) -> list[str]:
    """Return what a label can be, or for tags what it can be made of."""
    return list(question.criteria) if isinstance(question, Tags) else outcomes(question)


def asked_labels(name: str, question: PageQuestion, label: str) -> dict[str, str]:
    """Return what a label says of each asked question that its question stands for."""
    if not isinstance(question, Tags):
        return {name: label}
    applying = label.split(SEPARATOR)
    nouls_and_tags = zip(as_asked({name: question}), question.criteria, strict=True)
    return {noul: YES if tag in applying else NO for noul, tag in nouls_and_tags}


def question_key(question: PageQuestion) -> str:
    """Return the fingerprint of all that a question asks. Its name is no part of that."""
    return fingerprint(question.model_dump())
