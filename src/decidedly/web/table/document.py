"""The document that is stored beside a table, as `work.json`. docs/table.md describes the format.

The names of these fields are the format's keys, so none may change without a new version.
"""

from typing import Literal

from pydantic import BaseModel

from decidedly.protocol.questions import Question
from decidedly.tables.layout import Layout

FORMAT: Literal["decidedly-table"] = "decidedly-table"
VERSION = 2


class CorrectCount(BaseModel, frozen=True):
    """How many of `n` labelled rows were answered correctly."""

    n: int
    correct: int
    f1: float | None = None  # of the answer yes, for a Noul


class SureThreshold(BaseModel, frozen=True):
    """The least probability from which answers are correct at the rate `accuracy`.

    `share` is the share of the held-out answers that reach that probability.
    """

    accuracy: float
    least: float
    share: float


class TaughtFigures(BaseModel, frozen=True):
    """What one teaching measured for one question."""

    evidence: list[str]  # the features that are used; empty if the untaught answer is kept
    labels: int
    majority: int  # the number of labels that give the commonest answer
    before: CorrectCount | None  # None if the model cannot answer the question untaught
    after: CorrectCount  # cross-validated
    warnings: list[str]
    promised: list[SureThreshold]  # one for each target accuracy that the labels can support


class TeachingRound(BaseModel, frozen=True):
    """The figures from one press of Teach, with fingerprints of what they depend on."""

    setup: str  # the fingerprint of the model, the questions and the text columns
    labels: str  # the fingerprint of the labels
    taught: str  # the fingerprint of the taught file
    questions: dict[str, TaughtFigures]


class TableDocument(BaseModel, frozen=True):
    """Everything that the user has set, labelled and taught for one table."""

    format: Literal["decidedly-table"] = FORMAT
    version: int = VERSION
    name: str
    rows: int
    # Labels go by row, so the file is always read this way, whatever a later reader would find.
    layout: Layout = Layout()
    text_columns: list[str]
    model: str
    accuracy: float = 0.9
    questions: dict[str, Question] = {}
    # By question and then by row, counted from 0. None clears a label that the table itself holds.
    # Labels are kept even while no question fits them, so that a mistaken edit loses none.
    labels: dict[str, dict[int, str | None]] = {}
    rounds: list[TeachingRound] = []
