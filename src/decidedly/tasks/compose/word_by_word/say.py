"""`say` answers a question word by word, within the user's guarantees.

It may be grounded, and then says only what a text says. It may also give several alternatives.
"""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from decidedly.errors import InputError
from decidedly.tasks.compose.composer import COMPLETE, Brief, Composed
from decidedly.tasks.compose.word_by_word import alternatives, grounding
from decidedly.tasks.compose.word_by_word.drafting import WordByWordRun
from decidedly.tasks.compose.word_by_word.front_pages import grounded_page, reply_page
from decidedly.tasks.compose.word_by_word.settings import WordByWordSettings
from decidedly.tasks.task import Task

MAX_CONTEXT_CHARS = 20_000
MAX_ALTERNATIVES = 8

_AIM = "It should be one short, true sentence that answers, and does not just echo, the question."

# With phrases or alternatives, the reply is a suggestion for a person to say.
_SPEAKER_AIM = "It should be a short, natural reply, which does not just echo what was said."
_SPEAKER_RULE = "Suggest what the person who is spoken to could say back, in a few words."
_PHRASES_RULE = "From now on, put your replies together from these phrases only: {}\n\n"
# A longer list of phrases is not quoted, since it would be sent again with every word.
_LONGEST_QUOTED_LIST_CHARS = 3000

# With `inflect`, the vocabulary is taken to be a list of plain words, such as Basic English.
_PLAIN_RULE = (
    "Answer in one short, complete sentence of Basic English. Use only the simplest, most "
    "general words, and talk around any other."
)
_PLAIN_EXAMPLES = {
    "What is a loom?": "A loom is a machine for making cloth.",
    "Can swans fly?": "Yes, they are able to go through the air.",
    "Why does bread go stale?": "It gets hard because the water goes out of it.",
    "How do I plant a pear tree?": "Make a hole, put the tree in it and give it water.",
}


class SaySettings(WordByWordSettings, frozen=True):
    """The settings of `say`, which adds a context and alternatives to those of `title`."""

    context: str = Field("", max_length=MAX_CONTEXT_CHARS, description="a text to answer about")
    grounded: bool = Field(False, description="answer only what the context says")
    decline_at: float = Field(
        0.3, ge=0, le=1, description="the least doubt that the context says, to decline"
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
    aim = _AIM
    # A model keeps to a list far better if it is shown what kind of reply is wanted.
    if settings.phrases or settings.alternatives > 1:
        aim = _SPEAKER_AIM
        brief = brief.with_instructions(_SPEAKER_RULE, alternatives.example_turns())
    elif settings.inflect:
        brief = brief.with_instructions(_PLAIN_RULE, _PLAIN_EXAMPLES.items())
    return _write_replies(brief, settings, context, WordByWordRun(settings, front_page, aim))


def _say_grounded(brief: Brief, settings: SaySettings, context: str) -> Task[Composed]:
    brief = grounding.with_grounding_instructions(brief)
    passage = yield from grounding.answering_passage(brief, context, settings.decline_at)
    if passage is None:
        return Composed("", (), COMPLETE, answered=False)
    run = WordByWordRun(settings, grounded_page(passage, brief.question, settings), _AIM)
    reply = yield from _write_replies(brief, settings, passage, run)
    return replace(reply, source=grounding.source_of(reply.text, brief.question, passage))


def _write_replies(
    brief: Brief, settings: SaySettings, context: str, run: WordByWordRun
) -> Task[Composed]:
    """Return the first reply, with the texts of all the replies as its alternatives."""
    question = brief.question
    prompt = f"{context}\n\n{question} {settings.as_instructions()}".strip()
    brief = brief.with_question(_phrases_rule(settings) + prompt)
    replies = yield from alternatives.write_alternatives(
        brief, run, question, settings.alternatives
    )
    return replace(replies[0], alternatives=tuple(reply.text for reply in replies if reply.text))


def _phrases_rule(settings: SaySettings) -> str:
    """Return the rule that quotes the user's phrases, or nothing if there are none or too many."""
    phrases = " / ".join(settings.phrases or ())
    if not phrases or len(phrases) > _LONGEST_QUOTED_LIST_CHARS:
        return ""
    return _PHRASES_RULE.format(phrases)
