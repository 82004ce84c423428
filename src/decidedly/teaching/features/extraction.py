"""Computes features with the judge and the sentence encoders, for training and for prediction."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Literal, cast

import numpy as np

from decidedly.errors import DecidedlyError, InputError
from decidedly.models.opening import implementation
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress
from decidedly.protocol.fixed_prompts import FixedPrompt
from decidedly.protocol.questions import Question
from decidedly.running.budget import Budget
from decidedly.running.runner import Runner
from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.features.kinds import ENCODER_KINDS, FeatureKind
from decidedly.teaching.features.texts import hashed_ngrams
from decidedly.teaching.taught_file import EMBEDDING_VERSION

if TYPE_CHECKING:
    from decidedly.encoders.encoder import Encoder
    from decidedly.models.local import LocalDecider


class FeatureExtractor:
    """Holds the models that features come from, and opens each when it is first needed.

    `judge` is the model that is being taught, which also gives the untaught answers. It may be
    hosted, or be an encoder itself, but only a local language model gives the judge's features.
    `embedding_version` is that of a taught file, and by default the latest.
    """

    def __init__(
        self,
        judge: ResolvedModel,
        encoders: Mapping[FeatureKind, ResolvedModel],
        progress: Progress,
        budget: Budget | None = None,
        embedding_version: Literal[1, 2] = EMBEDDING_VERSION,
    ) -> None:
        self.judge = judge
        self.encoders = encoders
        self._progress = progress
        self._budget = budget
        self._embedding_version = embedding_version
        self._open_encoders: dict[FeatureKind, Encoder] = {}
        self._open_runners = AsyncExitStack()
        self._openings: dict[str, asyncio.Task[Runner]] = {}

    async def aclose(self) -> None:
        for opening in self._openings.values():
            opening.cancel()
        await asyncio.gather(*self._openings.values(), return_exceptions=True)
        await self._open_runners.aclose()

    def has_opened(self, model: ResolvedModel) -> bool:
        """Return whether a model is open, or on its way to being so."""
        return model.name in self._openings

    async def runner(self, model: ResolvedModel) -> Runner:
        """Return a model's runner, opening the model once however many callers wait for it."""
        if not self.has_opened(model):
            context = Runner.open(model, self._budget, self._progress)
            opening = self._open_runners.enter_async_context(context)
            self._openings[model.name] = asyncio.create_task(opening)
        try:
            # A caller that gives up must not end a download that others wait for.
            return await asyncio.shield(self._openings[model.name])
        except DecidedlyError:
            self._openings.pop(model.name, None)  # so that the next caller tries again
            raise

    async def encoder(self, kind: FeatureKind) -> "Encoder":
        """Return the encoder that gives one kind of features, and load it if need be."""
        if kind not in self._open_encoders:
            model = self.encoders[kind]
            decider = await implementation(model)(model, self._progress, self._embedding_version)
            self._open_encoders[kind] = decider.encoder
        return self._open_encoders[kind]

    async def fixed_prompt(self, question: Question) -> FixedPrompt:
        """Return the prompt through which the judge is to read texts for this question."""
        judge = await self._local_judge()
        return await judge.fixed_prompt(question)

    async def extract(
        self, kind: FeatureKind, texts: Sequence[str], prompt: FixedPrompt | None = None
    ) -> FloatArray:
        """Return a row of features for each text. The judge's features need a `prompt`.

        A text that an encoder cannot read gets a row of zeros.
        """
        if kind is FeatureKind.NGRAMS:
            return hashed_ngrams(texts)
        if kind in ENCODER_KINDS:
            return await asyncio.to_thread(_readable_vectors, await self.encoder(kind), texts)
        assert prompt is not None
        judge = await self._local_judge()
        if kind is FeatureKind.PROBABILITIES:
            return await judge.answer_logprobs(prompt, texts)
        states = await judge.hidden_states(prompt, texts)
        unit_vectors: FloatArray = states / np.linalg.norm(states, axis=1, keepdims=True)
        return unit_vectors

    async def _local_judge(self) -> "LocalDecider":
        runner = await self.runner(self.judge)
        return cast("LocalDecider", runner.decider)


def _readable_vectors(encoder: "Encoder", texts: Sequence[str]) -> FloatArray:
    zeros = np.zeros_like(encoder.vectors(["a"])[0])
    results = encoder.embed(texts)
    return np.array([zeros if isinstance(each, InputError) else each.vector for each in results])
