"""The models that evidence comes from, each opened when it is first needed."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, cast

import numpy as np

from decidedly.errors import DecidedlyError
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress
from decidedly.protocol.answers import Answer, ChoiceAnswer, NoulAnswer, ScoreAnswer
from decidedly.protocol.fixed_prompts import FixedPrompt
from decidedly.protocol.questions import Choice, Noul, Question
from decidedly.running.budget import Budget
from decidedly.running.runner import Runner
from decidedly.tasks.ask.question_set import outcomes
from decidedly.teaching.heads import Evidence, Matrix
from decidedly.teaching.text_features import letter_runs

if TYPE_CHECKING:
    from decidedly.models.embed import EmbeddingDecider
    from decidedly.models.local import LocalDecider

# Jev rounds to two decimals, so its zero stands for anything under 0.005.
_LEAST_PROBABILITY = 0.002


class Readers:
    def __init__(
        self,
        judge: ResolvedModel,
        embedders: Mapping[Evidence, ResolvedModel],
        progress: Progress,
        budget: Budget | None = None,
    ) -> None:
        self.judge, self.embedders = judge, embedders
        self._progress, self._budget = progress, budget
        self._open = AsyncExitStack()
        self._openings: dict[str | None, asyncio.Task[Runner]] = {}

    async def aclose(self) -> None:
        for opening in self._openings.values():
            opening.cancel()
        await asyncio.gather(*self._openings.values(), return_exceptions=True)
        await self._open.aclose()

    def has_opened(self, model: ResolvedModel) -> bool:
        return model.name in self._openings

    async def runner(self, model: ResolvedModel) -> Runner:
        if not self.has_opened(model):
            opening = Runner.open(model, self._budget, self._progress)
            self._openings[model.name] = asyncio.create_task(
                self._open.enter_async_context(opening)
            )
        try:  # a caller that gives up must not end a download that others wait for
            return await asyncio.shield(self._openings[model.name])
        except DecidedlyError:
            self._openings.pop(model.name, None)
            raise

    async def local_judge(self) -> "LocalDecider":
        return cast("LocalDecider", (await self.runner(self.judge)).decider)

    async def read(
        self, kind: Evidence, texts: Sequence[str], prompt: FixedPrompt | None = None
    ) -> Matrix:
        """A row for each text."""
        if kind == "wording":
            return letter_runs(texts)
        if kind in self.embedders:
            encoder = cast("EmbeddingDecider", (await self.runner(self.embedders[kind])).decider)
            return await encoder.vectors(texts)
        assert prompt is not None
        judge = await self.local_judge()
        if kind == "probabilities":
            return await judge.answer_logprobs(prompt, texts)
        states = await judge.hidden_states(prompt, texts)
        unit: Matrix = states / np.linalg.norm(states, axis=1, keepdims=True)
        return unit


def logs_of(plain: Matrix) -> Matrix:
    """A hosted model's probabilities as evidence."""
    return np.asarray(np.log(plain + _LEAST_PROBABILITY))


def shares_of(answer: Answer, question: Question) -> Matrix:
    """In the order of the question's outcomes."""
    if isinstance(answer, NoulAnswer):
        return np.array([answer.noul, 1 - answer.noul]).clip(0, 1)
    if isinstance(answer, ChoiceAnswer):
        return np.array([answer.probabilities[name] for name in outcomes(question)])
    return np.array([share for _, share in sorted(answer.probabilities.items())])


def answer_of(shares: Matrix, taught: Question, asked: Question) -> Answer:
    """`shares` are in the order of the taught question. The one asked may offer fewer options."""
    if isinstance(asked, Noul):
        return NoulAnswer(noul=float(shares[0]))
    if isinstance(asked, Choice):
        by_name = dict(zip(outcomes(taught), (shares + 1e-12).tolist(), strict=True))
        total = sum(by_name[name] for name in asked.criteria)
        return ChoiceAnswer(probabilities={name: by_name[name] / total for name in asked.criteria})
    levels = dict(enumerate(shares.tolist()))
    return ScoreAnswer(probabilities=levels, legend=dict(enumerate(asked.criteria)))
