"""Adds, reads and changes stored tables on behalf of any number of browser tabs.

Two rules keep tabs from undoing each other's work. A table has at most one job at a time. A request
names the setup that its tab is showing, and is refused if the table has another by now.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from typing import NamedTuple

from decidedly.errors import InputError
from decidedly.files.documents import parse_document
from decidedly.protocol.questions import Question
from decidedly.tables.layout import Layout
from decidedly.tables.table import TableFile
from decidedly.tasks.ask.question_set import parse_questions
from decidedly.web.page_models import PageModels, pending_downloads_mb
from decidedly.web.table.changes import new_document
from decidedly.web.table.document import TableDocument
from decidedly.web.table.imports import carry_over, shares_most_texts, with_setup_of
from decidedly.web.table.old_work import with_old_work
from decidedly.web.table.snapshot import EMBED, TableSnapshot
from decidedly.web.table.storage import TableFolder, store_table, stored_tables

_SAMPLE = files(__package__) / "sample"


class OpenedTable(NamedTuple):
    """The id of a table that has been opened, and anything to tell the user about that."""

    id: str
    notices: list[str]


class TableService:
    """The stored tables, and the jobs that this server is running on them."""

    def __init__(self, models: PageModels) -> None:
        self._models = models
        self._jobs: dict[str, str] = {}

    def add(self, file: TableFile, layout: Layout | None = None) -> OpenedTable:
        """Store a table. If it is new, it takes over the work on the latest one that is like it."""
        folder, is_new = self._store(file, layout)
        new = self.snapshot(folder.id)
        if is_new or not new.document.questions:
            for earlier in self._other_tables(folder):
                with suppress(InputError):  # a table that no longer reads must not stop this one
                    candidate = with_setup_of(new, earlier)
                    if candidate and shares_most_texts(candidate, earlier):
                        return self._carried_over(candidate, earlier)
        return OpenedTable(folder.id, [])

    def reread(self, table_id: str, layout: Layout) -> OpenedTable:
        """Open a table's file with another layout. Its rows differ, so that is another table."""
        earlier = self.snapshot(table_id)
        folder, is_new = self._store(earlier.folder.source(earlier.document), layout)
        if not is_new:
            return OpenedTable(folder.id, [])
        if not earlier.document.questions:
            earlier.folder.delete()  # it was misread, and holds no work
        elif candidate := with_setup_of(self.snapshot(folder.id), earlier):
            return self._carried_over(candidate, earlier)
        return OpenedTable(folder.id, [])

    def add_sample(self) -> OpenedTable:
        """Store the bundled sample table, with its questions."""
        questions_file = _SAMPLE / "questions.yaml"
        questions = parse_questions_file(questions_file.read_text("utf-8"), questions_file.name)
        file = TableFile("sample-messages.csv", (_SAMPLE / "messages.csv").read_bytes())
        folder, _ = store_table(file, None, lambda table: new_document(table, EMBED, questions))
        return OpenedTable(folder.id, [])

    def snapshot(self, table_id: str, shown_setup: str | None = None) -> TableSnapshot:
        """Return a table as it is now. If a setup is given, the table must still have it."""
        folder = TableFolder.find(table_id)
        return self._checked_snapshot(folder, folder.read_document(), shown_setup)

    def update(
        self,
        table_id: str,
        shown_setup: str | None,
        change: Callable[[TableSnapshot], TableDocument],
    ) -> TableSnapshot:
        """Store the document that `change` returns, and return the table as it then is."""
        folder = TableFolder.find(table_id)
        document = folder.update(
            lambda stored: change(self._checked_snapshot(folder, stored, shown_setup))
        )
        return TableSnapshot(folder, document, self._models)

    def job_on(self, table_id: str) -> str | None:
        """Return what is being done to a table, such as "teaching", if anything is."""
        return self._jobs.get(table_id)

    @contextmanager
    def reserved(self, table_id: str, job: str) -> Iterator[None]:
        """Reserve a table for a job, or refuse if another job has it."""
        if table_id in self._jobs:
            raise InputError(f"Another tab is {self._jobs[table_id]} this table; stop it or wait.")
        self._jobs[table_id] = job
        try:
            yield
        finally:
            del self._jobs[table_id]

    def _store(self, file: TableFile, layout: Layout | None) -> tuple[TableFolder, bool]:
        """Store a table, set to the default judge or, if that needs a download, to the encoder."""
        judge = self._models.defaults["judge"]
        model = EMBED if judge in pending_downloads_mb() else judge
        return store_table(file, layout, lambda table: new_document(table, model))

    def _other_tables(self, but: TableFolder) -> Iterator[TableSnapshot]:
        """Yield each other table that opens and has questions, the most recently changed first."""
        for folder in stored_tables():
            if folder != but:
                with suppress(InputError):
                    snapshot = self.snapshot(folder.id)
                    if snapshot.document.questions:
                        yield snapshot

    def _carried_over(self, new: TableSnapshot, earlier: TableSnapshot) -> OpenedTable:
        document, notice = carry_over(new, earlier)
        new.folder.update(lambda _: document)
        return OpenedTable(new.folder.id, [notice])

    def _checked_snapshot(
        self, folder: TableFolder, document: TableDocument, shown_setup: str | None
    ) -> TableSnapshot:
        snapshot = TableSnapshot(folder, document, self._models)
        if shown_setup not in (None, snapshot.setup):
            raise InputError(
                "The questions or the model were changed elsewhere, so that was not done. "
                "The page now shows them as they are."
            )
        return with_old_work(snapshot)


def parse_questions_file(text: str, name: str) -> dict[str, Question]:
    """Return the questions in the text of a JSON or YAML file."""
    return parse_questions(parse_document(text, name), name)
