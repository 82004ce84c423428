"""Defines what each task returns to its caller, together with what the task spent."""

from typing import Any

from pydantic import BaseModel

from decidedly.names import Scalar
from decidedly.running.printing import Printable, aligned, percent
from decidedly.tasks.ask.answering import Answered
from decidedly.tasks.choose.decision import Chosen
from decidedly.tasks.compose.composer import COMPLETE
from decidedly.tasks.compose.events import Word
from decidedly.tasks.pick.fields import Picked


class Spending(BaseModel, frozen=True):
    """What a run used. `input_tokens` are as billed by a hosted model, and otherwise modelled."""

    model: str
    requests: int = 0
    input_tokens: int = 0
    seconds: float = 0.0
    cost_usd: float | None = 0.0  # of the input tokens; None if the model's price is not known
    modelled_tokens: int = 0
    modelled_seconds: float = 0.0


class Composition(Spending, Printable, frozen=True):
    """A composed reply, and what it took. As a string it is the text."""

    text: str
    stop: str  # "complete", or whatever ended it
    composer: str
    seed: int
    words: tuple[Word, ...] = ()
    attempt: int = 0  # the try that won, from 0
    grade: float | None = None
    weak: bool = False
    answered: bool = True  # false if a grounded reply was declined
    source: str | None = None  # the sentence that a grounded reply relies on
    alternatives: tuple[str, ...] = ()  # say's replies, best first
    discarded_requests: int = 0
    discarded_tokens: int = 0

    @property
    def complete(self) -> bool:
        return self.stop == COMPLETE

    def __str__(self) -> str:
        return self.text


class Picks(Spending, Printable, frozen=True):
    """Each field's span, and what it took to find them.

    `value` holds their values by name, or is an instance of the class that was given. That is None
    while any required field is `missing`, or if the class refused the values as a whole, in which
    case `reason` says why.
    """

    fields: dict[str, Picked]
    value: Any = None
    missing: tuple[str, ...] = ()
    reason: str | None = None

    def __str__(self) -> str:
        lines = aligned(
            (name, _shown(picked.value), percent(picked.probability), picked.reason or "")
            for name, picked in self.fields.items()
        )
        return f"{lines}\n{aligned([[self.reason]])}" if self.reason else lines


class Selection(Spending, Printable, frozen=True):
    """What `choose` decided, and what that took."""

    decision: dict[str, Scalar]
    fields: dict[str, Chosen]
    cached: bool = False

    def __str__(self) -> str:
        return aligned(
            (name, chosen.value, percent(chosen.probability))
            for name, chosen in self.fields.items()
        )


class Answers(Spending, Printable, frozen=True):
    """Each question's answer, and what it took to get them."""

    answers: dict[str, Answered]

    def __str__(self) -> str:
        doubts = {None: "", True: "", False: "not sure"}
        return aligned(
            (name, _shown(answer.outcome), percent(answer.probability), doubts[answer.sure])
            for name, answer in self.answers.items()
        )


def _shown(value: object) -> object:
    """Return a dash in place of no value, so that its probability does not stand alone."""
    return "-" if value in (None, "") else value
