"""say: a reply within hard guarantees; grounded in a text, or with alternatives, if asked."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from decidedly.errors import InputError
from decidedly.tasks.compose import alternatives, grounding
from decidedly.tasks.compose.composer import COMPLETE, Brief, Composed
from decidedly.tasks.compose.front_pages import grounded_page, reply_page
from decidedly.tasks.compose.word_by_word import Writer
from decidedly.tasks.compose.word_settings import WordSettings
from decidedly.tasks.task import Task

MAX_CONTEXT_CHARS = 20_000
MAX_ALTERNATIVES = 8

_AIM = "It should be one short, true sentence that answers, and does not just echo, the question."
_SPEAKER_AIM = "It should be a short, natural reply, which does not just echo what was said."
_SPEAKER_RULE = "Suggest what the person who is spoken to could say back, in a few words."
_PHRASES_RULE = "From now on, put your replies together from these phrases only: {}\n\n"
_MOST_SHOWN_CHARS = 3000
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


class SaySettings(WordSettings, frozen=True):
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
        demanding = self.grounded or self.phrases or self.inflect or self.alternatives > 1
        return "judge" if demanding else "compose"


def say(brief: Brief, settings: SaySettings) -> Task[Composed]:
    question, context = brief.question, settings.context.strip()
    if settings.grounded:
        brief = grounding.instructed(brief)
        passage = yield from grounding.answering_passage(brief, context, settings.decline_at)
        if passage is None:
            return Composed("", (), COMPLETE, answered=False)
        context = passage
        writer = Writer(settings, grounded_page(context, question, settings), _AIM)
    else:
        front = reply_page(f"{question}\n{context}", settings)
        # A model keeps to a list far better if it is shown what kind of reply is wanted.
        if settings.phrases or settings.alternatives > 1:
            writer = Writer(settings, front, _SPEAKER_AIM)
            brief = brief.instructed(_SPEAKER_RULE, alternatives.example_turns())
        else:
            writer = Writer(settings, front, _AIM)
            if settings.inflect:
                brief = brief.instructed(_PLAIN_RULE, _PLAIN_EXAMPLES.items())
    asked = f"{context}\n\n{question} {settings.in_words()}".strip()
    brief = brief.asking(_shown_phrases(settings) + asked)
    best, *others = yield from alternatives.write(brief, writer, question, settings.alternatives)
    texts = tuple(each.text for each in (best, *others) if each.text)
    source = grounding.source_of(best.text, question, context) if settings.grounded else None
    return replace(best, source=source, alternatives=texts)


def _shown_phrases(settings: SaySettings) -> str:
    board = " / ".join(settings.phrases or ())
    return _PHRASES_RULE.format(board) if 0 < len(board) <= _MOST_SHOWN_CHARS else ""
