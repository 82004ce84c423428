"""The two long jobs on a table: answering the rows that have no answer yet, and teaching."""

import asyncio
import secrets
from typing import TYPE_CHECKING

from decidedly.errors import DecidedlyError, InputError
from decidedly.files.outputs import writing
from decidedly.files.permissions import OWNER_ONLY_FILE
from decidedly.running.budget import Budget
from decidedly.running.row_map import STOPPING
from decidedly.running.runner import Runner
from decidedly.tables.cases import LabelledCase
from decidedly.tables.jobs import Cells
from decidedly.tables.table import Row
from decidedly.teaching.labels import Labelled, labels_of_cases
from decidedly.teaching.reports import Learned, Tally
from decidedly.teaching.runs import JUDGE_CELLS, run_teach
from decidedly.teaching.use import resolve_judge
from decidedly.web.error_messages import page_message
from decidedly.web.streams import StreamedRun
from decidedly.web.table.changes import TARGET_ACCURACIES
from decidedly.web.table.document import (
    CorrectCount,
    SureThreshold,
    TableDocument,
    TaughtFigures,
    TeachingRound,
)
from decidedly.web.table.snapshot import TableSnapshot
from decidedly.web.table.view import describe_answers

if TYPE_CHECKING:
    from decidedly.teaching.taught import Taught


async def answer_rows(snapshot: TableSnapshot, budget: Budget, run: StreamedRun) -> None:
    """Answer each row that has no answer yet. Answers are stored and sent as they arrive."""
    if not snapshot.answerable_questions:
        raise InputError(f"{snapshot.model_name} can answer none of these questions yet.")
    taught = await asyncio.to_thread(snapshot.read_taught)
    model = resolve_judge(snapshot.model, snapshot.answerable_questions, taught)
    unanswered = await asyncio.to_thread(_unanswered_rows, snapshot)
    index_by_place = {row.place: index for index, row in unanswered.items()}

    def deliver(row: Row, result: Cells | DecidedlyError) -> None:
        index = index_by_place[row.place]
        if not isinstance(result, DecidedlyError):
            run.send("row", row=index, answers=describe_answers(snapshot, result))
        elif not isinstance(result, STOPPING):  # one that stops the job is reported for the job
            run.send("row", row=index, error=page_message(result))

    with snapshot.stored_answers() as stored:
        async with Runner.open(model, budget, run.progress) as runner:
            run.send("loaded")
            spent = await runner.map(snapshot.job.task, unanswered.values(), deliver, stored)
    run.send("finished", spent=spent.model_dump())


def _unanswered_rows(snapshot: TableSnapshot) -> dict[int, Row]:
    """Return the rows that can be asked about and have no answer, by their index."""
    rows_and_answers = zip(snapshot.rows, snapshot.read_answers(), strict=True)
    return {
        index: row
        for index, (row, cells) in enumerate(rows_and_answers)
        if cells is None and not snapshot.validation_error(row)
    }


async def teach_from_labels(snapshot: TableSnapshot, budget: Budget, run: StreamedRun) -> None:
    """Teach the table's model from its labels, and store the taught file and its figures."""
    labelled = await asyncio.to_thread(_labels_by_question, snapshot)
    # The file is named by its own fingerprint, which is not known until it has been written.
    draft_path = snapshot.taught_path_for(secrets.token_hex())
    report, taught = await run_teach(
        labelled, draft_path, snapshot.model.bare(), budget, JUDGE_CELLS, run.progress
    )
    # Nothing is awaited from here on, so Stop cannot part the file from its figures.
    new_round = TeachingRound(
        setup=snapshot.setup,
        labels=snapshot.labels_fingerprint,
        taught=taught.fingerprint,
        questions={
            name: _figures(name, learned, taught) for name, learned in report.questions.items()
        },
    )
    new_path = snapshot.taught_path_for(taught.fingerprint)
    with writing(draft_path):
        draft_path.chmod(OWNER_ONLY_FILE)
        draft_path.replace(new_path)
    snapshot.folder.update(lambda document: _with_round(document, new_round))
    if snapshot.taught_path not in (None, new_path):
        _delete_superseded_files(snapshot)
    run.send("finished", spent=report.model_dump(exclude={"output", "questions"}))


def _labels_by_question(snapshot: TableSnapshot) -> dict[str, Labelled]:
    questions = snapshot.document.questions
    cases = []
    for index, row in enumerate(snapshot.rows):
        labels = snapshot.labels_at(index)
        if labels:
            text = snapshot.texts.of(row)
            cases.append(LabelledCase(row.place, row.place, text, questions, labels))
    if not cases:
        raise InputError("Label some rows first.")
    return labels_of_cases(cases, questions)


def _figures(name: str, learned: Learned, taught: "Taught") -> TaughtFigures:
    """Return what teaching reported about one question, in the form that is stored."""
    thresholds = []
    for accuracy in TARGET_ACCURACIES:
        cut, _ = taught.explain(name, taught.questions[name], accuracy)
        if cut:
            thresholds.append(SureThreshold(accuracy=accuracy, least=cut.least, share=cut.share))
    return TaughtFigures(
        evidence=learned.evidence,
        labels=learned.labels,
        majority=learned.majority,
        before=CorrectCount(**learned.before.model_dump()) if learned.before else None,
        after=CorrectCount(**(learned.after or Tally(n=0, correct=0)).model_dump()),
        warnings=learned.warnings,
        promised=thresholds,
    )


def _with_round(document: TableDocument, new_round: TeachingRound) -> TableDocument:
    """Return the document with a round added. It replaces any with the same setup and labels."""
    others = [
        earlier
        for earlier in document.rounds
        if (earlier.setup, earlier.labels) != (new_round.setup, new_round.labels)
    ]
    return document.model_copy(update={"rounds": [*others, new_round]})


def _delete_superseded_files(snapshot: TableSnapshot) -> None:
    """Delete the taught file and the answers that the table had before it was taught again."""
    snapshot.delete_answers()
    if snapshot.taught_path is not None:
        with writing(snapshot.taught_path):
            snapshot.taught_path.unlink(missing_ok=True)
