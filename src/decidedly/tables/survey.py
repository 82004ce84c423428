"""Looks over a table before any row is asked: how much work is left, and what is too long."""

import logging
import time
from array import array
from contextlib import closing

from decidedly.errors import DecidedlyError, Naming, Setting, TooLongError, worded
from decidedly.models.dry_run import DryRunDecider
from decidedly.models.model import Model
from decidedly.models.resolving import ResolvedModel
from decidedly.running.splitting import fitted_round
from decidedly.running.stored_rows import StoredRows
from decidedly.tables.jobs import TableJob
from decidedly.tables.table import Row, Table
from decidedly.tables.truncating import TRUNCATED

# A row's questions take about as long as this much more text would.
_OVERHEAD_CHARS = 160
# No local model reads much more than this of one text, and a server's time hardly depends on it.
_MOST_CHARS = 32_000
# A shorter text is not worth a check, unless the user has set a lower limit.
_SURELY_FITS_CHARS = 1000

_log = logging.getLogger(__name__)


def row_size(job: TableJob, row: Row) -> int:
    """Return a number that is roughly proportional to the time that a row takes."""
    try:
        return min(len(job.texts.plain_text(row)), _MOST_CHARS) + _OVERHEAD_CHARS
    except DecidedlyError:
        return 0


class Survey:
    """A survey knows the size of each row that is still to be asked, and so the time left."""

    def __init__(
        self,
        table: Table,
        job: TableJob,
        model: ResolvedModel,
        stored: StoredRows[Row],
    ) -> None:
        self._job, self._model = job, model
        self._checker = DryRunDecider(model)
        self._sizes = array("I")  # packed, as there is one for every row
        self._too_long, self._first_too_long = 0, ""
        for row in table.rows():
            size = row_size(job, row)
            if not size or stored.peek(stored.key(row)) is not None:
                size = 0
            elif self._is_too_long(row, size):
                size = 0
                self._too_long += 1
                self._first_too_long = self._first_too_long or row.place
            self._sizes.append(size)
        self._total_size = sum(self._sizes)
        self._done_rows = self._done_size = 0
        self._started = time.monotonic()

    def warn_of_long_texts(self, naming: Naming) -> None:
        """Log a warning if any text is too long for the model."""
        if self._too_long:
            message = too_long_message(self._too_long, self._first_too_long, self._model)
            _log.warning("%s", worded(message, naming))

    def note_row_done(self) -> None:
        """Count the next row of the table as done."""
        if self._done_rows < len(self._sizes):  # the file may have grown, which ends the run later
            self._done_size += self._sizes[self._done_rows]
        self._done_rows += 1

    def seconds_left(self) -> float | None:
        """Return how long the remaining rows will take at the pace so far, if there is one yet."""
        if not self._done_size:
            return None
        seconds_per_size = (time.monotonic() - self._started) / self._done_size
        return (self._total_size - self._done_size) * seconds_per_size

    def _is_too_long(self, row: Row, size: int) -> bool:
        """Return whether the first requests of a row's task would be refused for their length."""
        limits = self._checker.limits
        surely_fits = size - _OVERHEAD_CHARS <= min(_SURELY_FITS_CHARS, limits.context_tokens)
        if surely_fits or TRUNCATED in self._job.columns:
            return False
        try:
            with closing(self._job.task(row)) as task:
                parts = fitted_round(next(task, []), limits, hosted=not self._model.back_end.local)
                for request in next(parts, []):
                    self._checker.check_length(request)
        except DecidedlyError as error:  # the run itself reports any other fault of the row
            return isinstance(error, TooLongError)
        return False


def too_long_message(count: int, first_place: str, model: Model) -> tuple[str | Setting, ...]:
    """Return the parts of a message that says how many texts are too long, and what to do."""
    if count == 1:
        problem = f"The text of {first_place} is too long for {model.name}, and gets no answer. "
    else:
        problem = (
            f"{count:,} texts are too long for {model.name}, and get no answer; "
            f"the first is in {first_place}. "
        )
    return problem, "With ", Setting("truncate"), ", the start and the end of such a text are read."
