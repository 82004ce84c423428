"""Counts what came out of a run over a table: each answer, and the rows that are in doubt."""

from collections import Counter, defaultdict

from decidedly.tables.jobs import Cells, TableJob
from decidedly.tables.truncating import TRUNCATED
from decidedly.tasks.ask.question_set import NO, YES

# Where no accuracy was asked for, an answer is in doubt if it is less likely than this.
DOUBT_BELOW = 0.7


class AnswerCounts:
    """`by_name` counts the outcomes of each question, and `doubts` its doubtful answers."""

    def __init__(self, job: TableJob) -> None:
        self.by_name: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.doubts: Counter[str] = Counter()
        self.rows_in_doubt = self.truncated_rows = 0
        self.goes_by_accuracy = False
        self._outcomes = job.outcomes
        stems = (column.removesuffix("_probability") for column in job.columns)
        self._names = [stem for stem in stems if f"{stem}_answer" in job.columns]

    def add(self, cells: Cells) -> None:
        """Count the cells of a row that was answered."""
        # Where rows bring their own questions, a row has no probability for those of other rows.
        answered = [name for name in self._names if cells.get(f"{name}_probability") is not None]
        doubtful = [name for name in answered if self._is_in_doubt(name, cells)]
        for name in answered:
            self.by_name[name].update(self._outcomes(name, cells))
        self.doubts.update(doubtful)
        if doubtful:
            self.rows_in_doubt += 1
        if cells.get(TRUNCATED) == YES:
            self.truncated_rows += 1

    def _is_in_doubt(self, name: str, cells: Cells) -> bool:
        sure = cells.get(f"{name}_sure")
        if sure is None:
            return bool(cells[f"{name}_probability"] < DOUBT_BELOW)
        self.goes_by_accuracy = True
        return bool(sure == NO)
