"""A stored table at one moment: its rows, labels, teaching and answers.

A table's *setup* is its model, its questions and its text columns. Answers and taught files are
stored under a fingerprint of the setup that gave them. None can be shown under another question or
model, and going back to an earlier setup brings them back.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from decidedly.errors import InputError
from decidedly.models.resolving import ResolvedModel, resolve
from decidedly.protocol.questions import Choice
from decidedly.running.resuming import fingerprint
from decidedly.running.store import WorkStore
from decidedly.running.stored_rows import StoredRows
from decidedly.tables.cases import TextColumns
from decidedly.tables.jobs import Cells, TableJob, ask_job
from decidedly.tables.journal import Journal
from decidedly.tables.table import Row, Table
from decidedly.tasks.ask.answering import checked_state
from decidedly.tasks.ask.question_set import Questions
from decidedly.teaching.use import read_taught
from decidedly.web.page_models import PageModels
from decidedly.web.table.document import TableDocument, TeachingRound
from decidedly.web.table.labels import QuestionLabels, read_labels
from decidedly.web.table.storage import TableFolder

if TYPE_CHECKING:
    from decidedly.teaching.taught import Taught

# The sentence encoder is small and learns in seconds. It cannot compose, so only this view has it.
EMBED = "embed"


@dataclass(frozen=True)
class TableSnapshot:
    """A table under one version of its document. Whatever follows from them is computed once."""

    folder: TableFolder
    document: TableDocument
    page_models: PageModels

    @cached_property
    def table(self) -> Table:
        return self.folder.read_table(self.document)

    @cached_property
    def rows(self) -> list[Row]:
        """The rows as they are asked: every row gets the page's questions, and not its own."""
        return [_without_own_questions(row) for row in self.table.rows()]

    @cached_property
    def texts(self) -> TextColumns:
        return TextColumns(self.table, self.document.text_columns)

    @cached_property
    def available_models(self) -> dict[str, ResolvedModel]:
        return {EMBED: resolve(EMBED, needs="choices"), **self.page_models.by_name}

    @property
    def model_name(self) -> str:
        """The name of the table's model, or of the encoder if this server does not have that."""
        return self.document.model if self.document.model in self.available_models else EMBED

    @property
    def model(self) -> ResolvedModel:
        """The table's model, without anything that it was taught on this table."""
        return self.available_models[self.model_name]

    @cached_property
    def setup(self) -> str:
        """The fingerprint of the model, the text columns and the questions.

        Stored files are named by it, so what goes into it is part of their format.
        """
        identity, document = self.model.identity, self.document
        model_name = f"jev={identity.version}" if identity.version else identity.name
        questions = {name: question.model_dump() for name, question in document.questions.items()}
        return fingerprint(
            [(model_name, identity.server), str(identity), document.text_columns, questions]
        )

    @cached_property
    def labels(self) -> dict[str, QuestionLabels]:
        return {
            name: read_labels(self.table, name, question, self.document.labels.get(name, {}))
            for name, question in self.document.questions.items()
        }

    def labels_at(self, index: int) -> dict[str, str]:
        """Return one row's labels, by the name of their question."""
        return {
            name: labels.by_row[index]
            for name, labels in self.labels.items()
            if index in labels.by_row
        }

    @property
    def labels_fingerprint(self) -> str:
        return fingerprint([labels.by_row for labels in self.labels.values()])

    @property
    def rounds(self) -> list[TeachingRound]:
        """The teachings that were done under the present setup, oldest first."""
        return [teaching for teaching in self.document.rounds if teaching.setup == self.setup]

    @property
    def last_round(self) -> TeachingRound | None:
        return self.rounds[-1] if self.rounds else None

    @property
    def taught_path(self) -> Path | None:
        """The path of the latest taught file, if the table has been taught under this setup."""
        return self.taught_path_for(self.last_round.taught) if self.last_round else None

    def taught_path_for(self, taught_fingerprint: str) -> Path:
        return self.folder.path / f"taught-{self.setup}-{fingerprint(taught_fingerprint)}.json"

    def read_taught(self) -> "Taught | None":
        """Read the latest taught file. Messages will not name it by a path that nobody chose."""
        taught = read_taught(self.taught_path)
        return replace(taught, source="What was taught") if taught else None

    @property
    def answers_key(self) -> str:
        """The fingerprint of all that the answers depend on: the setup and the latest teaching."""
        return fingerprint([self.setup, self.last_round.taught if self.last_round else None])

    @cached_property
    def answerable_questions(self) -> Questions:
        """The questions that the model can answer. An untaught encoder answers only Choices."""
        started_taught = self.model.overlay is not None and self.last_round is None
        if started_taught or not self.model.back_end.only_choices:
            return self.document.questions
        taught_names = self.last_round.questions if self.last_round else {}
        return {
            name: question
            for name, question in self.document.questions.items()
            if isinstance(question, Choice) or name in taught_names
        }

    @cached_property
    def job(self) -> TableJob:
        table = replace(self.table, rows=lambda: iter(self.rows))
        return ask_job(table, self.texts, self.answerable_questions)

    @contextmanager
    def stored_answers(self) -> Iterator[StoredRows[Row]]:
        """Open the answers of the present setup and teaching. They last as long as the table."""
        with WorkStore.open() as store:
            answers = store.namespace(*self.folder.store_path, self.answers_key)
            if journal := Journal.beside(self.folder.path / f"answers-{self.answers_key}"):
                journal.move_to(answers)
            yield StoredRows(answers, self.job.subject)

    def delete_answers(self) -> None:
        """Remove the answers of the present setup and teaching."""
        with self.stored_answers() as answers:
            answers.results.store.remove(*self.folder.store_path, self.answers_key)

    def read_answers(self) -> list[Cells | None]:
        """Return the cells of each row's answers, or None for a row that has none yet."""
        with self.stored_answers() as answers:
            return [answers.peek(answers.key(row)) for row in self.rows]

    def validation_error(self, row: Row) -> str | None:
        """Return the reason that no model could be asked about a row, if there is one."""
        try:
            checked_state(self.texts.of(row))
        except InputError as error:
            return str(error)
        return None


def has_own_questions(row: Row) -> bool:
    """Return whether a row brings its own questions, as a row of JSON Lines may."""
    return isinstance(row.values.get("questions"), dict)


def _without_own_questions(row: Row) -> Row:
    if has_own_questions(row):
        return row._replace(values={**row.values, "questions": None})
    return row
