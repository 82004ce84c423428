"""A decider that knows nothing: the control that any model must beat."""

import random
from collections.abc import Iterable
from typing import TypeVar

from decidedly.protocol.answers import Answer, ChoiceAnswer, NoulAnswer, Response, ScoreAnswer
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Choice, Noul, Question, Request

Key = TypeVar("Key", str, int)


class ChanceDecider:
    """Gives random probabilities, which are the same for the same seed and order of requests."""

    name = "chance"
    billed = False

    def __init__(self, seed: str) -> None:
        self.limits = Limits()
        self._random = random.Random(seed)

    async def decide(self, request: Request) -> Response:
        """Answer every question at random."""
        answers = {name: self._answer(question) for name, question in request.questions.items()}
        return Response(model=self.name, answers=answers)

    def _answer(self, question: Question) -> Answer:
        if isinstance(question, Noul):
            return NoulAnswer(noul=self._random.random())
        if isinstance(question, Choice):
            return ChoiceAnswer(probabilities=self._shares(question.criteria))
        return ScoreAnswer(probabilities=self._shares(range(len(question.criteria))))

    def _shares(self, options: Iterable[Key]) -> dict[Key, float]:
        weights = {option: self._random.expovariate(1) for option in options}
        total = sum(weights.values())
        return {option: weight / total for option, weight in weights.items()}
