"""The document that is stored beside a table, as `work.json`. docs/table.md describes the format.

The names of these fields are the format's keys, so none may change without a new version.
"""

from typing import Literal

from pydantic import BaseModel

from decidedly.tables.layout import Layout
from decidedly.web.table.questions import PageQuestion

FORMAT: Literal["decidedly-table"] = "decidedly-table"
VERSION = 2


class CorrectCount(BaseModel, frozen=True):
    """How many of `n` labelled rows were answered correctly."""

    n: int
    correct: int
    f1: float | None = None  # of the answer yes, for a Noul


class StoredThreshold(BaseModel, frozen=True):
    """The least probability from which answers are correct at the rate `accuracy`.

    `share` is the share of the held-out answers that reach that probability.
    """

    accuracy: float
    least: float
    share: float


class TaughtFigures(BaseModel, frozen=True):
    """What one teaching measured for one asked question."""

    key: str = ""  # the question's fingerprint, by which it is found under any name
    evidence: list[str]  # the features that are used; empty if the untaught answer is kept
    labels: int
    before: CorrectCount | None  # None if the model cannot answer the question untaught
    after: CorrectCount | None  # cross-validated; None if no label was drawn at random
    # Version 1 counted every label. A taught file that was loaded brings its own counts.
    counted_on: Literal["all labels", "random labels", "file"] = "all labels"
    warnings: list[str]
    promised: list[StoredThreshold]  # one for each target accuracy that the labels can support
    in_use: bool = True

    @property
    def is_worse_than_untaught(self) -> bool:
        """Whether a classifier was fitted, and was right less often than the untaught model."""
        if not (self.evidence and self.before and self.after):
            return False
        return self.after.correct * self.before.n < self.before.correct * self.after.n


class TeachingRound(BaseModel, frozen=True):
    """The figures from one press of Teach, with fingerprints of what they depend on."""

    setup: str  # the fingerprint of the model, the named questions and the text columns
    reader: str = ""  # the fingerprint of the model and the text columns alone
    labels: str  # the fingerprint of the labels
    taught: str  # the fingerprint of the taught file
    questions: dict[str, TaughtFigures]  # by the names that they had then


class RemovedQuestion(BaseModel, frozen=True):
    """A question that was removed, with the labels that it gets back if it is asked again."""

    question: PageQuestion
    labels: dict[int, str | None]
    random_rows: list[int]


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
    questions: dict[str, PageQuestion] = {}
    # By question and then by row, counted from 0. None hides a label that the table itself holds.
    # A label is kept even while it fits none of the options, so that a mistaken edit loses none.
    labels: dict[str, dict[int, str | None]] = {}
    # By question, the rows whose labels came from elsewhere, and were drawn at random there.
    random_rows: dict[str, list[int]] = {}
    removed: list[RemovedQuestion] = []
    rounds: list[TeachingRound] = []
