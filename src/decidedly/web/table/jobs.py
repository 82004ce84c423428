"""The long jobs on a table: answering the rows that have no answer yet, and teaching."""

import asyncio
from dataclasses import replace
from functools import partial

from decidedly.errors import DecidedlyError, InputError
from decidedly.running.budget import Budget
from decidedly.running.row_map import STOPPING
from decidedly.running.runner import Runner
from decidedly.tables.cases import LabelledCase
from decidedly.tasks.ask.answering import ask
from decidedly.tasks.task import Task
from decidedly.teaching.labels import Labelled, labels_of_cases
from decidedly.teaching.runs import JUDGE_CELLS, run_teach
from decidedly.teaching.use import resolve_judge
from decidedly.web.error_messages import page_message
from decidedly.web.streams import StreamedRun
from decidedly.web.table.answers import LentAnswers, RowAnswers, TableAnswers
from decidedly.web.table.learning import learn_from_table
from decidedly.web.table.questions import asked_labels
from decidedly.web.table.snapshot import TableSnapshot
from decidedly.web.table.teachings import (
    delete_superseded_files,
    draft_file,
    learned_figures,
    with_teaching,
)
from decidedly.web.table.view import describe_answers


async def answer_rows(
    snapshot: TableSnapshot, budget: Budget, run: StreamedRun, *, only_free: bool = False
) -> None:
    """Ask each row the questions that it has no answer to, and send the answers as they arrive.

    With `only_free`, just those rows are done whose untaught answers are all stored.
    """
    if not snapshot.answerable:
        raise InputError(f"{snapshot.model_name} can answer none of these questions yet.")
    unanswered = await asyncio.to_thread(_unanswered_rows, snapshot, only_free)
    taught = await asyncio.to_thread(lambda: snapshot.taught)

    with TableAnswers.open(snapshot) as answers:

        def task(index: int) -> Task[RowAnswers]:
            state = snapshot.texts.of(snapshot.rows[index])
            return ask(state, answers.missing(answers.key(index)))

        def deliver(index: int, result: RowAnswers | DecidedlyError) -> None:
            if not isinstance(result, DecidedlyError):
                shown = answers.shown(answers.key(index))
                run.send("row", row=index, answers=describe_answers(snapshot, shown))
            elif not isinstance(result, STOPPING):  # one that stops the job is the job's error
                run.send("row", row=index, error=page_message(result))

        if taught and snapshot.model.overlay is None:
            taught = replace(taught, untaught_answers=LentAnswers(answers, snapshot.asked))
        model = resolve_judge(snapshot.model, snapshot.answerable, taught)
        async with Runner.open(model, budget, run.progress) as runner:
            if not taught:
                await learn_from_table(snapshot, answers, runner, run)
            run.send("loaded")
            spent = await runner.map(task, unanswered, deliver, answers)
    run.send("finished", spent=spent.model_dump())


def _unanswered_rows(snapshot: TableSnapshot, only_free: bool) -> list[int]:
    """Return the indices of the rows that can be asked about and lack an answer."""
    if only_free and snapshot.model.overlay is not None:
        return []  # its stored answers are those of another teaching
    indices = []
    with TableAnswers.open(snapshot) as answers:
        for index, key in enumerate(snapshot.text_keys):
            missing = answers.missing(key)
            if not missing or snapshot.validation_error(index):
                continue
            if not only_free or all(answers.untaught(name, key) for name in missing):
                indices.append(index)
    return indices


async def teach_from_labels(snapshot: TableSnapshot, budget: Budget, run: StreamedRun) -> None:
    """Teach the table's model from its labels, and store the taught file and its figures."""
    labelled = await asyncio.to_thread(_labels_by_question, snapshot)
    with draft_file(snapshot) as draft:
        report, taught = await run_teach(
            labelled, draft, snapshot.model.bare(), budget, JUDGE_CELLS, run.progress
        )
        # Nothing is awaited from here on, so Stop cannot part the file from its figures.
        figures = {
            name: learned_figures(name, learned, taught)
            for name, learned in report.questions.items()
        }
        add_round = partial(with_teaching, snapshot, draft=draft, taught=taught, figures=figures)
        document = snapshot.folder.update(add_round)
    delete_superseded_files(replace(snapshot, document=document))
    run.send("finished", spent=report.model_dump(exclude={"output", "questions"}))


def _labels_by_question(snapshot: TableSnapshot) -> dict[str, Labelled]:
    """Return the labels, as a case for each, since a row may be random for only one question."""
    cases = []
    for name, question in snapshot.document.questions.items():
        for index, label in snapshot.labels[name].by_row.items():
            row = snapshot.rows[index]
            case = LabelledCase(
                id=row.place,
                place=row.place,
                state=snapshot.texts.of(row),
                questions=snapshot.asked,
                labels=asked_labels(name, question, label),
                drawn_at_random=index in snapshot.random_rows[name],
            )
            cases.append(case)
    if not cases:
        raise InputError("Label some rows first.")
    return labels_of_cases(cases, snapshot.asked)
