"""Grades finished tries on a rubric, and picks the winner."""

from collections.abc import Sequence
from dataclasses import replace

from decidedly.lockstep import both, together
from decidedly.protocol.drafts import Message, Place
from decidedly.protocol.questions import Request, Score
from decidedly.tasks.compose import prose
from decidedly.tasks.compose.composer import COMPLETE, Brief, Composed
from decidedly.tasks.compose.events import Drafted, Graded, Word
from decidedly.tasks.rivals import Rival
from decidedly.tasks.task import Task, send

RUBRIC = (
    "Empty, gibberish or off topic",
    "Broken off, or false",
    "Relevant, but clumsy or partial",
    "A whole, natural sentence that answers the question",
    "A whole, natural sentence that answers the question and is informative",
)


def grade(messages: Sequence[Message], answer: str) -> Task[float]:
    """The grader sees one answer alone. Asked to choose among several, Jev favours the longest."""
    question = f"How good is '{answer}' as the next reply? Overlook letter case and punctuation."
    place = Place(question=question, kind="quality")
    request = Request(
        state={"messages": [message.model_dump() for message in messages], "draft": answer},
        questions={"grade": Score(instructions=place.content(), criteria=list(RUBRIC))},
    )
    return (yield from send(request)).score("grade")


def report(
    brief: Brief,
    attempt: int,
    move: str,
    words: Sequence[Word],
    frontier: tuple[Rival, ...] = (),
    stop: str | None = None,
    *,
    closing_mark: bool = True,
) -> Composed:
    """Tell listeners where a try of words stands, and return that as an outcome."""
    fixed = len(prose.given(brief.prefix))
    text = prose.sentence(words, closed=closing_mark and stop == COMPLETE, fixed=fixed)
    shown = prose.capitalised(words, fixed)
    brief.emit(
        Drafted(attempt=attempt, move=move, text=text, words=shown, frontier=frontier, stop=stop)
    )
    return Composed(text, shown, stop or "", attempt)


def best_of(brief: Brief, tries: Sequence[Composed], *, polish: bool) -> Task[Composed]:
    """Grade and polish each distinct answer, all in one round. The earliest wins a tie."""
    unique = {outcome.text: outcome for outcome in reversed(tries)}
    to_grade = [text for text in unique if text] if len(tries) > 1 else []
    to_polish = list(unique) if polish else []
    graded, polished = yield from both(
        together(grade(brief.messages, text) for text in to_grade),
        together(prose.polish(brief, unique[text].words) for text in to_polish),
    )
    grades = dict(zip(to_grade, graded, strict=True))
    spellings = dict(zip(to_polish, polished, strict=True))
    finals = []
    for outcome in tries:
        final = outcome
        if polish:
            words = [
                word.model_copy(update={"text": written.text, "lead": written.lead})
                for word, written in zip(outcome.words, spellings[outcome.text], strict=True)
            ]
            final = report(brief, outcome.attempt, "polish", words, stop=outcome.stop)
        if outcome.text in grades:
            brief.emit(Graded(attempt=outcome.attempt, grade=grades[outcome.text]))
        finals.append(replace(final, grade=grades.get(outcome.text)))
    return max(finals, key=lambda final: -1 if final.grade is None else final.grade)
