"""Loads the answers that the model gives to training examples when it has been taught nothing.

They are the baseline that a classifier must match, and all that is known of a hosted model.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import NamedTuple

import numpy as np

from decidedly.errors import DecidedlyError, InputError, TooLongError
from decidedly.progress import Progress
from decidedly.protocol.answers import names_jev
from decidedly.protocol.questions import Content, Question, Request
from decidedly.running.results import Spending
from decidedly.running.runner import Runner
from decidedly.tasks.ask.question_set import outcomes
from decidedly.tasks.task import Task, send
from decidedly.teaching.answer_arrays import answer_to_array
from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.examples import Examples
from decidedly.teaching.features.cache import FeatureCache, cache_key
from decidedly.teaching.features.extraction import FeatureExtractor
from decidedly.teaching.features.judge_progress import JudgeProgress
from decidedly.teaching.features.versions import local_version, model_code_digest
from decidedly.teaching.labels import LabelledState
from decidedly.teaching.selection.scope import prompt_tokens
from decidedly.teaching.taught_file import ModelVersion


class _CachedAnswer(NamedTuple):
    revision: str  # what the model called itself in its response
    probabilities: list[float]


@dataclass(frozen=True)
class _PendingRequest:
    """A state and the questions that it is still to be asked, by the cache keys of the answers."""

    place: str
    state: Content
    questions: dict[bytes, Question] = field(default_factory=dict)


class UntaughtAnswers:
    """Asks the model as `ask` would, on one budget, and caches each answer as it arrives."""

    def __init__(
        self,
        extractor: FeatureExtractor,
        cache: FeatureCache,
        progress: Progress,
        judge_progress: JudgeProgress,
    ) -> None:
        self._extractor = extractor
        self._judge = extractor.judge
        self._cache = cache
        self._progress = progress
        self._judge_progress = judge_progress
        self._runner: Runner | None = None  # opened at the first request
        self._latest_revision = ""
        self._revisions: set[str] = set()  # of every answer that was handed out

    @property
    def spent(self) -> Spending:
        """What the requests so far have used."""
        if self._runner is None:
            return Spending(model=self._judge.name)
        return self._runner.shared_account.spent

    @property
    def came_from_jev(self) -> bool:
        """Whether a hosted model's replies name Jev, on whose answers nothing may be trained."""
        return self._judge.kind == "jev" or any(map(names_jev, self._revisions))

    async def model_version(self) -> ModelVersion:
        """Return the version of the model. That of a hosted one is known only from its answers."""
        if self._judge.back_end.local:
            return await local_version(self._judge, self._progress)
        return ModelVersion(name=self._judge.identity.source, revision=self._latest_revision)

    async def load(self, samples: Sequence[tuple[Examples, int]]) -> list[FloatArray]:
        """Return the probabilities of so many of the first examples of each question.

        Questions about the same state share a request.
        """
        model_key = await self._model_key()
        wanted: dict[bytes, tuple[LabelledState, Question]] = {}
        keys_by_sample = []
        for examples, n_examples in samples:
            question_key = cache_key(model_key, examples.question.model_dump())
            keys = []
            for label in examples.labels[:n_examples]:
                key = cache_key(question_key, label.state)
                wanted.setdefault(key, (label, examples.question))
                keys.append(key)
            keys_by_sample.append(keys)

        await self._ask({key: wanted[key] for key in self._cache.missing(wanted)})
        if not self._judge.back_end.local:
            await self._ask({key: wanted[key] for key in self._outdated(wanted)})
        self._revisions.update(self._cached(key).revision for key in wanted)
        return [
            np.array([self._cached(key).probabilities for key in keys]) for keys in keys_by_sample
        ]

    async def _model_key(self) -> bytes:
        back_end = self._judge.back_end
        model = await self.model_version() if back_end.local else astuple(self._judge.identity)
        # A server that words its own prompts answers the same whatever our code is.
        code = model_code_digest() if back_end.local or back_end.read_here else None
        return cache_key("untaught", model, code)

    def _cached(self, key: bytes) -> _CachedAnswer:
        return _CachedAnswer(*json.loads(self._cache[key]))

    def _outdated(self, keys: Collection[bytes]) -> list[bytes]:
        """Return the keys of answers that an earlier revision gave under the same name."""
        revisions = {key: self._cached(key).revision for key in keys}
        if not self._latest_revision:  # nothing was asked in this run
            self._latest_revision = max(revisions.values(), default="")
        return [key for key in keys if revisions[key] != self._latest_revision]

    async def _ask(self, wanted: Mapping[bytes, tuple[LabelledState, Question]]) -> None:
        """Get and cache these answers. If some fail, the others are kept before it raises."""
        requests = _group_by_state(wanted)
        if not requests:
            return
        if self._runner is None:
            self._runner = await self._extractor.runner(self._judge)
        results: list[DecidedlyError | None] = []

        def deliver(request: _PendingRequest, failure: DecidedlyError | None) -> None:
            if isinstance(failure, InputError) and self._is_fault_of_text(failure):
                self._cache_no_answer(request)
                failure = None
            results.append(failure)
            if self._judge.back_end.embedded:
                for question in request.questions.values():
                    overhead = prompt_tokens("untaught", len(outcomes(question)))
                    self._judge_progress.add([request.state], overhead)
            else:
                self._progress(f"Asking {self._judge.name} untaught", len(results), len(requests))
            if isinstance(failure, InputError):
                raise InputError(f"{request.place}: ", failure)

        await self._runner.map(self._ask_and_cache, requests, deliver)
        for failure in results:
            if failure:
                raise failure

    def _is_fault_of_text(self, error: InputError) -> bool:
        """Return whether a local model could not read a text, which must not end the teaching."""
        if self._judge.back_end.embedded:
            return isinstance(error, TooLongError)
        return self._judge.back_end.local

    def _cache_no_answer(self, request: _PendingRequest) -> None:
        """Note that the model has no preference among the outcomes."""
        for key, question in request.questions.items():
            n_outcomes = len(outcomes(question))
            answer = _CachedAnswer(self._judge.name, [1 / n_outcomes] * n_outcomes)
            self._cache.store({key: json.dumps(answer).encode()})

    def _ask_and_cache(self, request: _PendingRequest) -> Task[None]:
        names = {key: str(number) for number, key in enumerate(request.questions)}
        questions = {names[key]: question for key, question in request.questions.items()}
        response = yield from send(Request(state=request.state, questions=questions))
        self._latest_revision = response.model
        for key, question in request.questions.items():
            probabilities = answer_to_array(response.answers[names[key]], question)
            answer = _CachedAnswer(response.model, probabilities.tolist())
            self._cache.store({key: json.dumps(answer).encode()})


def _group_by_state(
    wanted: Mapping[bytes, tuple[LabelledState, Question]],
) -> list[_PendingRequest]:
    by_state: dict[bytes, _PendingRequest] = {}
    for key, (label, question) in wanted.items():
        empty = _PendingRequest(label.place, label.state)
        by_state.setdefault(cache_key(label.state), empty).questions[key] = question
    return list(by_state.values())
