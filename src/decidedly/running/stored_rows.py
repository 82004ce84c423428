"""Keeps the results of a run's rows in the store, so that no later run pays for them again."""

import json
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from decidedly.errors import DecidedlyError, Naming, Setting, as_keyword
from decidedly.running.resuming import run_fingerprint
from decidedly.running.store import KEY_BYTES, MONTH_S, Namespace, WorkStore, key_of

Row = TypeVar("Row")
Acceptable: TypeAlias = Callable[[dict[str, Any]], bool]


class StoredResult(NamedTuple):
    """A row's result comes with the time at which it was stored, in seconds since the epoch."""

    result: dict[str, Any]
    stored_at: float


@dataclass
class Reuse:
    """This counts the rows that were answered by earlier runs, and says when those runs were."""

    rows: int = 0
    oldest: float = float("inf")
    newest: float = 0.0

    def add(self, stored_at: float) -> None:
        self.rows += 1
        self.oldest, self.newest = min(self.oldest, stored_at), max(self.newest, stored_at)

    def message(self) -> tuple[str | Setting, ...]:
        """Return the parts of a message that tells the user, given that some rows were reused."""
        moments = dict.fromkeys(
            datetime.fromtimestamp(moment).astimezone().strftime("%Y-%m-%d %H:%M")
            for moment in (self.oldest, self.newest)
        )
        answers = "1 answer" if self.rows == 1 else f"{self.rows:,} answers"
        return f"Reused {answers} from {' to '.join(moments)}; ", Setting("fresh"), " asks anew."


class StoredRows(Generic[Row]):
    """These are the finished rows of one model and one task. A result is any JSON object.

    `subject` returns everything in a row that its result depends on. A result does not expire until
    `mark_finished` says that the user has it too. Why a row failed is kept for a month, with its
    settings worded by `naming`. A stored result that is not `acceptable` counts as missing.
    """

    def __init__(
        self,
        results: Namespace,
        subject: Callable[[Row], object],
        naming: Naming = as_keyword,
        acceptable: Acceptable = lambda result: True,
    ) -> None:
        self.results = results
        self.reuse = Reuse()
        self._failures = results.within("failures")
        self._rest = results.within("rest")  # of rows that were partly learned
        self._subject, self._naming = subject, naming
        self._acceptable = acceptable
        self._started_at = time.time()
        self._stale_rows: Callable[[], Iterable[Row]] | None = None
        self._used_keys = bytearray()  # packed, as there is one for every row

    @classmethod
    def of_run(
        cls,
        store: WorkStore,
        settings: Mapping[str, object],
        subject: Callable[[Row], object],
        naming: Naming = as_keyword,
        acceptable: Acceptable = lambda result: True,
    ) -> "StoredRows[Row]":
        """Return the finished rows of all runs with these settings, the model's among them."""
        return cls(store.namespace("rows", run_fingerprint(settings)), subject, naming, acceptable)

    def ask_anew(self, rows: Callable[[], Iterable[Row]]) -> None:
        """Pass over the stored results of these rows, and drop them when the first new one comes.

        A run that never gets going thus loses nothing, and one that stops goes on from its own.
        """
        self._stale_rows = rows

    def key(self, row: Row) -> bytes:
        return key_of(self._subject(row))

    def recall(self, key: bytes) -> dict[str, Any] | None:
        """Return the result under a key, and count it as reused if an earlier run made it."""
        found = self.find(key, MONTH_S)
        if found is None:
            return None
        self._used_keys += key
        if found.stored_at < self._started_at:
            self.reuse.add(found.stored_at)
        return found.result

    def peek(self, key: bytes) -> dict[str, Any] | None:
        """Return the result under a key, without counting it."""
        found = self.find(key)
        return found.result if found else None

    def find(self, key: bytes, lifetime_s: float | None = None) -> StoredResult | None:
        """Return the result under a key with its time. One that expires gets `lifetime_s` anew."""
        stored = None if self._stale_rows else self.results.get(key, lifetime_s)
        if stored is None:
            return None
        result = json.loads(stored.value)
        return StoredResult(result, stored.stored_at) if self._acceptable(result) else None

    def keep(self, key: bytes, result: dict[str, Any]) -> None:
        if self._stale_rows:
            for results in (self.results, self._rest):
                results.delete(map(self.key, self._stale_rows()))
            self._stale_rows = None
        self._used_keys += key
        self.results.put({key: json.dumps(result, separators=(",", ":")).encode()}, None)

    def keep_failure(self, key: bytes, error: DecidedlyError) -> None:
        self._failures.put({key: json.dumps(error.worded(self._naming)).encode()}, MONTH_S)

    def failure(self, key: bytes) -> str | None:
        """Return why the row with this key last failed, if it has."""
        stored = self._failures.get(key)
        return str(json.loads(stored.value)) if stored else None

    def has_failed(self, key: bytes) -> bool:
        return self._failures.get(key) is not None

    def mark_finished(self) -> None:
        """Let the results that this run has used go, once they have been unused for a month."""
        self.results.expire(self._keys_used(), MONTH_S)

    def _keys_used(self) -> Iterable[bytes]:
        starts = range(0, len(self._used_keys), KEY_BYTES)
        return (bytes(self._used_keys[start : start + KEY_BYTES]) for start in starts)


class PartlyLearnedRows(StoredRows[Row]):
    """These rows take their results from a model where it has answered all their questions.

    Any other row's result joins what `learned` holds for it with the model's answers to the rest of
    the questions. `rest_cells` names a cell of each of those, and is empty if all were learned.
    """

    def __init__(self, whole: StoredRows[Row], learned: Namespace, rest_cells: list[str]) -> None:
        super().__init__(whole.results, whole._subject, whole._naming, whole._acceptable)
        self._started_at = whole._started_at
        self._learned, self._rest_cells = learned, rest_cells
        self._rest_rows = StoredRows(self._rest, whole._subject, whole._naming, whole._acceptable)

    def learned_cells(self, key: bytes) -> dict[str, Any] | None:
        """Return the learned part of a row's result, unless the model is to give all of it."""
        stored = self._learned.get(key)
        return dict(json.loads(stored.value)) if stored else None

    def find(self, key: bytes, lifetime_s: float | None = None) -> StoredResult | None:
        if whole := super().find(key, lifetime_s):
            return whole
        learned = self.learned_cells(key)
        if learned is None:
            return None
        if not self._rest_cells:
            return StoredResult(learned, self._started_at)  # No model's answer is reused.
        rest = self._rest_rows.find(key, lifetime_s)
        if rest is None or not rest.result.keys() >= set(self._rest_cells):
            return None
        return StoredResult(rest.result | learned, rest.stored_at)

    def keep(self, key: bytes, result: dict[str, Any]) -> None:
        learned = self.learned_cells(key)
        if learned is None:
            super().keep(key, result)
        else:
            self._used_keys += key
            self._rest_rows.keep(
                key, {cell: result[cell] for cell in result if cell not in learned}
            )

    def mark_finished(self) -> None:
        super().mark_finished()
        self._rest.expire(self._keys_used(), MONTH_S)


class DryRunRows(StoredRows[Row]):
    """These rows keep a dry run's made-up results in `scratch`, and only read the real ones."""

    def __init__(
        self, scratch: Namespace, subject: Callable[[Row], object], real: StoredRows[Row] | None
    ) -> None:
        super().__init__(scratch, subject)
        self._real = real

    def recall(self, key: bytes) -> dict[str, Any] | None:
        found = self._real.find(key) if self._real else None
        if found is None:
            return super().recall(key)
        self.reuse.add(found.stored_at)
        return found.result
