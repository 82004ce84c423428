"""Adds to a recording's file. Nothing that the file held is ever removed or reordered."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from decidedly.files.appender import Appender
from decidedly.files.outputs import writing
from decidedly.files.text import read_text
from decidedly.server.recording import HEADER, RecordedReply, format_line, parse_recording

_OWNER_ONLY = 0o600


class Recorder:
    """A recording that is open for additions. The file is untouched until the first of them.

    `found` is what the file held when it was opened.
    """

    def __init__(self, file: Appender) -> None:
        self._file = file
        self._path = Path(file.path)
        self.found = parse_recording(self._text_on_disk(), self._path)
        self._text_before = ""
        self._added_lines: dict[str, str] = {}

    def add(self, key: str, replies: list[RecordedReply]) -> None:
        """Write a request's replies to disk, unless the file already has that request."""
        if key in self.found or key in self._added_lines:
            return
        if not self._file.started:
            self._start()
        lines = "".join(format_line(reply) for reply in replies)
        self._file.add(lines)
        self._added_lines[key] = lines

    def sort_additions(self) -> None:
        """Sort what was added, so that the order in which requests arrived makes no diff.

        A file that someone has edited meanwhile is left as it is.
        """
        added = self._added_lines.values()
        if added and self._text_on_disk() == self._text_before + "".join(added):
            self._file.start(self._text_before + "".join(sorted(added)))

    def _start(self) -> None:
        self._text_before = self._text_on_disk()
        with writing(self._path):
            if not self._path.exists():
                self._path.touch(_OWNER_ONLY)  # it will hold users' texts
        self._file.start(self._text_before)

    def _text_on_disk(self) -> str:
        """Return the file's text with one final line break, or the header if it has none yet."""
        text = read_text(self._path).rstrip() if self._path.is_file() else ""
        return f"{text or HEADER}\n"


@contextmanager
def open_recorder(path: Path) -> Iterator[Recorder]:
    """Hold a recording for additions. A file that is not a recording is refused."""
    with Appender(path) as file:
        recorder = Recorder(file)
        try:
            yield recorder
        finally:
            recorder.sort_additions()
