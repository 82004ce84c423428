"""Tasks as jobs for a table: what each makes of a row, and the cells it adds."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from decidedly.checks import check_text, quoted
from decidedly.running.resuming import fingerprint
from decidedly.tables.cases import TextColumns, questions_for
from decidedly.tables.table import Row, Table
from decidedly.tasks.ask.answering import AccuracyTarget, ask
from decidedly.tasks.ask.question_set import NO, YES, Questions
from decidedly.tasks.choose.constraints import check_satisfiable
from decidedly.tasks.choose.decision import MAX_INTENT_CHARS, choose
from decidedly.tasks.choose.menu import Menu
from decidedly.tasks.compose.catalogue import RECIPES
from decidedly.tasks.compose.composer import Brief
from decidedly.tasks.compose.job import CompositionJob
from decidedly.tasks.pick.job import PickJob, Wanted
from decidedly.tasks.task import Task

Cells: TypeAlias = dict[str, Any]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TableJob:
    columns: Sequence[str]  # that it adds
    settings: Mapping[str, object]  # what a resumed run must share
    subject: Callable[[Row], object]  # all of a row that its cells depend on
    task: Callable[[Row], Task[Cells]]


def ask_job(
    table: Table,
    texts: TextColumns,
    shared: Questions | None,
    promise: AccuracyTarget | None = None,
) -> TableJob:
    names = dict.fromkeys(shared or ())
    for row in table.rows() if table.dialect is None or shared is None else ():
        names |= dict.fromkeys(questions_for(table, row, shared))

    def task(row: Row) -> Task[Cells]:
        answers = yield from ask(texts.of(row), questions_for(table, row, shared), promise)
        cells = _cells({name: (it.outcome, it.probability) for name, it in answers.items()})
        marks = {f"{name}_sure": YES if it.sure else NO for name, it in answers.items()}
        return cells | marks if promise else cells

    return TableJob(
        _columns(names, *["sure"] * bool(promise)),
        {
            "questions": fingerprint(
                {name: it.model_dump() for name, it in (shared or {}).items()}
            ),
            "--accuracy": promise and promise.accuracy,
        },
        lambda row: [texts.of(row), None if table.dialect else row.values.get("questions")],
        task,
    )


def pick_job(texts: TextColumns, wanted: Wanted) -> TableJob:
    described = {it.name: it.described for it in wanted.fields}
    unread: set[str] = set()

    def task(row: Row) -> Task[Cells]:
        picks = (yield from PickJob(texts.plain_text(row), wanted).task()).fields
        for name, it in picks.items():
            if it.text and it.reason and name not in unread:  # a cell has no room for the reason
                unread.add(name)
                _log.warning(f"{quoted(it.text)} is left out of {quoted(name)}. {it.reason}")
        return _cells({name: (it.value, it.probability) for name, it in picks.items()})

    settings = {
        "fields": fingerprint(described),
        "--locale": wanted.conventions.locale,
        "--today": wanted.conventions.today and wanted.conventions.today.isoformat(),
        "--share-spans": wanted.share_spans or None,
    }
    return TableJob(_columns(described), settings, texts.plain_text, task)


def choose_job(texts: TextColumns, menu: Menu) -> TableJob:
    check_satisfiable(menu)

    def task(row: Row) -> Task[Cells]:
        check_text(intent := texts.plain_text(row), "text", MAX_INTENT_CHARS)
        chosen = yield from choose(intent, menu)
        return _cells({name: (it.value, it.probability or 0) for name, it in chosen.items()})

    settings = {"options": fingerprint(menu.model_dump())}
    return TableJob(_columns(menu.fields), settings, texts.plain_text, task)


def title_job(texts: TextColumns, values: Mapping[str, object], seed: int) -> TableJob:
    CompositionJob.of("title", "A text", values)  # bad settings are refused once, not for every row

    def task(row: Row) -> Task[Cells]:
        job = CompositionJob.of("title", texts.plain_text(row), values, seed=seed)
        brief = Brief(job.messages, "", seed, lambda event: None)
        outcome = yield from RECIPES["title"].compose(brief, job.settings)
        least = min((word.probability for word in outcome.words), default=0.0)
        return _cells({"title": (outcome.text, least)})

    settings = {"settings": fingerprint(sorted(values.items())), "--seed": seed}
    return TableJob(_columns(["title"]), settings, texts.plain_text, task)


def _columns(names: Iterable[str], *more: str) -> list[str]:
    return [f"{name}_{part}" for name in names for part in ("answer", "probability", *more)]


def _cells(answers: Mapping[str, tuple[object, float]]) -> Cells:
    values = (cell for value, p in answers.values() for cell in (value, round(p, 4)))
    return dict(zip(_columns(answers), values, strict=True))
