"""ask: one request, and each answer in the user's own terms."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import BaseModel, Field

from decidedly.checks import check_text
from decidedly.errors import InputError
from decidedly.protocol.answers import Answer, ChoiceAnswer, NoulAnswer
from decidedly.protocol.questions import Content, Question, Request, compact_json
from decidedly.tasks.ask.question_set import NO, YES, Questions, outcomes
from decidedly.tasks.task import Task, send

# More than Jev's context holds in any language.
MAX_STATE_CHARS = 160_000

_DECIMALS = 4


@dataclass(frozen=True)
class AccuracyTarget:
    """Answers to a named question are right this often from the probability that `least` gives."""

    accuracy: float
    least: Callable[[str, Question], float]


class Answered(BaseModel, frozen=True):
    """`value` is an option's name, a boolean or a level's text, and `probability` is its own."""

    value: str | bool
    probability: float
    probabilities: dict[str, float]  # in the question's order; a Noul's are `yes` and `no`
    sure: bool | None = Field(default=None, exclude_if=lambda it: it is None)  # given an accuracy

    @property
    def outcome(self) -> str:
        """The value as a table writes it."""
        return self.value if isinstance(self.value, str) else YES if self.value else NO


def ask(
    state: Content | None, questions: Questions, promise: AccuracyTarget | None = None
) -> Task[dict[str, Answered]]:
    response = yield from send(Request(state=checked_state(state), questions=dict(questions)))
    answers = {name: _answered(each, response.answers[name]) for name, each in questions.items()}
    if promise is None:
        return answers
    for name, it in answers.items():
        sure = it.probability >= promise.least(name, questions[name])
        answers[name] = it.model_copy(update={"sure": sure})
    return answers


def checked_state(state: Content | None) -> Content:
    parts = state.values() if isinstance(state, dict) else state or ()
    if state is None or not any(str(part).strip() for part in parts if part is not None):
        raise InputError("The text is blank.")
    try:
        text = state if isinstance(state, str) else compact_json(state)
    except (TypeError, ValueError) as error:
        raise InputError("The text must be a string, or values that JSON can hold.") from error
    check_text(text, "text", MAX_STATE_CHARS)
    return state


def _answered(question: Question, answer: Answer) -> Answered:
    names = outcomes(question)
    value: str | bool
    if isinstance(answer, NoulAnswer):
        shares, value = [answer.noul, 1 - answer.noul], answer.noul >= 0.5
    elif isinstance(answer, ChoiceAnswer):
        shares, value = [answer.probabilities[name] for name in names], answer.choice
    else:
        shares = [answer.probabilities[level] for level in range(len(names))]
        value = names[shares.index(max(shares))]
    rounded = [round(min(1.0, max(0.0, share)), _DECIMALS) for share in shares]
    probabilities = dict(zip(names, rounded, strict=True))
    return Answered(value=value, probability=max(rounded), probabilities=probabilities)
