"""Brings the teachings and answers of a stored table of version 1 up to date.

Version 1 filed both under a fingerprint of the whole setup, from which the questions cannot be
recovered. So each is brought up to date when the table next has the setup that it was made under.
"""

import json
from dataclasses import replace
from typing import Any

from decidedly.protocol.questions import Noul, Question
from decidedly.running.resuming import fingerprint
from decidedly.running.store import WorkStore
from decidedly.tables.journal import Journal
from decidedly.tasks.ask.answering import Answered
from decidedly.tasks.ask.question_set import NO, YES
from decidedly.web.table.answers import TableAnswers
from decidedly.web.table.document import TeachingRound
from decidedly.web.table.questions import question_key
from decidedly.web.table.snapshot import TableSnapshot


def with_old_work(snapshot: TableSnapshot) -> TableSnapshot:
    """Return the table with whatever version 1 stored for its present setup."""
    rounds = snapshot.document.rounds
    of_setup = [teaching for teaching in rounds if teaching.setup == snapshot.setup]
    if any(not teaching.reader for teaching in of_setup):
        keyed = [_keyed(old, snapshot) if old in of_setup else old for old in rounds]
        document = snapshot.document.model_copy(update={"rounds": keyed})
        snapshot = replace(snapshot, document=document)
    for teaching in (None, *of_setup):
        answers_key = fingerprint([snapshot.setup, teaching and teaching.taught])
        if journal := Journal.beside(snapshot.folder.path / f"answers-{answers_key}"):
            _move_answers(journal, snapshot, teaching)
    return snapshot


def _keyed(teaching: TeachingRound, snapshot: TableSnapshot) -> TeachingRound:
    """Return a round with the fingerprints of its reader and of each of its questions."""
    questions = {
        name: figures.model_copy(update={"key": question_key(snapshot.asked[name])})
        for name, figures in teaching.questions.items()
    }
    changes = {"reader": snapshot.reader, "questions": questions}
    # Version 1 also took the questions without labels into the fingerprint of the labels.
    if teaching.labels == fingerprint([labels.by_row for labels in snapshot.labels.values()]):
        changes["labels"] = snapshot.labels_fingerprint
    return teaching.model_copy(update=changes)


def _move_answers(
    journal: Journal, snapshot: TableSnapshot, teaching: TeachingRound | None
) -> None:
    """Store a journal's answers under their questions, and then delete it."""
    with WorkStore.temporary() as scratch:
        journal.copy_to(rows := scratch.namespace("journal"))
        cells_by_key = {key: json.loads(value) for key, value in rows.read_all().items()}
    with WorkStore.open() as store:
        answers = TableAnswers(store, snapshot)
        for name, question in snapshot.asked.items():
            found = {
                key: _answer(name, question, cells)
                for key, cells in cells_by_key.items()
                if f"{name}_answer" in cells
            }
            if teaching and (name in teaching.questions or snapshot.model.overlay):
                answers.put(name, teaching.taught, found)
            else:
                answers.put(name, None, found)
        if store.is_lasting:
            journal.path.unlink(missing_ok=True)


def _answer(name: str, question: Question, cells: dict[str, Any]) -> Answered:
    """Return an answer from a journal, which kept only its own probability."""
    outcome, probability = cells[f"{name}_answer"], cells[f"{name}_probability"]
    if not isinstance(question, Noul):
        return Answered(value=outcome, probability=probability, probabilities={})
    yes = probability if outcome == YES else round(1 - probability, 4)
    probabilities = {YES: yes, NO: round(1 - yes, 4)}
    return Answered(value=outcome == YES, probability=probability, probabilities=probabilities)
