"""Writes several replies that differ in meaning. Each is asked for in view of those before it."""

from dataclasses import replace

from decidedly.protocol.drafts import Message
from decidedly.tasks.compose.composer import Brief, Composed
from decidedly.tasks.compose.frequency import by_frequency
from decidedly.tasks.compose.word_by_word.drafting import WordByWordRun
from decidedly.tasks.compose.words import folded, words_in
from decidedly.tasks.task import Task

_ASK_AGAIN = "Another reply, with a different meaning."


def write_alternatives(
    brief: Brief, run: WordByWordRun, question: str, count: int
) -> Task[list[Composed]]:
    """Write `count` different replies, or fewer if the guarantees leave no other.

    `question` is the user's own, without the context and the rules that the brief adds to it.
    """
    reply = yield from run.write(brief)
    replies = [reply]
    while len(replies) < count:
        run.avoid_reply(reply)
        key_word = _key_word(reply, question, run.settings.language)
        if key_word is not None:
            run.barred_words.add(key_word)
        said = Message(role="assistant", content=reply.text)
        asked_again = Message(role="user", content=_ASK_AGAIN)
        brief = replace(brief, messages=(*brief.messages, said, asked_again))

        reply = yield from run.write(brief)
        # A small model may only repeat what it was asked.
        earlier = [_ASK_AGAIN, *(other.text for other in replies)]
        if not reply.text or folded(reply.text) in map(folded, earlier):
            break
        replies.append(reply)
    return replies


def _key_word(reply: Composed, question: str, language: str) -> str | None:
    """Return the rarest word that a reply adds to the question, as it carries most of the meaning.

    If that word is part of one of the user's phrases, return the whole phrase.
    """
    question_words = set(words_in(folded(question)))
    entry_by_new_word = {}
    for entry in (folded(word.text) for word in reply.words):
        for word in words_in(entry):
            if word not in question_words:
                entry_by_new_word[word] = entry
    if not entry_by_new_word:
        return None
    rarest = by_frequency(entry_by_new_word, language)[-1]
    return entry_by_new_word[rarest]
