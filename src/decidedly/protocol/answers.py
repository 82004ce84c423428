"""What a decider replies. Everything but the probabilities is derived from them.

Servers disagree about `choice` and `confidence`, so theirs are never trusted.
"""

from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, Field, computed_field

from decidedly.protocol.questions import Content

# A server that sums in float32 can land a hair above 1.
Probability: TypeAlias = Annotated[float, Field(ge=0, le=1.0001)]


class ChoiceAnswer(BaseModel, frozen=True):
    type: Literal["choice"] = "choice"
    probabilities: dict[str, Probability] = Field(min_length=1)

    def ranked(self) -> list[tuple[str, float]]:
        """Options from most to least probable; ties go by name, as key order means nothing."""
        return sorted(self.probabilities.items(), key=lambda option: (-option[1], option[0]))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def choice(self) -> str:
        return self.ranked()[0][0]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def confidence(self) -> float:
        chance = 1 / len(self.probabilities)
        lead = max(self.probabilities.values()) - chance
        return 1.0 if chance == 1 else min(1.0, max(0.0, lead / (1 - chance)))


class NoulAnswer(BaseModel, frozen=True):
    type: Literal["noul"] = "noul"
    noul: Probability


class ScoreAnswer(BaseModel, frozen=True):
    type: Literal["score"] = "score"
    probabilities: dict[int, Probability] = Field(min_length=1)
    legend: dict[int, Content] = {}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def score(self) -> float:
        return round(sum(level * p for level, p in sorted(self.probabilities.items())), 10)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def confidence(self) -> float:
        levels = sorted(self.probabilities)
        if len(levels) == 1:
            return 1.0
        mode = max(levels, key=self.probabilities.__getitem__)
        spread = sum(p * abs(level - mode) for level, p in self.probabilities.items())
        uniform_spread = sum(abs(level - (len(levels) - 1) / 2) for level in levels) / len(levels)
        return max(0.0, 1 - spread / uniform_spread)


Answer: TypeAlias = Annotated[ChoiceAnswer | NoulAnswer | ScoreAnswer, Field(discriminator="type")]


class Usage(BaseModel, frozen=True):
    """Token counts as the model reported them; None where it did not."""

    input_tokens: int | None = None
    output_tokens: int | None = None

    def __add__(self, other: "Usage") -> "Usage":
        def total(one: int | None, another: int | None) -> int | None:
            return None if one is None or another is None else one + another

        return Usage(
            input_tokens=total(self.input_tokens, other.input_tokens),
            output_tokens=total(self.output_tokens, other.output_tokens),
        )


class Response(BaseModel, frozen=True):
    """One answer for each question id. A decider guarantees that each has its question's type."""

    model: str
    answers: dict[str, Answer]
    usage: Usage = Usage()

    def choice(self, question_id: str) -> ChoiceAnswer:
        answer = self.answers[question_id]
        assert isinstance(answer, ChoiceAnswer)
        return answer

    def noul(self, question_id: str) -> float:
        answer = self.answers[question_id]
        assert isinstance(answer, NoulAnswer)
        return answer.noul

    def score(self, question_id: str) -> float:
        answer = self.answers[question_id]
        assert isinstance(answer, ScoreAnswer)
        return answer.score
