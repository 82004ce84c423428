"""Has the model grade finished replies on a rubric, and picks the best of several tries."""

from collections.abc import Sequence
from dataclasses import replace

from decidedly.lockstep import both, together
from decidedly.protocol.drafts import Message, Place
from decidedly.protocol.questions import Request, Score
from decidedly.tasks.compose import prose
from decidedly.tasks.compose.composer import Brief, Composed
from decidedly.tasks.compose.events import Graded, Word
from decidedly.tasks.compose.reporting import report_ending
from decidedly.tasks.task import Task, send

RUBRIC = (
    "Empty, gibberish or off topic",
    "Broken off, or false",
    "Relevant, but clumsy or partial",
    "A whole, natural sentence that answers the question",
    "A whole, natural sentence that answers the question and is informative",
)

# An empty reply gets no grade, and must lose even to one that is graded 0.
UNGRADED = -1


def grade(messages: Sequence[Message], answer: str) -> Task[float]:
    """Grade an answer to a conversation, from 0 to 4.

    Each answer is graded alone because Jev, asked to choose among several, favours the longest.
    """
    question = f"How good is '{answer}' as the next reply? Overlook letter case and punctuation."
    place = Place(question=question, kind="quality")
    request = Request(
        state={"messages": [message.model_dump() for message in messages], "draft": answer},
        questions={"grade": Score(instructions=place.content(), criteria=list(RUBRIC))},
    )
    response = yield from send(request)
    return response.score("grade")


def best_of(brief: Brief, tries: Sequence[Composed], *, polish: bool) -> Task[Composed]:
    """Return the try with the highest grade, or the earliest of those that tie.

    A lone try is not graded. With `polish`, the same round asks for capitals and commas. Tries
    that wrote the same text share their requests.
    """
    words_by_text = {reply.text: reply.words for reply in reversed(tries)}
    to_grade = [text for text in words_by_text if text] if len(tries) > 1 else []
    to_polish = list(words_by_text) if polish else []
    grades, polished_words = yield from both(
        together(grade(brief.messages, text) for text in to_grade),
        together(prose.polish(brief, words_by_text[text]) for text in to_polish),
    )
    grade_by_text = dict(zip(to_grade, grades, strict=True))
    polished_by_text = dict(zip(to_polish, polished_words, strict=True))

    finished = []
    for reply in tries:
        its_grade = grade_by_text.get(reply.text)
        if polish:
            words = _written_like(reply.words, polished_by_text[reply.text])
            reply = report_ending(brief, reply.attempt, words, reply.stop, move="polish")
        if its_grade is not None:
            brief.emit(Graded(attempt=reply.attempt, grade=its_grade))
        finished.append(replace(reply, grade=its_grade))
    return max(finished, key=lambda reply: UNGRADED if reply.grade is None else reply.grade)


def _written_like(words: Sequence[Word], polished: Sequence[Word]) -> list[Word]:
    """Give words the capitals and commas of polished ones, but keep their own probabilities."""
    return [
        word.model_copy(update={"text": written.text, "lead": written.lead})
        for word, written in zip(words, polished, strict=True)
    ]
