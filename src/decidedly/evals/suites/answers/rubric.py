"""How `eval answers` grades: by a plain Score, so that the judge must read the rubric's words."""

from decidedly.protocol.drafts import Message
from decidedly.protocol.questions import Request, Score
from decidedly.tasks.compose import grading
from decidedly.tasks.task import Task, send

# A record names its grading. One that names none was graded as a composer checks its own drafts.
BY_RUBRIC = "rubric"

_HOW_GOOD = Score(
    instructions="How good is the answer to the question? Check whether it is true.",
    criteria=["gibberish or off topic", "false", "partly right", "right", "right and informative"],
)


def grade(question: str, answer: str, how: str | None) -> Task[float]:
    if how != BY_RUBRIC:
        return (yield from grading.grade([Message(role="user", content=question)], answer))
    request = Request(
        state={"question": question, "answer": answer}, questions={"grade": _HOW_GOOD}
    )
    return (yield from send(request)).score("grade")
