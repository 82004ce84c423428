"""Runs each question's search, fetching the arrays that it asks for, and assembles a taught file.

No choice is made here. Those are all in `selection`.
"""

import asyncio
import logging
import time
from collections.abc import Mapping
from contextlib import aclosing
from typing import NamedTuple

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.models.resolving import ResolvedModel
from decidedly.models.versions import encoder_named, large_embedder
from decidedly.progress import Progress
from decidedly.protocol.questions import Choice
from decidedly.running.budget import Budget
from decidedly.running.results import Spending
from decidedly.running.store import WorkStore
from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.diagnostics import report_on
from decidedly.teaching.examples import Examples, prepare_examples
from decidedly.teaching.features.cache import FeatureCache
from decidedly.teaching.features.extraction import FeatureExtractor
from decidedly.teaching.features.kinds import JUDGE_KINDS, FeatureKind
from decidedly.teaching.features.loading import FeatureLoader
from decidedly.teaching.features.texts import text_digest
from decidedly.teaching.features.untaught import UntaughtAnswers
from decidedly.teaching.features.versions import local_version
from decidedly.teaching.labels import Labelled
from decidedly.teaching.reports import Learned
from decidedly.teaching.selection.scope import ModelKind, SearchScope
from decidedly.teaching.selection.search import (
    FeatureRequest,
    Search,
    SearchResult,
    UntaughtRequest,
    select_classifier,
)
from decidedly.teaching.taught_file import HeldOutAnswers, TaughtFile, TaughtQuestion

# Answers are given to this many decimals, and a threshold must be comparable with them.
_PROBABILITY_DECIMALS = 4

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
) -> TrainingResult:
    """Select and fit a classifier for each question. The questions share `judge_cells` equally."""
    started = time.monotonic()
    extractor = FeatureExtractor(model, _encoders_for(model), progress, budget)
    async with aclosing(extractor):
        with WorkStore.open() as store:
            cache = FeatureCache(store)
            trainer = _Trainer(extractor, cache, judge_cells // len(labelled), progress)
            file, reports = await trainer.train(labelled)
    seconds = round(time.monotonic() - started, 3)
    spent = trainer.untaught.spent.model_copy(update={"seconds": seconds})
    return TrainingResult(file, reports, spent)


def _encoders_for(model: ResolvedModel) -> dict[FeatureKind, ResolvedModel]:
    if model.kind == "embed":
        return {FeatureKind.EMBEDDING: model}
    return {FeatureKind.EMBEDDING: encoder_named(), FeatureKind.LARGE_EMBEDDING: large_embedder()}


def _model_kind(model: ResolvedModel) -> ModelKind:
    if not model.back_end.local:
        return "hosted"
    return "judge" if model.back_end.embedded else "encoder"


class _Trainer:
    """Trains one question after another, on the same open models and the same cache."""

    def __init__(
        self,
        extractor: FeatureExtractor,
        cache: FeatureCache,
        cells_per_question: int,
        progress: Progress,
    ) -> None:
        self.untaught = UntaughtAnswers(extractor, cache, progress)
        self._features = FeatureLoader(extractor, cache, progress)
        self._model = extractor.judge
        self._encoders = extractor.encoders
        self._cells_per_question = cells_per_question
        self._progress = progress

    async def train(
        self, labelled: Mapping[str, Labelled]
    ) -> tuple[TaughtFile, dict[str, Learned]]:
        """Return the contents of the taught file, and the figures of each question in it."""
        by_name = {name: prepare_examples(name, labels) for name, labels in labelled.items()}
        if _model_kind(self._model) != "encoder":
            # Every search starts with these. Fetched together, questions about a text share a call.
            await self.untaught.load(
                [(each, self._scope(each).first_sample_size) for each in by_name.values()]
            )

        questions = {}
        reports = {}
        for name, examples in by_name.items():
            result = await self._search(examples)
            if result is None:
                _log.warning("%s is not taught, as all its labels are alike.", quoted(name))
                continue
            questions[name] = await self._to_save(examples, result, labelled[name].shortlisted)
            reports[name] = report_on(examples, result)
        if not questions:
            raise InputError(
                f"{self._model.name} can learn nothing from these labels; add some that differ."
            )
        texts = [text for examples in by_name.values() for text in examples.texts]
        return await self._assemble(questions, texts), reports

    async def _search(self, examples: Examples) -> SearchResult | None:
        """Run one question's search to its end, sending it each array that it asks for."""
        search = select_classifier(examples.targets, self._scope(examples))
        array = None
        while True:
            step = await asyncio.to_thread(_advance, search, array)
            if isinstance(step, FeatureRequest):
                array = await self._features.load(step.kind, examples, step.n_examples)
            elif isinstance(step, UntaughtRequest):
                [array] = await self.untaught.load([(examples, step.n_examples)])
            else:
                return step
            self._progress(f"{examples.name}: cross-validating", 0, None)

    def _scope(self, examples: Examples) -> SearchScope:
        only_choices = self._model.back_end.only_choices
        return SearchScope(
            model_kind=_model_kind(self._model),
            judge_cells=self._cells_per_question,
            example_chars=[len(text) for text in examples.texts],
            description_chars=[len(text) for text in examples.descriptions],
            answers_untaught=isinstance(examples.question, Choice) or not only_choices,
        )

    async def _to_save(
        self, examples: Examples, result: SearchResult, shortlisted: bool
    ) -> TaughtQuestion:
        """Return a question's entry in the taught file."""
        kinds = result.classifier.feature_kinds if result.classifier else []
        prompt = None
        if _model_kind(self._model) == "judge" and not JUDGE_KINDS.isdisjoint(kinds):
            prompt = await self._features.prompt(examples.question)
        return TaughtQuestion(
            question=examples.question,
            classifier=result.classifier,
            prompt=prompt,
            untaught_outcomes=result.untaught_outcomes,
            shortlisted=shortlisted,
            held_out=_held_out_answers(examples, result),
        )

    async def _assemble(self, questions: dict[str, TaughtQuestion], texts: list[str]) -> TaughtFile:
        used = {kind for taught in questions.values() for kind in taught.feature_kinds}
        encoders = {
            kind: await local_version(encoder, self._progress)
            for kind, encoder in self._encoders.items()
            if kind in used
        }
        return TaughtFile(
            judge=await self.untaught.model_version(),
            encoder=encoders.get(FeatureKind.EMBEDDING),
            large_encoder=encoders.get(FeatureKind.LARGE_EMBEDDING),
            questions=questions,
            label_digests=frozenset(text_digest(text).hex() for text in texts),
        )


def _advance(
    search: Search[SearchResult | None], array: FloatArray | None
) -> FeatureRequest | UntaughtRequest | SearchResult | None:
    """Send a search the array that it waits for, and return its next request or else its result."""
    try:
        return search.send(array)
    except StopIteration as finished:  # which cannot pass from a thread to the event loop
        result: SearchResult | None = finished.value
        return result


def _held_out_answers(examples: Examples, result: SearchResult) -> HeldOutAnswers:
    """Return the answers on which `--accuracy` rests: none, if any outcome is left untaught."""
    if result.classifier is None or result.untaught_outcomes:
        return HeldOutAnswers()
    probabilities = result.held_out.max(axis=1).round(_PROBABILITY_DECIMALS)
    is_right = examples.targets.correct(result.held_out)
    return HeldOutAnswers(
        right=tuple(sorted(probabilities[is_right])), wrong=tuple(sorted(probabilities[~is_right]))
    )
