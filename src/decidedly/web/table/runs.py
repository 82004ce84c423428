"""The two long jobs: answering the rows that have no answer yet, and teaching."""

import asyncio
import secrets

from decidedly.errors import DecidedlyError, InputError
from decidedly.files.outputs import writing
from decidedly.running.budget import Budget
from decidedly.running.row_map import STOPPING
from decidedly.running.runner import Runner
from decidedly.tables.cases import LabelledCase
from decidedly.tables.jobs import Cells
from decidedly.tables.journal import journal_path
from decidedly.tables.table import Row
from decidedly.teaching.labels import Labelled, labels_of_cases
from decidedly.teaching.runs import JUDGE_CELLS, run_teach
from decidedly.teaching.use import resolve_judge
from decidedly.web.streams import Run
from decidedly.web.table.changes import ACCURACIES
from decidedly.web.table.sheet import Sheet
from decidedly.web.table.view import answers_in
from decidedly.web.table.wording import in_page_words
from decidedly.web.table.work import Outcome, Promised, Round, Work


async def answer(sheet: Sheet, budget: Budget, run: Run) -> None:
    if not sheet.answerable:
        raise InputError(f"{sheet.model_name} can answer none of these questions yet.")
    taught = await asyncio.to_thread(sheet.read_taught)
    model = resolve_judge(sheet.untaught, sheet.answerable, taught)
    wanted = await asyncio.to_thread(_unanswered, sheet)
    indices = {row.place: index for index, row in wanted.items()}

    def deliver(row: Row, result: Cells | DecidedlyError) -> None:
        if not isinstance(result, DecidedlyError):
            run.tell("row", row=indices[row.place], answers=answers_in(sheet, result))
        elif not isinstance(result, STOPPING):
            run.tell("row", row=indices[row.place], error=in_page_words(result))

    with sheet.journal(to_write=True) as journal:
        async with Runner.open(model, budget, run.progress) as runner:
            run.tell("loaded")
            spent = await runner.map(sheet.job.task, wanted.values(), deliver, journal)
    run.tell("finished", spent=spent.model_dump())


def _unanswered(sheet: Sheet) -> dict[int, Row]:
    return {
        index: row
        for index, (row, cells) in enumerate(zip(sheet.rows, sheet.answers(), strict=True))
        if cells is None and not sheet.validation_error(row)
    }


async def teach(sheet: Sheet, budget: Budget, run: Run) -> None:
    labelled = await asyncio.to_thread(_labelled, sheet)
    model = sheet.untaught.bare()
    draft = sheet.path_of(secrets.token_hex())
    teaching, taught = await run_teach(labelled, draft, model, budget, JUDGE_CELLS, run.progress)

    def promised(name: str) -> list[Promised]:
        cuts = {it: taught.explain(name, taught.questions[name], it)[0] for it in ACCURACIES}
        return [Promised(accuracy=it, **vars(cut)) for it, cut in cuts.items() if cut]

    outcomes = {
        name: Outcome(**vars(learned), promised=promised(name))
        for name, learned in teaching.questions.items()
    }
    # Nothing is awaited from here on, so Stop cannot part the file from its figures.
    with writing(draft):
        draft.replace(sheet.path_of(taught.fingerprint))
    latest = Round(
        setup=sheet.setup, labels=sheet.labels_mark, taught=taught.fingerprint, questions=outcomes
    )
    sheet.folder.change(lambda work: _with_round(work, latest))
    if sheet.taught_path not in (None, sheet.path_of(taught.fingerprint)):
        _discard_teaching(sheet)
    run.tell("finished", spent=teaching.model_dump(exclude={"output", "questions"}))


def _labelled(sheet: Sheet) -> dict[str, Labelled]:
    questions = sheet.work.questions
    cases = [
        LabelledCase(row.place, row.place, sheet.texts.of(row), questions, labels)
        for index, row in enumerate(sheet.rows)
        if (labels := sheet.labels_at(index))
    ]
    if not cases:
        raise InputError("Label some rows first.")
    return labels_of_cases(cases, questions)


def _with_round(work: Work, latest: Round) -> Work:
    """Teaching the same labels again is no new point in the history."""
    earlier = [it for it in work.rounds if (it.setup, it.labels) != (latest.setup, latest.labels)]
    return work.model_copy(update={"rounds": [*earlier, latest]})


def _discard_teaching(sheet: Sheet) -> None:
    """Of one that has been bettered, only the figures are of any use."""
    for path in filter(None, (sheet.taught_path, journal_path(sheet.answers_path))):
        with writing(path):
            path.unlink(missing_ok=True)
