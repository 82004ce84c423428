"""What `teach` tells its caller."""

from pydantic import BaseModel

from decidedly.running.results import Spending


class Tally(BaseModel, frozen=True):
    n: int
    correct: int
    f1: float | None = None  # of yes, for a Noul


class Learned(BaseModel, frozen=True):
    """One question's figures. `after` is cross-validated, and `before` may be of a sample."""

    evidence: list[str]  # none where the plain answer is kept
    labels: int  # a repeated one counts once
    majority: int
    before: Tally | None  # None if the model cannot answer it untaught
    after: Tally
    warnings: list[str]


class Teaching(Spending, frozen=True):
    """What was learned. The requests and their cost are those of the model's plain answers."""

    output: str
    questions: dict[str, Learned]
