"""Runs each question's search, fetching the arrays that it asks for, and assembles a taught file.

No choice is made here. Those are all in `plan` and `selection`.
"""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import aclosing
from typing import NamedTuple

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress
from decidedly.running.budget import Budget
from decidedly.running.results import Spending
from decidedly.running.store import WorkStore
from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.baseline import tfidf_predictions
from decidedly.teaching.diagnostics import report_on
from decidedly.teaching.entries import file_entry
from decidedly.teaching.examples import Examples, prepare_examples
from decidedly.teaching.features.cache import FeatureCache
from decidedly.teaching.features.extraction import FeatureExtractor
from decidedly.teaching.features.judge_progress import JudgeProgress
from decidedly.teaching.features.kinds import FeatureKind
from decidedly.teaching.features.loading import FeatureLoader
from decidedly.teaching.features.untaught import UntaughtAnswers
from decidedly.teaching.features.versions import local_version
from decidedly.teaching.labels import Labelled
from decidedly.teaching.plan import Plan, minutes_for, plan_for
from decidedly.teaching.reports import Learned, Unread
from decidedly.teaching.selection.requests import (
    ArrayRequest,
    FeatureRequest,
    Search,
    UnlabelledRequest,
    UntaughtRequest,
)
from decidedly.teaching.selection.scope import SearchScope
from decidedly.teaching.selection.search import SearchResult, select_classifier
from decidedly.teaching.taught_file import EMBEDDING_VERSION, TaughtFile, TaughtQuestion

_log = logging.getLogger(__name__)


class TrainingResult(NamedTuple):
    """The contents of the taught file, each question's figures, and what the run used."""

    file: TaughtFile
    reports: dict[str, Learned]
    spent: Spending


async def train(
    labelled: Mapping[str, Labelled],
    model: ResolvedModel,
    judge_cells: int,
    budget: Budget | None,
    progress: Progress,
    *,
    learn: bool = False,
    unlabelled: Sequence[str] = (),
) -> TrainingResult:
    """Select and fit a classifier for each question. The questions share `judge_cells` equally.

    With `learn`, a hosted model's answers may be joined with other features, unless it is Jev.
    `unlabelled` has further texts, on which a Choice's classifier may train itself.
    """
    started = time.monotonic()
    questions = [
        await asyncio.to_thread(prepare_examples, name, labels, unlabelled)
        for name, labels in labelled.items()
    ]
    plan = await asyncio.to_thread(plan_for, questions, model, judge_cells)
    extractor = FeatureExtractor(model, plan.encoders, progress, budget)
    async with aclosing(extractor):
        with WorkStore.open() as store:
            trainer = _Trainer(plan, extractor, FeatureCache(store), progress)
            file, reports = await trainer.train(questions, learn)
    seconds = round(time.monotonic() - started, 3)
    spent = trainer.untaught.spent.model_copy(update={"seconds": seconds})
    return TrainingResult(file, reports, spent)


class _Trainer:
    """Trains one question after another, on the same open models and the same cache."""

    def __init__(
        self, plan: Plan, extractor: FeatureExtractor, cache: FeatureCache, progress: Progress
    ) -> None:
        judge_progress = JudgeProgress(progress, plan.judge_tokens)
        self.untaught = UntaughtAnswers(extractor, cache, progress, judge_progress)
        self._features = FeatureLoader(extractor, cache, progress, judge_progress)
        self._plan = plan
        self._progress = progress

    async def train(
        self, questions: list[Examples], learn: bool
    ) -> tuple[TaughtFile, dict[str, Learned]]:
        """Return the contents of the taught file, and the figures of each question in it."""
        plan = self._plan
        readable = [plan.within_bound(examples) for examples in questions]
        if plan.model.kind != "embed":
            # Every search starts with these. Fetched together, questions about a text share a call.
            await self.untaught.load(
                [(examples, plan.scope(examples).first_sample_size) for examples in readable]
            )
        if learn and not plan.model.back_end.local and self.untaught.came_from_jev:
            _log.warning("Jev's answers are only refitted: its terms forbid training on them.")
            learn = False

        entries = {}
        reports = {}
        for given, examples in zip(questions, readable, strict=True):
            self._progress(f"{examples.name}: cross-validating", 0, None)
            baseline = await asyncio.to_thread(tfidf_predictions, examples)
            accuracy = examples.targets.mean(examples.targets.correct(baseline))
            scope = plan.scope(examples, learnable=learn, baseline_accuracy=accuracy)
            result = await self._search(examples, scope)
            if result is None:
                _log.warning("%s is not taught, as all its labels are alike.", quoted(given.name))
                continue
            entries[given.name] = await file_entry(examples, result, plan, self._features)
            unread = self._unread(given, examples, result)
            reports[given.name] = report_on(examples, result, baseline, unread)
        if not entries:
            raise InputError(
                f"{plan.model.name} can learn nothing from these labels; add some that differ."
            )
        return await self._assemble(entries), reports

    async def _search(self, examples: Examples, scope: SearchScope) -> SearchResult | None:
        """Run one question's search to its end, sending it each array that it asks for."""
        search = select_classifier(examples.targets, scope)
        array = None
        while True:
            step = await asyncio.to_thread(_advance, search, array)
            if isinstance(step, FeatureRequest):
                array = await self._features.load(step.kind, examples, step.n_examples)
            elif isinstance(step, UntaughtRequest):
                [array] = await self.untaught.load([(examples, step.n_examples)])
            elif isinstance(step, UnlabelledRequest):
                array = await self._features.embeddings(step.kind, examples.unlabelled)
            else:
                return step
            self._progress(f"{examples.name}: cross-validating", 0, None)

    def _unread(self, given: Examples, used: Examples, result: SearchResult) -> Unread | None:
        """Return what the bound on work has left unread, if anything."""
        if len(used) == len(given) and result.judge_stopped_at is None:
            return None
        cells = self._plan.cells_to_read_all(given)
        return Unread(
            labels_left_out=len(given) - len(used),
            read_by_judge=result.judge_stopped_at,
            judge_cells=cells,
            minutes=minutes_for(cells),
        )

    async def _assemble(self, entries: dict[str, TaughtQuestion]) -> TaughtFile:
        used = {kind for taught in entries.values() for kind in taught.needed_kinds}
        encoders = {
            kind: await local_version(encoder, self._progress)
            for kind, encoder in self._plan.encoders.items()
            if kind in used
        }
        return TaughtFile(
            judge=await self.untaught.model_version(),
            encoder=encoders.get(FeatureKind.EMBEDDING),
            large_encoder=encoders.get(FeatureKind.LARGE_EMBEDDING),
            multilingual_encoder=encoders.get(FeatureKind.MULTILINGUAL_EMBEDDING),
            embedding_version=EMBEDDING_VERSION,
            questions=entries,
        )


def _advance(
    search: Search[SearchResult | None], array: FloatArray | None
) -> ArrayRequest | SearchResult | None:
    """Send a search the array that it waits for, and return its next request or else its result."""
    try:
        return search.send(array)
    except StopIteration as finished:  # which cannot pass from a thread to the event loop
        result: SearchResult | None = finished.value
        return result
