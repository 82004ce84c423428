"""A sentence encoder as a decider: the option whose description is nearest to the state wins."""

import asyncio
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from decidedly.engine.hub import fetch
from decidedly.engine.plain_readouts import as_text
from decidedly.engine.runtime import ort
from decidedly.errors import InputError, ModelError
from decidedly.models.model import Model
from decidedly.progress import Progress
from decidedly.protocol.answers import ChoiceAnswer, Response
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Choice, Question, Request

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"  # the ONNX export of sentence-transformers' model

_FILES = ("tokenizer.json", "onnx/model.onnx")
_MAX_TOKENS = 256
# Sentence encoders are trained on a softmax over cosines at this scale.
_SCALE = 20.0


class EmbeddingDecider:
    billed = False

    def __init__(self, name: str, tokenizer: Path, graph: Path) -> None:
        self.name = name
        self.limits = Limits(options=100_000, request_tokens=10**9)
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._session = ort.InferenceSession(graph, providers=["CPUExecutionProvider"])
        except Exception as error:  # both libraries raise bare Exceptions
            raise ModelError(f"{name} needs a readable {' and '.join(_FILES)}.") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._vector = lru_cache(20_000)(self._embed)

    @classmethod
    async def open(cls, model: Model, progress: Progress) -> "EmbeddingDecider":
        source = model.target or DEFAULT_ENCODER

        def find(name: str) -> Path:
            if Path(source).is_dir():
                return Path(source, name)
            return fetch(source, name, progress)

        return await asyncio.to_thread(lambda: cls(str(model.name), *map(find, _FILES)))

    async def decide(self, request: Request) -> Response:
        return await asyncio.to_thread(self._answer, request)

    def _answer(self, request: Request) -> Response:
        state = self._vector(as_text(request.state))
        answers = {name: self._nearest(state, each) for name, each in request.questions.items()}
        return Response(model=self.name, answers=dict(answers))

    def _nearest(self, state: NDArray[np.float64], question: Question) -> ChoiceAnswer:
        if not isinstance(question, Choice):
            raise InputError(f"{self.name} only picks among options; use local: or jev for this.")
        texts = [as_text(about) or name for name, about in question.criteria.items()]
        weights = np.exp(_SCALE * np.array([self._vector(text) @ state for text in texts]))
        shares = (weights / weights.sum()).tolist()
        return ChoiceAnswer(probabilities=dict(zip(question.criteria, shares, strict=True)))

    def _embed(self, text: str) -> NDArray[np.float64]:
        """The mean of the token vectors, at unit length."""
        tokens = self._tokenizer.encode(text)
        inputs = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        feed = {each.name: np.array([inputs[each.name]]) for each in self._session.get_inputs()}
        mean: NDArray[np.float64] = self._session.run(None, feed)[0][0].mean(0, dtype=np.float64)
        return mean / np.linalg.norm(mean)
