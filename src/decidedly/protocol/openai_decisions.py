"""The bodies of OpenAI's Decisions API, as far as they are text. A client and a server share them.

It differs from System One in its shapes only. Questions and answers are lists in the same order, a
Noul is a "predicate", and any answer may be a refusal.
"""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BaseModel, Field, NonNegativeInt, StrictBool, StrictStr, model_validator

from decidedly.protocol.answers import Probability

MAX_QUESTIONS = 400

# The text "true" and the boolean true are different values.
ChoiceValue: TypeAlias = StrictStr | StrictBool


class TextPart(BaseModel, frozen=True):
    """A part of a message or of instructions that is text."""

    type: Literal["input_text", "output_text"] = "input_text"
    text: str


class JsonPart(BaseModel, frozen=True):
    """A part of a message or of instructions that is a JSON object, or a list of them."""

    type: Literal["input_json"] = "input_json"
    data: dict[str, Any] | list[dict[str, Any]]


class RefusalPart(BaseModel, frozen=True):
    """A part of an assistant's message in which it declined."""

    type: Literal["refusal"]
    refusal: str


Part: TypeAlias = Annotated[TextPart | JsonPart | RefusalPart, Field(discriminator="type")]


class InputMessage(BaseModel, frozen=True):
    """One turn of a conversation."""

    role: Literal["user", "assistant", "developer", "system"]
    content: str | list[Part]


class ToolItem(BaseModel, frozen=True, extra="allow"):
    """A call of a tool within a conversation, or what the tool returned."""

    type: Literal[
        "function_call", "function_call_output", "custom_tool_call", "custom_tool_call_output"
    ]
    output: str | list[Part] | None = None


class DescribedValue(BaseModel, frozen=True):
    """One of a choice question's options."""

    value: ChoiceValue
    description: str | None = None


class DescribedLevel(BaseModel, frozen=True):
    """One of a score question's levels."""

    label: str
    description: str | None = None


class _NamedQuestion(BaseModel, frozen=True):
    name: str | None = None
    instructions: str | list[Part]


class PredicateQuestion(_NamedQuestion, frozen=True):
    """A question whose answer is the probability that a statement is true."""

    type: Literal["predicate"] = "predicate"


class ChoiceQuestion(_NamedQuestion, frozen=True):
    """A question that picks one of several values."""

    type: Literal["choice"] = "choice"
    choices: list[DescribedValue] = Field(min_length=2)

    @model_validator(mode="after")
    def _has_distinct_values(self) -> Self:
        if len({choice.value for choice in self.choices}) < len(self.choices):
            raise ValueError("each choice must have a value of its own")
        return self


class ScoreQuestion(_NamedQuestion, frozen=True):
    """A question that picks one of several levels, which are listed lowest first."""

    type: Literal["score"] = "score"
    levels: list[DescribedLevel] = Field(min_length=1)


DecisionQuestion: TypeAlias = Annotated[
    PredicateQuestion | ChoiceQuestion | ScoreQuestion, Field(discriminator="type")
]


class DecisionRequest(BaseModel, frozen=True):
    """The body that is posted to `/v1/decisions`."""

    model: str
    input: str | list[InputMessage | ToolItem]
    questions: list[DecisionQuestion] = Field(min_length=1)


class ValueProbability(BaseModel, frozen=True):
    """The probability of one of a choice question's values."""

    value: ChoiceValue
    probability: Probability


class LevelProbability(BaseModel, frozen=True):
    """The probability of one of a score question's levels. `value` counts from 0."""

    value: int
    label: str
    probability: Probability


class _NamedResult(BaseModel, frozen=True):
    name: str | None = None


class PredicateResult(_NamedResult, frozen=True):
    """The answer to a predicate question."""

    type: Literal["predicate"] = "predicate"
    probability: Probability


class ChoiceResult(_NamedResult, frozen=True):
    """The answer to a choice question."""

    type: Literal["choice"] = "choice"
    choice: ChoiceValue
    confidence: float
    probabilities: list[ValueProbability] = Field(min_length=1)


class ScoreResult(_NamedResult, frozen=True):
    """The answer to a score question."""

    type: Literal["score"] = "score"
    score: float
    confidence: float
    probabilities: list[LevelProbability] = Field(min_length=1)


class RefusalResult(_NamedResult, frozen=True):
    """What stands in the place of an answer that the model declined to give."""

    type: Literal["refusal"] = "refusal"


DecisionResult: TypeAlias = Annotated[
    PredicateResult | ChoiceResult | ScoreResult | RefusalResult, Field(discriminator="type")
]


class DecisionUsage(BaseModel, frozen=True):
    """The tokens that a request took."""

    input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None
    input_tokens_details: dict[str, Any] = {"cached_tokens": 0, "cache_write_tokens": 0}
    output_tokens_details: dict[str, Any] = {"reasoning_tokens": 0}


class DecisionReply(BaseModel, frozen=True):
    """The body of a successful reply, which has an answer for each question in order."""

    model: str
    answers: list[DecisionResult]
    usage: DecisionUsage = DecisionUsage()
