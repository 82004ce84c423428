"""What every composer is given, and what it gives back."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel

from decidedly.protocol.drafts import Message
from decidedly.protocol.questions import Question, Request
from decidedly.tasks.compose.events import ComposerEvent, Word

T = TypeVar("T")

COMPLETE = "complete"


class Settings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """A composer's constants."""

    def check(self, question: str, prefix: str) -> None:
        """Raise InputError if no reply could satisfy these settings."""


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

    def shuffled(self, items: Sequence[T], purpose: object) -> list[T]:
        """An order that depends only on the seed and the purpose. Jev leans to the first option."""
        return random.Random(f"{self.seed}/{purpose}").sample(items, len(items))

    def request(self, questions: Mapping[str, Question], **shared: object) -> Request:
        """A request whose state holds the conversation and whatever its questions share."""
        state = {"messages": [message.model_dump() for message in self.messages], **shared}
        return Request(state=state, questions=dict(questions))


@dataclass(frozen=True)
class Outcome:
    text: str
    words: tuple[Word, ...]
    stop: str  # COMPLETE, or the limit that ended it
    attempt: int = 0
    grade: float | None = None
    weak: bool = False
