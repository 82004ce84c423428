"""Brings earlier work into a table, from a stored table or a file of labels, by the rows' texts."""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from decidedly.errors import InputError
from decidedly.files.outputs import writing
from decidedly.tables.cases import DRAWN_COLUMN, TextColumns
from decidedly.tables.output import ERROR
from decidedly.tables.table import TEXT, Table
from decidedly.web.table.answers import TableAnswers
from decidedly.web.table.changes import uniquely_named_columns
from decidedly.web.table.document import TableDocument
from decidedly.web.table.labels import label_column, read_labels
from decidedly.web.table.question_changes import check_questions
from decidedly.web.table.random_rows import drawn_marks
from decidedly.web.table.snapshot import TableSnapshot, text_key


def with_setup_of(new: TableSnapshot, earlier: TableSnapshot) -> TableSnapshot | None:
    """Return a table with an earlier one's questions and settings, or None if they do not suit."""
    kept = ["model", "accuracy", "questions"]
    if set(earlier.document.text_columns).issubset(uniquely_named_columns(new.table)):
        kept.append("text_columns")
    settings = {field: getattr(earlier.document, field) for field in kept}
    document = new.document.model_copy(update=settings)
    try:
        check_questions(document, new.table)
    except InputError:
        return None
    return replace(new, document=document)


def shares_most_texts(first: TableSnapshot, second: TableSnapshot) -> bool:
    """Return whether at least half of the smaller table's texts are in the other too."""
    first_keys, second_keys = set(first.text_keys), set(second.text_keys)
    return 2 * len(first_keys & second_keys) >= min(len(first_keys), len(second_keys))


def carry_over(new: TableSnapshot, earlier: TableSnapshot) -> tuple[TableDocument, str]:
    """Copy an earlier table's work to one that has its setup, and return the document and a notice.

    The answers and the taught file are stored at once.
    """
    pairs = list(_same_text_rows(earlier.text_keys, new.text_keys))
    labels: dict[str, dict[int, str | None]] = {}
    random_rows = {}
    carried = 0
    for name in new.document.questions:
        before, now = earlier.labels[name], new.labels[name]
        labels[name] = {}
        for old_row, row in pairs:
            cell = now.own_cells.get(row)
            if cell is not None and cell != before.own_cells.get(old_row):
                continue  # the user has since changed it in the file
            label = before.by_row.get(old_row, earlier.document.labels.get(name, {}).get(old_row))
            if label != now.by_row.get(row):
                labels[name][row] = label
                carried += label is not None
        random_rows[name] = [row for old_row, row in pairs if old_row in earlier.random_rows[name]]
    document = new.document.model_copy(update={"labels": labels, "random_rows": random_rows})
    if new.reader == earlier.reader:
        with TableAnswers.open(earlier) as old_answers, TableAnswers.open(new) as answers:
            answers.fill_from(old_answers)
        if earlier.last_round:
            with writing(new.folder.path):
                shutil.copy(earlier.taught_path(earlier.last_round), new.folder.path)
            document = document.model_copy(update={"rounds": earlier.rounds})
    notice = (
        f"The questions and {_counted(carried, 'label')} were carried over from the earlier "
        f"{earlier.document.name}, which has the same text in {len(pairs):,} of these "
        f"{_counted(len(new.rows), 'row')}."
    )
    return document, notice


def _same_text_rows(
    old_keys: Sequence[bytes], new_keys: Sequence[bytes]
) -> Iterator[tuple[int, int]]:
    """Yield an old and a new row for each text that both have. Repeats are paired in order."""
    old_rows = _rows_by_key(old_keys)
    for key, rows in _rows_by_key(new_keys).items():
        yield from zip(old_rows.get(key, []), rows, strict=False)


def _rows_by_key(keys: Sequence[bytes]) -> dict[bytes, list[int]]:
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    return rows


class LabelsFile:
    """A file whose texts and labels are read against the questions of an open table."""

    def __init__(self, snapshot: TableSnapshot, file: Table) -> None:
        self._snapshot, self._file = snapshot, file
        questions = snapshot.document.questions
        self._columns = {name: label_column(file, name, questions) for name in questions}
        self._labels = {
            name: read_labels(file, self._columns[name], name, question, {})
            for name, question in questions.items()
        }
        own_columns = snapshot.document.text_columns
        has_own_columns = all(map(file.column, own_columns))
        texts = TextColumns(file, own_columns if has_own_columns else [TEXT])
        rows_by_key = _rows_by_key(snapshot.text_keys)
        self._matches = [rows_by_key.get(text_key(texts.of(row)), []) for row in file.rows()]

    @property
    def is_only_labels(self) -> bool:
        """Whether it looks like the Labels download, and not like a table in its own right."""
        file = self._file
        if not any(self._matches) or ERROR in file.columns:
            return False
        expected = {file.column(TEXT), file.column(DRAWN_COLUMN), *self._columns.values()}
        has_nothing_else = expected.issuperset(file.columns)
        if file.column(DRAWN_COLUMN):
            return has_nothing_else or all(self._matches)
        labelled = set().union(*(labels.own_cells for labels in self._labels.values()))
        return has_nothing_else and all(self._matches) and len(labelled) == file.size

    def merged(self, *, overwrite: bool) -> "MergedLabels":
        """Add the labels to the table. One that differs from a row's own needs `overwrite`."""
        if not any(labels.own_cells for labels in self._labels.values()):
            raise InputError(
                f"{self._file.name} has no labels under the name of any of this table's questions. "
                "Load the questions first."
            )
        document, marks = self._snapshot.document, drawn_marks(self._file)
        all_labels, random_rows = dict(document.labels), dict(document.random_rows)
        added = differing = 0
        for name, incoming in self._labels.items():
            present = self._snapshot.labels[name].by_row
            new: dict[int, str | None] = {}
            drawn, taken = set(random_rows.get(name, [])), set()
            for file_row, label in incoming.by_row.items():
                rows = [row for row in self._matches[file_row] if row not in taken]
                if not rows:
                    continue
                # Of rows with one text, take one that has this label, or else one that has none.
                row = min(rows, key=lambda row: (present.get(row) != label, row in present))
                taken.add(row)
                if present.get(row, label) != label and not overwrite:
                    differing += 1
                    continue
                if present.get(row) != label:
                    new[row] = label
                if marks is None or marks.get(file_row):
                    drawn.add(row)
            all_labels[name] = {**all_labels.get(name, {}), **new}
            random_rows[name] = sorted(drawn)
            added += len(new)
        changes = {"labels": all_labels, "random_rows": random_rows}
        return MergedLabels(document.model_copy(update=changes), self._notices(added), differing)

    def _notices(self, added: int) -> list[str]:
        notices = [f"Took {_counted(added, 'new label')} from {self._file.name}."]
        if unmatched := sum(not rows for rows in self._matches):
            notices.append(f"Left out {_counted(unmatched, 'row')} whose text is not in the table.")
        if invalid := sum(len(labels.invalid_by_row) for labels in self._labels.values()):
            notices.append(f"Left out {_counted(invalid, 'label')} that no option matches.")
        return notices


@dataclass(frozen=True)
class MergedLabels:
    """A document with a file's labels, and how many were left out for differing from its own."""

    document: TableDocument
    notices: list[str]
    differing: int


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
