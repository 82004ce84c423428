"""Where tabs meet: one job on a table at a time, and none on a setup that is no longer there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files

from decidedly.errors import InputError
from decidedly.files.documents import parse_document
from decidedly.protocol.questions import Question
from decidedly.tasks.ask.question_set import parse_questions
from decidedly.web.offer import PageModels
from decidedly.web.table import changes
from decidedly.web.table.sheet import EMBED, Sheet
from decidedly.web.table.shelf import Folder, shelve
from decidedly.web.table.work import Work

_SAMPLE = files(__package__) / "sample"


class Desk:
    def __init__(self, offer: PageModels) -> None:
        self._offer = offer
        self.jobs: dict[str, str] = {}  # what is being done to each table

    def add(self, name: str, content: bytes) -> Folder:
        """It starts on the page's usual judge, unless that would have to be downloaded."""
        judge = self._offer.to_judge
        absent = any(
            it["name"] == judge and it["download_mb"] for it in self._offer.described()["models"]
        )
        return shelve(name, content, lambda table: changes.begun(table, EMBED if absent else judge))

    def add_sample(self) -> Folder:
        asked = questions_of((_SAMPLE / "questions.yaml").read_text("utf-8"), "questions.yaml")
        content = (_SAMPLE / "messages.csv").read_bytes()
        return shelve("sample-messages.csv", content, lambda it: changes.begun(it, EMBED, asked))

    def sheet(self, table_id: str, setup: str | None = None) -> Sheet:
        """`setup` is the one that the caller has on its screen."""
        folder = Folder.of(table_id)
        return self._checked(folder, folder.work(), setup)

    def change(self, table_id: str, setup: str, changed: Callable[[Sheet], Work]) -> Sheet:
        folder = Folder.of(table_id)
        work = folder.change(lambda work: changed(self._checked(folder, work, setup)))
        return Sheet(folder, work, self._offer)

    @contextmanager
    def held(self, table_id: str, job: str) -> Iterator[None]:
        if table_id in self.jobs:
            raise InputError(f"Another tab is {self.jobs[table_id]} this table; stop it or wait.")
        self.jobs[table_id] = job
        try:
            yield
        finally:
            del self.jobs[table_id]

    def _checked(self, folder: Folder, work: Work, setup: str | None) -> Sheet:
        sheet = Sheet(folder, work, self._offer)
        if setup not in (None, sheet.setup):
            raise InputError(
                "The questions or the model were changed elsewhere, so that was not done. "
                "The page now shows them as they are."
            )
        return sheet


def questions_of(text: str, name: str) -> dict[str, Question]:
    return parse_questions(parse_document(text, name), name)
