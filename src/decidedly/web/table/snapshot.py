"""A stored table at one moment: its rows, its labels and what it has been taught.

A table's *reader* is its model with the columns that the model reads, and its *setup* is the reader
with the questions. Answers and teachings belong to a reader and to what a question asks. So none
can be shown under another question or model, and none is lost when a question is renamed or another
is added.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from decidedly.errors import InputError
from decidedly.models.resolving import ResolvedModel, resolve
from decidedly.protocol.questions import Choice, Content
from decidedly.running.resuming import fingerprint
from decidedly.running.store import key_of
from decidedly.tables.cases import TextColumns
from decidedly.tables.table import Row, Table
from decidedly.tasks.ask.answering import AccuracyTarget, checked_state
from decidedly.tasks.ask.question_set import Questions
from decidedly.teaching.use import read_taught
from decidedly.web.page_models import PageModels
from decidedly.web.table.document import TableDocument, TaughtFigures, TeachingRound
from decidedly.web.table.labels import QuestionLabels, label_column, read_labels
from decidedly.web.table.questions import as_asked, question_key
from decidedly.web.table.random_rows import random_labelled_rows, shuffled_rows
from decidedly.web.table.storage import TableFolder

if TYPE_CHECKING:
    from decidedly.teaching.taught import Taught

# The sentence encoder is small and learns in seconds. It cannot compose, so only this view has it.
EMBED = "embed"

# A taught file is named by its contents, so what was read from a path stays true.
_read_taught_once = lru_cache(2)(read_taught)


def text_key(state: Content | None) -> bytes:
    """Return the key of a text's answers, which is the one that version 1 gave to its rows."""
    return key_of([state, None])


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
        return list(self.table.rows())

    @cached_property
    def texts(self) -> TextColumns:
        return TextColumns(self.table, self.document.text_columns)

    @cached_property
    def text_keys(self) -> list[bytes]:
        return [text_key(self.texts.of(row)) for row in self.rows]

    def validation_error(self, index: int) -> str | None:
        """Return the reason that no model could be asked about a row, if there is one."""
        try:
            checked_state(self.texts.of(self.rows[index]))
        except InputError as error:
            return str(error)
        return None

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
    def reader(self) -> str:
        """The fingerprint of the model and the text columns."""
        return fingerprint(self._reader_parts())

    @cached_property
    def setup(self) -> str:
        """The fingerprint of the reader and the questions, with their names."""
        written = self.document.questions
        questions = {name: question.model_dump() for name, question in written.items()}
        return fingerprint([*self._reader_parts(), questions])

    def _reader_parts(self) -> list[object]:
        """Return what tells one reader from another. Stored work is found by exactly this."""
        identity = self.model.identity
        model_name = f"jev={identity.version}" if identity.version else identity.name
        return [(model_name, identity.server), str(identity), self.document.text_columns]

    @cached_property
    def asked(self) -> Questions:
        return as_asked(self.document.questions)

    @cached_property
    def asked_by_question(self) -> dict[str, Questions]:
        written = self.document.questions
        return {name: as_asked({name: question}) for name, question in written.items()}

    @cached_property
    def labels(self) -> dict[str, QuestionLabels]:
        questions, labels = self.document.questions, {}
        for name, question in questions.items():
            column = label_column(self.table, name, questions)
            page_labels = self.document.labels.get(name, {})
            labels[name] = read_labels(self.table, column, name, question, page_labels)
        return labels

    def labels_at(self, index: int) -> dict[str, str]:
        """Return one row's labels, by the name of their question."""
        return {
            name: labels.by_row[index]
            for name, labels in self.labels.items()
            if index in labels.by_row
        }

    @cached_property
    def random_rows(self) -> dict[str, set[int]]:
        """The labelled rows that were drawn at random, by question."""
        rows = {}
        for name, labels in self.labels.items():
            order = (row for row in shuffled_rows(len(self.rows)) if not self.validation_error(row))
            known = self.document.random_rows.get(name, [])
            rows[name] = random_labelled_rows(self.table, labels, order, known)
        return rows

    @property
    def labels_fingerprint(self) -> str:
        return fingerprint([labels.by_row for labels in self.labels.values() if labels.by_row])

    @cached_property
    def rounds(self) -> list[TeachingRound]:
        """The teachings of this reader that have any of the present questions, oldest first."""
        return [
            teaching
            for teaching in self.document.rounds
            if teaching.reader == self.reader and self.figures_in(teaching)
        ]

    @cached_property
    def last_round(self) -> TeachingRound | None:
        """The latest of those teachings whose file has not been superseded."""
        kept = [teaching for teaching in self.rounds if self.taught_path(teaching).exists()]
        return kept[-1] if kept else None

    def figures_in(self, teaching: TeachingRound | None) -> dict[str, TaughtFigures]:
        """Return a teaching's figures on the asked questions, by the names that they have now."""
        if teaching is None:
            return {}
        by_key = {figures.key: figures for figures in teaching.questions.values()}
        keys = {name: question_key(question) for name, question in self.asked.items()}
        return {name: by_key[key] for name, key in keys.items() if key in by_key}

    @cached_property
    def taught_names(self) -> list[str]:
        """The names of the asked questions that are answered as they were taught."""
        figures_by_name = self.figures_in(self.last_round)
        return [name for name, figures in figures_by_name.items() if figures.in_use]

    def taught_path(self, teaching: TeachingRound) -> Path:
        return self.folder.path / f"taught-{teaching.setup}-{fingerprint(teaching.taught)}.json"

    @cached_property
    def taught(self) -> "Taught | None":
        """The latest taught file, with only the questions in use and under their present names."""
        if self.last_round is None or not self.taught_names:
            return None
        whole = _read_taught_once(self.taught_path(self.last_round))
        assert whole is not None
        by_key = {question_key(entry.question): entry for entry in whole.file.questions.values()}
        questions = {name: by_key[question_key(self.asked[name])] for name in self.taught_names}
        file = whole.file.model_copy(update={"questions": questions})
        # Messages should not name it by a path that nobody chose.
        return replace(whole, file=file, source="What was taught")

    @cached_property
    def accuracy_target(self) -> AccuracyTarget | None:
        """The rule that marks answers sure. With a damaged taught file, the table still opens."""
        try:
            return self.taught.accuracy_target(self.document.accuracy) if self.taught else None
        except InputError:
            return None

    def teaching_of(self, name: str) -> str | None:
        """Return the fingerprint of the teaching that answers an asked question, if one does."""
        if self.last_round is None or not self.taught_names:
            return None
        # The page's teaching takes the place of any that the server was started with.
        if name in self.taught_names or self.model.overlay is not None:
            return self.last_round.taught
        return None

    @property
    def answers_key(self) -> str:
        """The fingerprint of all that the present answers depend on."""
        return fingerprint([self.setup, [self.teaching_of(name) for name in self.asked]])

    @cached_property
    def answerable(self) -> Questions:
        """The asked questions that the model can answer. An untaught encoder takes only Choices."""
        started_taught = self.model.overlay is not None and not self.taught_names
        if started_taught or not self.model.back_end.only_choices:
            return self.asked
        return {
            name: question
            for name, question in self.asked.items()
            if isinstance(question, Choice) or name in self.taught_names
        }
