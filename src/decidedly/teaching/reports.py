"""What `teach` tells its caller. The fields are also the keys of `teach --json`."""

from pydantic import BaseModel

from decidedly.running.results import Spending


class Tally(BaseModel, frozen=True):
    """How many of `n` answers were right and, for a Noul, the F1 score of yes."""

    n: int
    correct: int
    f1: float | None = None


class Learned(BaseModel, frozen=True):
    """One question's figures, and warnings about its labels.

    `evidence` names the features of its classifier, and is empty where the untaught answer stays.
    `labels` counts a repeated label once, and `majority` is the count of the commonest one.
    `before` scores the untaught model, perhaps on a sample, and is None if that cannot answer the
    question. `after` is cross-validated.
    """

    evidence: list[str]
    labels: int
    majority: int
    before: Tally | None
    after: Tally
    warnings: list[str]


class Teaching(Spending, frozen=True):
    """Where the taught file was written, and each question's figures.

    The requests and their cost are those of the model's untaught answers.
    """

    output: str
    questions: dict[str, Learned]
