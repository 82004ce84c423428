"""The hosted stand-in: a decider made to behave on the wire as Jev does.

It shows that a client's mechanics hold. It says nothing about the quality of Jev's answers.
"""

import random
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from decidedly.errors import TooLongError
from decidedly.models.interfaces import Decider
from decidedly.protocol.answers import Answer, NoulAnswer, Response, Usage
from decidedly.protocol.limits import Limits, exceeds_tokens, modelled_tokens
from decidedly.protocol.questions import Request

Key = TypeVar("Key", str, int)


class StandIn:
    billed = True

    def __init__(self, inner: Decider) -> None:
        self.name = f"{inner.name} (like Jev)"
        context = min(Limits.context_tokens, inner.limits.context_tokens)
        self.limits = replace(Limits(), context_tokens=context)
        self._inner = inner
        self._shuffler = random.Random(0)

    async def decide(self, request: Request) -> Response:
        if exceeds_tokens(request, Limits()):
            raise TooLongError("The request holds more tokens than Jev takes. Shorten or split it.")
        response = await self._inner.decide(request)
        return Response(
            model=response.model,
            answers={name: self._rounded(answer) for name, answer in response.answers.items()},
            usage=Usage(input_tokens=modelled_tokens(request), output_tokens=0),
        )

    def _rounded(self, answer: Answer) -> Answer:
        if isinstance(answer, NoulAnswer):
            return answer.model_copy(update={"noul": min(0.99, max(0.01, round(answer.noul, 2)))})
        exact: Mapping[Any, float] = answer.probabilities
        shares = list(in_hundredths(exact).items())
        self._shuffler.shuffle(shares)
        return answer.model_copy(update={"probabilities": dict(shares)})


def in_hundredths(probabilities: Mapping[Key, float]) -> dict[Key, float]:
    """Round by largest remainder, which keeps the sum at 1 and never reorders two options."""
    total = sum(probabilities.values())
    exact = {key: 100 * p / total for key, p in probabilities.items()}
    points = {key: int(share) for key, share in exact.items()}
    by_remainder = sorted(exact, key=lambda key: (points[key] - exact[key], key))
    for key in by_remainder[: 100 - sum(points.values())]:
        points[key] += 1
    return {key: share / 100 for key, share in points.items()}
