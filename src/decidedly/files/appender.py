"""The one way that a file grows during a run: records, tables, journals and traces.

Rules:
- One run holds a file at a time.
- What was there stays until `start`, so a run that never gets going loses nothing.
- An addition is on disk whole or not at all, and the file's `closing` always follows it.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import Self

from decidedly.errors import InputError
from decidedly.files.outputs import beside, check_writable, encoded, is_stream, write_text, writing


class Appender:
    def __init__(self, path: str | Path, closing: str = "") -> None:
        self.path = path
        self._closing = closing
        self._file: FileIO | None = None
        self._held = ExitStack()

    def __enter__(self) -> Self:
        check_writable(self.path)
        if not is_stream(self.path):
            with writing(self.path):
                self._held.enter_context(_exclusive(self.path))
        return self

    def __exit__(self, *error: object) -> None:
        self._held.close()

    @property
    def started(self) -> bool:
        return self._file is not None

    def start(self, opening: str = "") -> None:
        """Replace the file with `opening`."""
        if self._file:
            self._file.close()
        with writing(self.path):
            if is_stream(self.path):
                self._file = self._held.enter_context(FileIO(self.path, "w"))
                _write_all(self._file, opening)
            else:
                write_text(self.path, opening + self._closing)
                self.go_on()

    def go_on(self) -> None:
        """Add to the file as it stands."""
        with writing(self.path):
            self._file = self._held.enter_context(FileIO(self.path, "r+"))

    def add(self, text: str) -> None:
        file = self._file
        assert file is not None
        with writing(self.path):
            if not file.seekable():
                _write_all(file, text)
                return
            end = file.seek(-len(self._closing), os.SEEK_END)
            try:
                _write_all(file, text + self._closing)
            except BaseException:
                with suppress(OSError):  # this needs no new space, so a full disk allows it
                    file.truncate(file.seek(end) + len(self._closing))
                    _write_all(file, self._closing)
                raise


def _write_all(file: FileIO, text: str) -> None:
    left = memoryview(encoded(text))
    while left:
        left = left[file.write(left) :]


@contextmanager
def _exclusive(path: str | Path) -> Iterator[None]:
    """The lock is on a file apart, as `start` replaces the real one. A killed run frees it."""
    from filelock import lock_descriptor

    marker = beside(path, "lock")
    with marker.open("ab") as file:
        locked = lock_descriptor(file.fileno(), blocking=False)
        if not locked or not os.fstat(file.fileno()).st_nlink:  # its holder has just removed it
            raise InputError(f"Another run is writing {path}; wait for it, or name another file.")
        try:
            yield
        finally:
            with suppress(OSError):
                marker.unlink()
