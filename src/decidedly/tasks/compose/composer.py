"""What every composer is given, and what it gives back."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from pydantic import BaseModel

from decidedly.protocol.drafts import Message
from decidedly.protocol.questions import Question, Request
from decidedly.tasks.compose.events import ComposerEvent, Word

T = TypeVar("T")

COMPLETE = "complete"


class ComposerSettings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """A composer's constants."""

    def check(self, question: str, prefix: str) -> None:
        """Raise InputError if no reply could satisfy these settings."""

    @property
    def purpose(self) -> Literal["compose", "judge"]:
        """Which default model suits: the quick one that composes, or the strong one."""
        return "compose"


@dataclass(frozen=True)
class Brief:
    messages: tuple[Message, ...]  # the conversation, ending with the question
    prefix: str  # the reply goes on from this text
    seed: int
    emit: Callable[[ComposerEvent], None]
    steered: bool = False  # the prefix ends in a chosen rival, which may still need its capital

    @property
    def question(self) -> str:
        return self.messages[-1].content

    def asking(self, question: str) -> "Brief":
        """With the question in other words."""
        return replace(self, messages=(*self.messages[:-1], Message(role="user", content=question)))

    def instructed(self, rule: str, examples: Iterable[tuple[str, str]]) -> "Brief":
        """With a rule and worked examples ahead of the conversation, after its own rule if any."""
        own = [message.content for message in self.messages[:1] if message.role == "system"]
        opening = [Message(role="system", content=" ".join([*own, rule]))]
        for asked, reply in examples:
            opening += [
                Message(role="user", content=asked),
                Message(role="assistant", content=reply),
            ]
        return replace(self, messages=(*opening, *self.messages[len(own) :]))

    def shuffled(self, items: Sequence[T], purpose: object) -> list[T]:
        """An order that depends only on the seed and the purpose. Jev leans to the first option."""
        return random.Random(f"{self.seed}/{purpose}").sample(items, len(items))

    def request(self, questions: Mapping[str, Question], **shared: object) -> Request:
        """A request whose state holds the conversation and whatever its questions share."""
        state = {"messages": [message.model_dump() for message in self.messages], **shared}
        return Request(state=state, questions=dict(questions))


@dataclass(frozen=True)
class Composed:
    text: str
    words: tuple[Word, ...]
    stop: str  # COMPLETE, or the limit that ended it
    attempt: int = 0
    grade: float | None = None
    weak: bool = False
    answered: bool = True
    source: str | None = None
    alternatives: tuple[str, ...] = ()
