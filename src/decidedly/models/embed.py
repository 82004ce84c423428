"""A sentence encoder as a decider: the option whose description is nearest to the state wins."""

import asyncio
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache

from decidedly.encoders.encoder import Encoder, Vectors
from decidedly.errors import InputError
from decidedly.models.model import Model
from decidedly.models.versions import source_of
from decidedly.progress import Progress
from decidedly.protocol.answers import ChoiceAnswer, Response
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Choice, Question, Request
from decidedly.protocol.texts import as_text

# Sentence encoders are trained on a softmax over cosines at this scale.
_SCALE = 20.0

# They stay loaded, for a program that asks in a loop. A taught file may need two.
_embedders: LRUCache[str, Encoder] = LRUCache(2)


class EmbeddingDecider:
    billed = False

    def __init__(self, name: str, embedder: Encoder) -> None:
        self.name = name
        self.limits = Limits(options=100_000, request_tokens=10**9)
        self._embedder = embedder

    @classmethod
    async def open(cls, model: Model, progress: Progress) -> "EmbeddingDecider":
        source = source_of(model)
        embedder = _embedders.get(source) or await asyncio.to_thread(Encoder, source, progress)
        _embedders[source] = embedder
        return cls(str(model.name), embedder)

    async def decide(self, request: Request) -> Response:
        return await asyncio.to_thread(self._answer, request)

    async def vectors(self, texts: Sequence[str]) -> Vectors:
        return await asyncio.to_thread(self._embedder.vectors, texts)

    def _answer(self, request: Request) -> Response:
        state = as_text(request.state)
        answers = {name: self._nearest(state, each) for name, each in request.questions.items()}
        return Response(model=self.name, answers=dict(answers))

    def _nearest(self, state: str, question: Question) -> ChoiceAnswer:
        if not isinstance(question, Choice):
            raise InputError(f"{self.name} only picks among options; use local: or jev for this.")
        texts = [as_text(about) or name for name, about in question.criteria.items()]
        vectors = self._embedder.vectors([state, *texts]).astype(float)
        weights = np.exp(_SCALE * (vectors[1:] @ vectors[0]))
        shares = (weights / weights.sum()).tolist()
        return ChoiceAnswer(probabilities=dict(zip(question.criteria, shares, strict=True)))
