"""Teaches every question, and says how it went."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import aclosing, closing
from dataclasses import dataclass

import numpy as np

from decidedly.checks import quoted
from decidedly.errors import InputError, shortened
from decidedly.models.resolving import ResolvedModel
from decidedly.models.versions import encoder_named, large_embedder
from decidedly.progress import Progress
from decidedly.protocol.questions import Noul
from decidedly.running.budget import Budget
from decidedly.running.results import Spending
from decidedly.tasks.ask.question_set import outcomes
from decidedly.teaching.examples import Examples
from decidedly.teaching.heads import Evidence, Matrix
from decidedly.teaching.labels import Labelled
from decidedly.teaching.lessons import Lessons
from decidedly.teaching.memory import Memory
from decidedly.teaching.readers import Readers
from decidedly.teaching.reading import Reading
from decidedly.teaching.reports import Learned, Tally
from decidedly.teaching.study import Studied, Study
from decidedly.teaching.text_features import digest

# A label looks wrong when a head that has not seen it gives it less than its share of this.
_UNLIKELY = 0.08
_SHOWN_CHARS = 100
_LISTED = 5

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Course:
    lessons: Lessons
    learned: dict[str, Learned]
    spent: Spending


async def teach_all(
    labelled: Mapping[str, Labelled],
    judge: ResolvedModel,
    judge_cells: int,
    budget: Budget | None,
    progress: Progress,
) -> Course:
    started = time.monotonic()
    embedders: dict[Evidence, ResolvedModel] = {"embedding": judge}
    if judge.kind != "embed":
        embedders = {"embedding": encoder_named(), "large embedding": large_embedder()}
    lessons, learned = {}, {}
    async with aclosing(Readers(judge, embedders, progress, budget)) as readers:
        with closing(Memory()) as memory:
            reading = Reading(readers, memory, progress)
            studies = [
                Study(Examples.of(name, it), reading, progress, judge_cells // len(labelled))
                for name, it in labelled.items()
            ]
            if judge.kind != "embed":  # asked together, the questions about a text share a request
                await reading.plain([(it.examples, it.sample) for it in studies])
            for study in studies:
                name, studied = study.examples.name, await study.run()
                if studied is None:
                    _log.warning("%s is not taught, as all its labels are alike.", quoted(name))
                    continue
                shortlisted = {"shortlisted": labelled[name].shortlisted}
                lessons[name] = studied.lesson.model_copy(update=shortlisted)
                learned[name] = _learned(study.examples, studied)
    if not lessons:
        raise InputError(f"{judge.name} can learn nothing from these labels; add some that differ.")
    used = {kind for lesson in lessons.values() for kind in lesson.evidence}
    versions = {kind: await reading.version(it) for kind, it in embedders.items() if kind in used}
    whole = Lessons(
        judge=await reading.version(judge),
        embedder=versions.get("embedding"),
        large_embedder=versions.get("large embedding"),
        questions=lessons,
        labelled=frozenset(digest(text).hex() for it in studies for text in it.examples.texts),
    )
    spent = reading.account.spent if reading.account else Spending(model=str(judge.name))
    seconds = round(time.monotonic() - started, 3)
    return Course(whole, learned, spent.model_copy(update={"seconds": seconds}))


def _learned(examples: Examples, studied: Studied) -> Learned:
    def tally(shares: Matrix) -> Tally:
        f1 = round(examples.f1(shares, 0), 4) if isinstance(examples.question, Noul) else None
        return Tally(n=len(shares), correct=int(examples.right(shares).sum()), f1=f1)

    return Learned(
        evidence=list(studied.lesson.evidence),
        labels=len(examples),
        majority=int(examples.accepted.sum(0).max()),
        before=None if studied.before is None else tally(studied.before),
        after=tally(studied.after),
        warnings=list(_warnings(examples, studied)),
    )


def _warnings(examples: Examples, studied: Studied) -> Iterator[str]:
    known, lesson, after = outcomes(examples.question), studied.lesson, studied.after
    if unlabelled := [quoted(known[outcome]) for outcome in examples.unlabelled]:
        listed = ", ".join(unlabelled[:_LISTED]) + " and more" * (len(unlabelled) > _LISTED)
        left = ", so the untaught model is still asked" if lesson.unlabelled else ""
        yield f"no label is {listed}{left}."
    if lesson.head and (rival := _unbeaten(examples, studied)):
        yield f"it scores below {rival}. Cross-validation is harsh on few labels, so add more."
    for group in examples.contradictions():
        told = ", ".join(f"{it.place} has {quoted(it.accepted[0])}" for it in group)
        yield f"equal texts have different labels: {told}."
    if lesson.head:
        support = (after * examples.accepted[: len(after)]).sum(1)
        doubtful = (support < _UNLIKELY / (len(known) - 1)) & (after.max(1) > 0.5)
        for row in sorted(np.flatnonzero(doubtful).tolist(), key=support.__getitem__):
            label, text = examples.labels[row], " ".join(examples.texts[row].split())
            yield (
                f"{label.place} is labelled {quoted(label.accepted[0])} but looks like "
                f"{quoted(known[after[row].argmax()])} ({after[row].max():.0%}): "
                f"{shortened(text, _SHOWN_CHARS)}"
            )


def _unbeaten(examples: Examples, studied: Studied) -> str | None:
    """A lopsided Noul gives up some accuracy to find its rare side, so there F1 counts too."""
    right, side = examples.right(studied.after), examples.rare_side
    if side is not None and examples.f1(studied.after, side) >= 0.5:
        return None
    if studied.before is not None:
        before = examples.right(studied.before)
        if right[: len(before)].sum() < before.sum():
            return "the untaught model"
    commonest = examples.accepted[: len(right)].sum(0).max()
    return "always giving the commonest label" if right.sum() < commonest else None
