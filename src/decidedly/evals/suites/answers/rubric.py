"""Grades an answer by a plain Score, so that the grader has to read the words of the rubric."""

from decidedly.protocol.questions import Request, Score
from decidedly.tasks.task import Task, send

# What a record's settings say under "grading". A record that says nothing was graded on fluency.
BY_RUBRIC = "rubric"

_LEVELS = ("gibberish or off topic", "false", "partly right", "right", "right and informative")
TOP_GRADE = len(_LEVELS) - 1

_HOW_GOOD = Score(
    instructions="How good is the answer to the question? Check whether it is true.",
    criteria=list(_LEVELS),
)


def grade_answer(question: str, answer: str) -> Task[float]:
    """Return the expected level of an answer on the rubric, from 0 to `TOP_GRADE`."""
    request = Request(
        state={"question": question, "answer": answer}, questions={"grade": _HOW_GOOD}
    )
    response = yield from send(request)
    return response.score("grade")
