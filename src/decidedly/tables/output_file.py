"""Protects the file that a table is written to.

The store remembers a digest of what was last written to each path. A file that holds anything else
may hold someone's work, such as labels or corrections, and is replaced only if the user says so.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import BaseModel

from decidedly.errors import InputError, Setting
from decidedly.files.outputs import beside, check_writable, exclusive, open_draft, writing
from decidedly.running.store import DAY_S, WorkStore, key_of

_HISTORY_LIFETIME_S = 365 * DAY_S


class Contents(BaseModel):
    """This describes a table that we wrote. `run` stands for its model, its task and its input."""

    digest: str = ""
    run: str = ""
    rows: int = 0
    answered: int = 0

    @property
    def is_empty(self) -> bool:
        return not self.digest

    def covers(self, older: "Contents") -> bool:
        """Return whether this table is of the same run as an older one, and no less complete."""
        if older.is_empty:
            return True
        return self.run == older.run and self.rows >= older.rows and self.answered >= older.answered


class LastRun(BaseModel):
    """The run that last began on an output has these settings, and reached its model this way."""

    settings: dict[str, Any]
    connection: dict[str, Any]
    columns: list[str] = []  # those that it adds


class _History(BaseModel):
    last_run: LastRun | None = None
    # A kill can fall between noting a table and moving it into place, so the one before is kept.
    contents: list[Contents] = []


def file_digest(path: Path) -> str | None:
    """Return a digest of a file's bytes, or None if it is empty or absent."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() if file.peek(1) else None
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


class OutputFile:
    """An output file is replaced only as a whole, and is no more open than its `sources`."""

    def __init__(
        self, store: WorkStore, path: Path, sources: Sequence[Path | None], *, overwrite: bool
    ) -> None:
        self.path = path
        self._sources, self._overwrite = sources, overwrite
        self._histories = store.namespace("outputs")
        self._key = key_of(str(path.resolve()))
        self._expendable_digest: str | None = None

    @property
    def last_run(self) -> LastRun | None:
        return self._read_history().last_run

    @last_run.setter
    def last_run(self, run: LastRun) -> None:
        self._write_history(self._read_history().model_copy(update={"last_run": run}))

    def present_contents(self) -> Contents | None:
        """Describe what the file holds now. That is None if it holds something we did not write."""
        digest = file_digest(self.path)
        if digest is None:
            return Contents()
        known = self._read_history().contents
        return next((contents for contents in known if contents.digest == digest), None)

    def adopt(self) -> None:
        """Count what the file holds as something that we wrote."""
        self._note(Contents(digest=file_digest(self.path) or ""))

    def allow_replacing(self, digest: str | None) -> None:
        """Let the file be replaced while it has this digest, as when it is a copy of the input."""
        self._expendable_digest = digest

    @contextmanager
    def held(self) -> Iterator["OutputFile"]:
        """Refuse the file if it cannot be written or is protected, and hold it for this run."""
        check_writable(self.path)
        with exclusive(self.path):
            self.check_replaceable()
            yield self

    def check_replaceable(self) -> None:
        """Refuse a file that holds something which we did not write."""
        if self._overwrite or self.present_contents():
            return
        if file_digest(self.path) != self._expendable_digest:
            was_ours = bool(self._read_history().contents)
            cause = "has been changed since it was written" if was_ours else "is there already"
            raise InputError(
                f"{self.path} {cause}, and what it holds would be lost. Name another ",
                Setting("output"),
                ", or pass ",
                Setting("overwrite"),
                ".",
            )

    @contextmanager
    def draft(self) -> Iterator["OutputDraft"]:
        """Yield a draft of the file's next contents, which is thrown away unless it is published.

        The file must be `held`, as there is one name for drafts, so that a kill leaves at most one.
        """
        path = beside(self.path, "draft")
        with writing(self.path):
            path.unlink(missing_ok=True)
            try:
                with open_draft(path, self.path, self._sources) as file:
                    draft = OutputDraft(file)
                    yield draft
                if draft.published:
                    self.check_replaceable()  # it may have been edited during the run
                    digest = file_digest(path) or ""  # JSON Lines with no rows has no bytes
                    self._note(draft.published.model_copy(update={"digest": digest}))
                    path.replace(self.path.resolve())
            finally:
                path.unlink(missing_ok=True)

    @contextmanager
    def replacing(self) -> Iterator[BinaryIO]:
        """Yield a file that takes this one's place if the block succeeds."""
        with self.draft() as draft:
            yield draft.file
            draft.publish(Contents())

    def _note(self, contents: Contents) -> None:
        present = self.present_contents()
        known = [contents, present] if present and not present.is_empty else [contents]
        self._write_history(self._read_history().model_copy(update={"contents": known}))

    def _read_history(self) -> _History:
        stored = self._histories.get(self._key)
        return _History.model_validate_json(stored.value) if stored else _History()

    def _write_history(self, history: _History) -> None:
        self._histories.put({self._key: history.model_dump_json().encode()}, _HISTORY_LIFETIME_S)


class OutputDraft:
    """A draft is written through `file`. It replaces the output if `publish` has been called."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.published: Contents | None = None

    def publish(self, contents: Contents) -> None:
        self.published = contents
