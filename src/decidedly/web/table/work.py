"""What is stored about a table. docs/table.md has the format."""

from typing import Literal

from pydantic import BaseModel

from decidedly.protocol.questions import Question
from decidedly.teaching.reports import Learned

FORMAT: Literal["decidedly-table"] = "decidedly-table"
VERSION = 1


class Promised(BaseModel, frozen=True):
    """Answers from the probability `least` are right this often. `share` of them reach it."""

    accuracy: float
    least: float
    share: float


class Outcome(Learned, frozen=True):
    promised: list[Promised]  # each accuracy on offer that the labels can show


class Round(BaseModel, frozen=True):
    """One press of Teach. It holds only under its `setup`; the rest are fingerprints too."""

    setup: str
    labels: str
    taught: str
    questions: dict[str, Outcome]


class Work(BaseModel, frozen=True):
    format: Literal["decidedly-table"] = FORMAT
    version: int = VERSION
    name: str
    rows: int
    text_columns: list[str]
    model: str
    accuracy: float = 0.9
    questions: dict[str, Question] = {}
    # By question and row, from 0. None takes away a label that the table itself holds. They are
    # kept even while no question fits them, so that a slip in the questions loses none.
    labels: dict[str, dict[int, str | None]] = {}
    rounds: list[Round] = []
