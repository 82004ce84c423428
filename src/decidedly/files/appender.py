"""Lets a file grow during a run, as records, recordings and traces do.

Rules:
- One run holds a file at a time.
- What was there stays until `start`, so a run that never gets going loses nothing.
- An addition is on disk whole or not at all, and the file's `closing` always follows it.
"""

import os
from contextlib import ExitStack, suppress
from io import FileIO
from pathlib import Path
from typing import Self

from decidedly.files.outputs import (
    check_writable,
    encoded,
    exclusive,
    is_stream,
    write_text,
    writing,
)
from decidedly.files.permissions import Sources


class Appender:
    """A file that is added to, and is no more open than the `sources` of its text."""

    def __init__(self, path: str | Path, closing: str = "", sources: Sources = ()) -> None:
        self.path = path
        self._closing = closing
        self._sources = list(sources)
        self._file: FileIO | None = None
        self._held = ExitStack()

    def __enter__(self) -> Self:
        check_writable(self.path)
        if not is_stream(self.path):
            self._held.enter_context(exclusive(self.path))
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
                write_text(self.path, opening + self._closing, self._sources)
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
