"""A user's order for a reply, checked so that bad input fails before any model loads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from decidedly.checks import check_text
from decidedly.errors import InputError, first_problem
from decidedly.protocol.drafts import Message
from decidedly.tasks.compose.catalogue import settings_for
from decidedly.tasks.compose.composer import ComposerSettings

MAX_QUESTION_CHARS = 20_000
MAX_PREFIX_CHARS = 2_000


@dataclass(frozen=True)
class CompositionJob:
    """Which composer is to answer which conversation, and how. `Brief` explains the fields."""

    composer: str
    messages: tuple[Message, ...]
    settings: ComposerSettings
    prefix: str = ""
    seed: int = 0
    steered: bool = False

    @classmethod
    def of(
        cls,
        composer: str,
        question: str,
        settings: Mapping[str, object] | None = None,
        *,
        history: Sequence[Message | Mapping[str, str]] = (),
        prefix: str = "",
        seed: int = 0,
    ) -> "CompositionJob":
        """Check a user's input and make a job of it, or raise InputError."""
        check_text(question, "text" if composer == "title" else "question", MAX_QUESTION_CHARS)
        if prefix.strip():
            check_text(prefix, "prefix", MAX_PREFIX_CHARS)
        parsed_settings = settings_for(composer, settings or {})
        parsed_settings.check(question, prefix)
        try:
            earlier = [Message.model_validate(message) for message in history]
        except ValidationError as error:
            raise InputError(f"Bad message in the history: {first_problem(error)}.") from error
        asked = Message(role="user", content=question.strip())
        return cls(composer, (*earlier, asked), parsed_settings, prefix.lstrip(), seed)
