"""A table as it stands: its rows, labels, teaching and answers, under the present setup.

Answers and teachings are filed under a fingerprint of all that they depend on. So none can be
shown under another question or model, and going back to the earlier one brings them back.
"""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from decidedly.errors import InputError
from decidedly.models.resolving import ResolvedModel
from decidedly.models.versions import encoder_named
from decidedly.protocol.questions import Choice
from decidedly.running.resuming import fingerprint
from decidedly.tables.cases import TextColumns
from decidedly.tables.jobs import Cells, TableJob, ask_job
from decidedly.tables.journal import TableJournal
from decidedly.tables.table import Row, Table
from decidedly.tasks.ask.answering import checked_state
from decidedly.tasks.ask.question_set import Questions
from decidedly.teaching.use import read_taught
from decidedly.web.offer import PageModels
from decidedly.web.table.labels import Labels
from decidedly.web.table.shelf import Folder
from decidedly.web.table.work import Round, Work

if TYPE_CHECKING:
    from decidedly.teaching.taught import Taught

# It cannot compose, so only this view offers it. It is small, and learns in seconds.
EMBED = "embed"


def models_of(offer: PageModels) -> dict[str, ResolvedModel]:
    return {EMBED: encoder_named(EMBED), **offer.models}


@dataclass(frozen=True)
class Sheet:
    folder: Folder
    work: Work
    offer: PageModels

    @cached_property
    def table(self) -> Table:
        return self.folder.table(self.work.name)

    @cached_property
    def rows(self) -> list[Row]:
        """As they are asked. Every row gets the page's questions, whatever it brought."""
        return [
            row._replace(values={**row.values, "questions": None}) if has_questions(row) else row
            for row in self.table.rows()
        ]

    @cached_property
    def texts(self) -> TextColumns:
        return TextColumns(self.table, self.work.text_columns)

    @property
    def model_name(self) -> str:
        """The server may since have been started without the stored one."""
        return self.work.model if self.work.model in models_of(self.offer) else EMBED

    @property
    def untaught(self) -> ResolvedModel:
        return models_of(self.offer)[self.model_name]

    @cached_property
    def setup(self) -> str:
        identity, work = self.untaught.identity, self.work
        questions = {name: it.model_dump() for name, it in work.questions.items()}
        # Stored tables are filed under this fingerprint, so its form is part of their format.
        name = f"jev={identity.version}" if identity.version else identity.name
        return fingerprint([(name, identity.server), str(identity), work.text_columns, questions])

    @cached_property
    def labels(self) -> dict[str, Labels]:
        return {
            name: Labels.of(self.table, name, question, self.work.labels.get(name, {}))
            for name, question in self.work.questions.items()
        }

    def labels_at(self, index: int) -> dict[str, str]:
        return {name: it.by_row[index] for name, it in self.labels.items() if index in it.by_row}

    @property
    def labels_mark(self) -> str:
        return fingerprint([it.by_row for it in self.labels.values()])

    @property
    def rounds(self) -> list[Round]:
        return [it for it in self.work.rounds if it.setup == self.setup]

    @property
    def taught_path(self) -> Path | None:
        return self.path_of(self.rounds[-1].taught) if self.rounds else None

    def path_of(self, taught: str) -> Path:
        return self.folder.path / f"taught-{self.setup}-{fingerprint(taught)}.json"

    def read_taught(self) -> "Taught | None":
        taught = read_taught(self.taught_path)
        return taught and replace(taught, source="What was taught")

    @property
    def key(self) -> str:
        """Of the answers."""
        return fingerprint([self.setup, self.rounds[-1].taught if self.rounds else None])

    @property
    def answers_path(self) -> Path:
        """No table is written there; only its journal is, beside it."""
        return self.folder.path / f"answers-{self.key}"

    @cached_property
    def answerable(self) -> Questions:
        """An encoder can only choose, until it is taught."""
        model, taught = self.untaught, self.rounds[-1].questions if self.rounds else {}
        if not model.back_end.only_choices or (model.overlay and not self.rounds):
            return self.work.questions
        return {
            name: question
            for name, question in self.work.questions.items()
            if isinstance(question, Choice) or name in taught
        }

    @cached_property
    def job(self) -> TableJob:
        asked = replace(self.table, rows=lambda: iter(self.rows))
        return ask_job(asked, self.texts, self.answerable)

    def journal(self, *, to_write: bool = False) -> AbstractContextManager[TableJournal]:
        path = self.answers_path
        return TableJournal.open(self.job, {}, resumed=path, output=path if to_write else None)

    def answers(self) -> list[Cells | None]:
        with self.journal() as journal:
            return [journal.recall(journal.key(row)) for row in self.rows]

    def validation_error(self, row: Row) -> str | None:
        """Why no model could be asked about it."""
        try:
            checked_state(self.texts.of(row))
        except InputError as error:
            return str(error)
        return None


def has_questions(row: Row) -> bool:
    return isinstance(row.values.get("questions"), dict)
