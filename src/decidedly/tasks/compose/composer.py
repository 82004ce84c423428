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

# The `stop` of a reply that came to its own end. Any other `stop` names what cut it short.
COMPLETE = "complete"
# No setting may ask for more tries than this.
MAX_TRIES = 16


class ComposerSettings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """The base of each composer's settings. Users see every field, with its description."""

    def check(self, question: str, prefix: str) -> None:
        """Raise InputError if no reply could satisfy these settings."""

    @property
    def purpose(self) -> Literal["compose", "judge"]:
        """Which default model suits: the quick one that composes, or the strong one that judges."""
        return "compose"


@dataclass(frozen=True)
class Brief:
    """All that a composer is told about the reply to write, apart from its settings."""

    messages: tuple[Message, ...]  # the conversation, which ends with the question
    prefix: str  # the reply must begin with this text
    seed: int
    emit: Callable[[ComposerEvent], None]  # reports a move to whoever is watching
    steered: bool = False  # the user picked the prefix's last word among rivals, in lower case

    @property
    def question(self) -> str:
        """The last message of the conversation."""
        return self.messages[-1].content

    @property
    def prefix_length(self) -> int:
        """The number of words in the prefix."""
        return len(self.prefix.split())

    def prefix_words(self) -> list[Word]:
        """Return a new list of the prefix's words, for a draft to start from."""
        return [Word(text=word) for word in self.prefix.split()]

    def with_question(self, question: str) -> "Brief":
        """Return the brief with another text in place of its question."""
        return replace(self, messages=(*self.messages[:-1], Message(role="user", content=question)))

    def with_instructions(self, rule: str, examples: Iterable[tuple[str, str]]) -> "Brief":
        """Return the brief with a system message and example turns ahead of its conversation.

        If the conversation has a system message of its own, the rule is added to that.
        """
        conversation = self.messages
        if conversation[0].role == "system":
            rule = f"{conversation[0].content} {rule}"
            conversation = conversation[1:]
        opening = [Message(role="system", content=rule)]
        for question, reply in examples:
            opening.append(Message(role="user", content=question))
            opening.append(Message(role="assistant", content=reply))
        return replace(self, messages=(*opening, *conversation))

    def shuffled(self, items: Sequence[T], salt: object) -> list[T]:
        """Return the items in an order that depends only on the seed and the salt.

        Options are shuffled because Jev favours the first one.
        """
        return random.Random(f"{self.seed}/{salt}").sample(items, len(items))

    def request(self, questions: Mapping[str, Question], **more_state: object) -> Request:
        """Build a request whose state holds the conversation, and whatever else is given."""
        state = {"messages": [message.model_dump() for message in self.messages], **more_state}
        return Request(state=state, questions=dict(questions))


@dataclass(frozen=True)
class Composed:
    """A reply as a composer returns it. The Runner adds what it cost, to make a `Composition`."""

    text: str
    words: tuple[Word, ...]
    stop: str  # COMPLETE, or the name of what cut the reply short
    attempt: int = 0  # the number of the try that wrote it
    grade: float | None = None  # from 0 to 4, if it was graded
    weak: bool = False  # the model doubts the reply
    answered: bool = True  # false if a grounded reply was declined
    source: str | None = None  # the sentence that a grounded reply relies on
    alternatives: tuple[str, ...] = ()  # all the replies that were made, best first
