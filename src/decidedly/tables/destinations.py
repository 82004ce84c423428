"""Puts the rows of a run where they are to go: down a stream as they come, or into a file.

A file is always written whole, from the input and the store, so every format is written alike.
While a run is unfinished, its rows so far replace the file only if that leaves nothing less.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from decidedly.errors import DecidedlyError
from decidedly.files.outputs import writing
from decidedly.tables.jobs import Cells
from decidedly.tables.output import ERROR, TableOutput
from decidedly.tables.output_file import Contents, OutputFile
from decidedly.tables.table import Row, Table

_LEAST_SECONDS_BETWEEN_SAVES = 1.0
# Saving an unfinished table may take about this share of a run's time.
_SAVING_SHARE = 0.03
_ROWS_BETWEEN_PAUSES = 200


class StreamDestination:
    """A stream, such as stdout or a named pipe, gets each row as soon as its turn comes."""

    def __init__(self, form: TableOutput, path: Path | None, show: Callable[[bytes], None]) -> None:
        self._form, self._path, self._show = form, path, show
        self._unsent = BytesIO()
        # Nothing is sent until a row has an answer, so that a bad key gives no table at all.
        self._has_answer = False

    @asynccontextmanager
    async def receiving(self) -> AsyncIterator[None]:
        """Take rows during the block."""
        with ExitStack() as stack:
            if self._path:
                with writing(self._path):
                    self._show = partial(self._write_to, stack.enter_context(self._path.open("wb")))
            with self._form.writer(self._unsent) as self._write_row:
                yield
            self._send()

    def add(self, row: Row, cells: Cells) -> None:
        self._write_row(row, cells)
        self._has_answer = self._has_answer or not cells.get(ERROR)
        if self._has_answer:
            self._send()

    def _send(self) -> None:
        self._show(self._unsent.getvalue())
        self._unsent.seek(0)
        self._unsent.truncate()

    def _write_to(self, pipe: BinaryIO, content: bytes) -> None:
        with writing(pipe.name):
            pipe.write(content)
            pipe.flush()


class FileDestination:
    """A file is saved now and then during a run, when the run stops, and when it has finished.

    `stored_cells` returns a row's cells or its error, or None if it has neither yet. `run` stands
    for the run's model, task and input. `saved` describes the last table that was written.
    """

    def __init__(
        self,
        form: TableOutput,
        output: OutputFile,
        table: Table,
        stored_cells: Callable[[Row], Cells | None],
        run: str,
    ) -> None:
        self.saved: Contents | None = None
        self._form, self._output, self._table = form, output, table
        self._stored_cells, self._run = stored_cells, run
        self._has_news = False

    @asynccontextmanager
    async def receiving(self) -> AsyncIterator[None]:
        """Keep the file up to date during the block, and write it in full if the block succeeds."""
        saver = asyncio.create_task(self._save_now_and_then())
        try:
            try:
                yield
            finally:
                saver.cancel()
                await asyncio.wait([saver])
        except (DecidedlyError, asyncio.CancelledError):
            await self._save_unfinished()
            raise
        await self._save(replaces=None)

    def add(self, row: Row, cells: Cells) -> None:
        self._has_news = True

    async def _save_now_and_then(self) -> None:
        pause_s = _LEAST_SECONDS_BETWEEN_SAVES
        while True:
            await asyncio.sleep(pause_s)
            if self._has_news:
                self._has_news, started = False, time.monotonic()
                await self._save_unfinished()
                took_s = time.monotonic() - started
                pause_s = max(_LEAST_SECONDS_BETWEEN_SAVES, took_s / _SAVING_SHARE)

    async def _save_unfinished(self) -> None:
        # The rows are safe in the store, and a fault that lasts is reported by the final save.
        with suppress(DecidedlyError):
            present = self._output.present_contents()
            if present and (present.is_empty or present.run == self._run):
                await self._save(replaces=present)

    async def _save(self, replaces: Contents | None) -> None:
        """Write the whole table or, given what it `replaces`, as much of it as there is."""
        contents = Contents(run=self._run)
        with self._output.draft() as draft:
            with self._form.writer(draft.file) as write_row:
                for number, row in enumerate(self._table.rows(), 1):
                    cells = self._stored_cells(row)
                    if cells is not None:
                        write_row(row, cells)
                        contents.rows += 1
                        contents.answered += ERROR not in cells
                    if number % _ROWS_BETWEEN_PAUSES == 0:
                        await asyncio.sleep(0)  # the calls under way must not time out
            if replaces is None and contents.rows < self._table.size:
                raise DecidedlyError("Answers were removed from the store during the run.")
            if replaces is None or (contents.answered and contents.covers(replaces)):
                draft.publish(contents)
        self.saved = draft.published or self.saved
