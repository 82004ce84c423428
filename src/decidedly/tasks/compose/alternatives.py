"""Replies that differ in meaning. Each is asked for in view of those before it."""

from dataclasses import replace

from decidedly.protocol.drafts import Message
from decidedly.tasks.compose.composer import Brief, Composed
from decidedly.tasks.compose.vocabulary import by_frequency, folded, words_in
from decidedly.tasks.compose.word_by_word import Writer
from decidedly.tasks.task import Task

_AGAIN = "Another reply, with a different meaning."
# What was said, and then a yes, a no and a third; or three different things.
_EXAMPLES = {
    "Is the kiln on?": ("Yes, it is.", "No, not yet.", "I don't know."),
    "What shall I plant?": ("Beans, please.", "I want pears.", "Nothing, thank you."),
}


def example_turns() -> list[tuple[str, str]]:
    return [
        (_AGAIN if number else said, reply)
        for said, replies in _EXAMPLES.items()
        for number, reply in enumerate(replies)
    ]


def write(brief: Brief, writer: Writer, question: str, count: int) -> Task[list[Composed]]:
    """Fewer come back only if the guarantees leave no other."""
    outcomes = [(yield from writer.write(brief))]
    for _ in range(count - 1):
        last = outcomes[-1]
        writer.never_again(last)
        writer.barred.update(_gist(last, question, writer.settings.language))
        turns = Message(role="assistant", content=last.text), Message(role="user", content=_AGAIN)
        brief = replace(brief, messages=(*brief.messages, *turns))
        outcome = yield from writer.write(brief)
        if not outcome.text or folded(outcome.text) in [folded(each.text) for each in outcomes]:
            break
        outcomes.append(outcome)
    return outcomes


def _gist(outcome: Composed, question: str, language: str) -> list[str]:
    """The word or phrase that adds the rarest word to the question, and so most of the meaning."""
    asked = set(words_in(folded(question)))
    said = (folded(word.text) for word in outcome.words)
    added = {word: entry for entry in said for word in words_in(entry) if word not in asked}
    return [added[word] for word in by_frequency(added, language)[-1:]]
