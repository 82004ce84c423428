"""What a decider replies. Everything but the probabilities is derived from them.

Servers disagree about how `choice` and `confidence` are defined, so theirs are never trusted.
"""

from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, Field, computed_field
from pydantic.json_schema import SkipJsonSchema

from decidedly.protocol.questions import Content

# A server that sums in float32 can land a hair above 1.
Probability: TypeAlias = Annotated[float, Field(ge=0, le=1.0001)]

# Rounding to this many decimals removes the noise of adding floats, and nothing else.
_SCORE_DECIMALS = 10

# What a model that was told to think gave as its reasoning. It is for the user: no task reads it.
Reason: TypeAlias = Annotated[str | None, Field(exclude_if=lambda reason: reason is None)]


class _AnswerBase(BaseModel, frozen=True):
    # A taught model sets this if the state is like those that it was taught on. It is no part of
    # the protocol, so it is never sent or saved with the answer.
    familiar: SkipJsonSchema[bool] = Field(default=False, exclude=True, repr=False)


class ChoiceAnswer(_AnswerBase, frozen=True):
    """The answer to a Choice, which is a probability for each option."""

    type: Literal["choice"] = "choice"
    probabilities: dict[str, Probability] = Field(min_length=1)
    reason: Reason = None

    def ranked(self) -> list[tuple[str, float]]:
        """Return the options with their probabilities, most probable first.

        Ties go by name, since the order of a server's keys means nothing.
        """
        return sorted(self.probabilities.items(), key=lambda option: (-option[1], option[0]))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def choice(self) -> str:
        """The name of the most probable option."""
        name, _ = self.ranked()[0]
        return name

    @computed_field  # type: ignore[prop-decorator]
    @property
    def confidence(self) -> float:
        """How far the best option stands above chance, from 0 (at chance) to 1 (certain)."""
        if len(self.probabilities) == 1:
            return 1.0
        chance = 1 / len(self.probabilities)
        lead = max(self.probabilities.values()) - chance
        return min(1.0, max(0.0, lead / (1 - chance)))


class NoulAnswer(_AnswerBase, frozen=True):
    """The answer to a Noul, which is the probability of yes."""

    type: Literal["noul"] = "noul"
    noul: Probability
    reason: Reason = None


class ScoreAnswer(_AnswerBase, frozen=True):
    """The answer to a Score, which is a probability for each level. Levels count from 0."""

    type: Literal["score"] = "score"
    probabilities: dict[int, Probability] = Field(min_length=1)
    legend: dict[int, Content] = {}  # each level's description
    reason: Reason = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def score(self) -> float:
        """The expected level."""
        levels = sorted(self.probabilities.items())
        return round(sum(level * probability for level, probability in levels), _SCORE_DECIMALS)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def confidence(self) -> float:
        """How tightly the probabilities gather around the likeliest level, from 0 to 1.

        It is 0 when they are spread as widely as equal probabilities are around the middle level.
        """
        levels = sorted(self.probabilities)
        if len(levels) == 1:
            return 1.0
        mode = max(levels, key=lambda level: self.probabilities[level])
        spread = sum(
            probability * abs(level - mode) for level, probability in self.probabilities.items()
        )
        middle = (len(levels) - 1) / 2
        uniform_spread = sum(abs(level - middle) for level in levels) / len(levels)
        return max(0.0, 1 - spread / uniform_spread)


Answer: TypeAlias = Annotated[ChoiceAnswer | NoulAnswer | ScoreAnswer, Field(discriminator="type")]


class Usage(BaseModel, frozen=True):
    """Token counts as the model reported them. A count that it did not report is None."""

    input_tokens: int | None = None
    output_tokens: int | None = None

    def __add__(self, other: "Usage") -> "Usage":
        """Add two usages. A total is unknown if either of its parts is."""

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
        """Return the answer to the Choice with this id."""
        answer = self.answers[question_id]
        assert isinstance(answer, ChoiceAnswer)
        return answer

    def noul(self, question_id: str) -> float:
        """Return the probability of yes for the Noul with this id."""
        answer = self.answers[question_id]
        assert isinstance(answer, NoulAnswer)
        return answer.noul

    def score(self, question_id: str) -> float:
        """Return the expected level for the Score with this id."""
        answer = self.answers[question_id]
        assert isinstance(answer, ScoreAnswer)
        return answer.score


def names_jev(model: str) -> bool:
    """Tell whether a reply's `model` is Jev, on whose answers its terms allow no training."""
    return "jev" in model.lower()
