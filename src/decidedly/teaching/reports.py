"""What `teach` tells its caller. The fields are also the keys of `teach --json`."""

from pydantic import BaseModel

from decidedly.running.printing import Printable, aligned, percent
from decidedly.running.results import Spending


class Tally(BaseModel, frozen=True):
    """How many of `n` answers were right and, for a Noul, the F1 score of yes."""

    n: int
    correct: int
    f1: float | None = None


class Unread(BaseModel, frozen=True):
    """What was left unread to keep within the bound on work, and what reading it all would take."""

    labels_left_out: int  # no model has read these
    read_by_judge: int | None  # None if there is no judge, or it read all that it wanted to
    judge_cells: int
    minutes: int  # at most, with those cells and the default judge on two cores


class Learned(BaseModel, frozen=True):
    """One question's figures, and warnings about its labels.

    `evidence` names the features of its classifier, and is empty where the untaught answer stays.
    `labels` counts a repeated label once. Every one is learned from, but the figures leave out the
    `near_copies` of other texts, and the `hard` ones that were not drawn at random. Of those that
    are `counted`, `majority` have the commonest label.

    `before` scores the untaught model, perhaps on a sample, and is None if that was not asked.
    `after` is cross-validated, and so is `tfidf`, which scores an SVM on TF-IDF and no model at
    all. All three are None if no label is counted.

    `unlabelled` texts were given too. With no labels at all, `verdict` says what was made of them.
    """

    evidence: list[str]
    labels: int = 0
    near_copies: int = 0
    hard: int = 0
    counted: int = 0
    majority: int = 0
    tfidf: Tally | None = None
    before: Tally | None = None
    after: Tally | None = None
    unread: Unread | None = None
    warnings: list[str] = []
    unlabelled: int = 0
    verdict: str | None = None


class Teaching(Spending, Printable, frozen=True):
    """Where the taught file was written, and each question's figures.

    The requests and their cost are those of the model's untaught answers.
    """

    output: str
    questions: dict[str, Learned]

    def __str__(self) -> str:
        rows = [["question", "labels", "chose", "TF-IDF", "before", "after"]]
        for name, learned in self.questions.items():
            tallies = (learned.tfidf, learned.before, learned.after)
            scores = [percent(tally.correct / tally.n if tally else None) for tally in tallies]
            chosen = " + ".join(learned.evidence) or "the untaught answer"
            rows.append([name, f"{learned.labels:,}", chosen, *scores])
        return aligned(rows)
