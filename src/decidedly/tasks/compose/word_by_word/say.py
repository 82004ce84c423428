"""`say` answers a question word by word, within the user's guarantees.

It may be grounded, and then says only what a text says. It may also give several alternatives.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pydantic import Field

from decidedly.errors import InputError
from decidedly.lockstep import together
from decidedly.tasks.compose.composer import COMPLETE, Brief, Composed
from decidedly.tasks.compose.word_by_word import alternatives, grounding
from decidedly.tasks.compose.word_by_word.dictionary import DictionaryPage
from decidedly.tasks.compose.word_by_word.drafting import WordByWordRun
from decidedly.tasks.compose.word_by_word.front_pages import grounded_page, reply_page
from decidedly.tasks.compose.word_by_word.settings import WordByWordSettings
from decidedly.tasks.compose.yes_or_no import is_question, may_answer_yes_or_no
from decidedly.tasks.task import Task

MAX_CONTEXT_CHARS = 20_000
MAX_INSTRUCTION_CHARS = 2_000
MAX_ALTERNATIVES = 8

_AIM = "It should be one short, true sentence that answers, and does not just echo, the question."
_INSTRUCTED_AIM = "It should be short, and follow the instruction at the end of the last message."
_PHRASES_RULE = "From now on, put your replies together from these phrases only: {}\n\n"
# A longer list of phrases is not quoted, since it would be sent again with every word.
_LONGEST_QUOTED_LIST_CHARS = 3000


class SaySettings(WordByWordSettings, frozen=True):
    """The settings of `say`, which has some that `title` lacks."""

    instruction: str = Field(
        "", max_length=MAX_INSTRUCTION_CHARS, description="what kind of reply is wanted"
    )
    context: str = Field("", max_length=MAX_CONTEXT_CHARS, description="a text to answer about")
    grounded: bool = Field(False, description="answer only what the context says")
    decline_at: float = Field(
        0.3, ge=0, le=1, description="the least doubt that the context says, to decline"
    )
    supported_at: float = Field(
        0.5, ge=0, le=1, description="the least belief that the context supports a reply"
    )
    alternatives: int = Field(
        1, ge=1, le=MAX_ALTERNATIVES, description="replies that differ in meaning"
    )

    def check(self, question: str, prefix: str) -> None:
        if self.grounded and not self.context.strip():
            raise InputError("A grounded reply needs a context, the text to answer from.")
        super().check(question, prefix)

    @property
    def purpose(self) -> Literal["compose", "judge"]:
        """The judge's model is needed for all but a plain reply, which a smaller one can write."""
        demanding = self.grounded or self.phrases or self.inflect or self.alternatives > 1
        return "judge" if demanding else "compose"


def say(brief: Brief, settings: SaySettings) -> Task[Composed]:
    """Write a reply, with any alternatives. A grounded one is declined if the text has none."""
    context = settings.context.strip()
    if settings.grounded:
        return _say_grounded(brief, settings, context)
    return _say_freely(brief, settings, context)


def _say_freely(brief: Brief, settings: SaySettings, context: str) -> Task[Composed]:
    front_page = reply_page(f"{brief.question}\n{context}", settings)
    replies = yield from _write_replies(brief, settings, context, front_page)
    return _first_with_alternatives(replies)


def _say_grounded(brief: Brief, settings: SaySettings, context: str) -> Task[Composed]:
    """Answer from the passage that gives the answer, and keep only what that passage supports."""
    question = brief.question
    brief = grounding.with_grounding_instructions(brief)
    passage = yield from grounding.answering_passage(brief, context, settings.decline_at)
    if passage is None:
        return Composed("", (), COMPLETE, answered=False)
    front_page = grounded_page(passage, question, settings)
    first, *others = yield from _write_replies(brief, settings, passage, front_page)

    # The model's own answer is trusted. One that it was pushed into may say anything, and every
    # alternative was pushed away from the replies before it.
    is_pushed = bool(brief.prefix or settings.include or settings.ban or settings.entries)
    to_check = [first, *others] if is_pushed and first.text else others
    beliefs = yield from together(
        grounding.belief_in(reply.text, question, passage) for reply in to_check
    )
    unsupported = {
        reply.text
        for reply, belief in zip(to_check, beliefs, strict=True)
        if belief < settings.supported_at
    }
    if first.text in unsupported:
        first = replace(first, weak=True)
    else:
        first = replace(first, source=grounding.source_of(first.text, question, passage))
    supported = [reply for reply in others if reply.text not in unsupported]
    return _first_with_alternatives([first, *supported])


def _write_replies(
    brief: Brief, settings: SaySettings, context: str, front_page: DictionaryPage
) -> Task[list[Composed]]:
    """Write the reply and its alternatives, after adding the context and rules to the question."""
    question, instruction = brief.question, settings.instruction.strip()
    run = WordByWordRun(
        settings,
        front_page,
        _INSTRUCTED_AIM if instruction else _AIM,
        may_open_with_yes_or_no=_may_open_with_yes_or_no(question, settings),
    )
    asked = " ".join(filter(None, [question, settings.as_instructions(), instruction]))
    brief = brief.with_question(_phrases_rule(settings) + f"{context}\n\n{asked}".strip())
    return alternatives.write_alternatives(brief, run, question, settings.alternatives)


def _may_open_with_yes_or_no(question: str, settings: SaySettings) -> bool:
    if settings.language != "en":
        return True  # "no" is the ordinary negation of Spanish, for example
    if settings.phrases and not is_question(question):
        return True  # whoever speaks through a list of phrases must be able to refuse "Bed time."
    message = f"{question}\n{settings.instruction}"
    return may_answer_yes_or_no(message, settings.entries)


def _first_with_alternatives(replies: Sequence[Composed]) -> Composed:
    return replace(replies[0], alternatives=tuple(reply.text for reply in replies if reply.text))


def _phrases_rule(settings: SaySettings) -> str:
    """Return the rule that quotes the user's phrases, or nothing if there are none or too many."""
    phrases = " / ".join(settings.phrases or ())
    if not phrases or len(phrases) > _LONGEST_QUOTED_LIST_CHARS:
        return ""
    return _PHRASES_RULE.format(phrases)
