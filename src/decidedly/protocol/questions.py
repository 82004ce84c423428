"""What a decider is asked. Field names are those on the wire."""

import json
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BaseModel, Field, model_validator

# A state, instructions or a description may be text, or any JSON object or list.
Content: TypeAlias = str | dict[str, Any] | list[Any]
Side: TypeAlias = Literal["true", "false"]


class Choice(BaseModel, frozen=True):
    """A question that picks one option. `criteria` maps each name to a description, or to None."""

    type: Literal["choice"] = "choice"
    instructions: Content | None = None
    criteria: dict[str, Content | None] = Field(min_length=1)


class Noul(BaseModel, frozen=True):
    """A question whose answer is yes or no. `criteria` may describe either side."""

    type: Literal["noul"] = "noul"
    instructions: Content | None = None
    criteria: dict[Side, Content | None] | None = None

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        sides = (self.criteria or {}).values()
        if self.instructions is None and all(side is None for side in sides):
            raise ValueError("a noul needs instructions or a described side")
        return self


class Score(BaseModel, frozen=True):
    """A question that picks a level on a scale. `criteria` describes the levels, lowest first."""

    type: Literal["score"] = "score"
    instructions: Content | None = None
    criteria: list[Content] = Field(min_length=1)


Question: TypeAlias = Annotated[Choice | Noul | Score, Field(discriminator="type")]


class Request(BaseModel, frozen=True):
    """Independent questions about one state. The model never sees their ids."""

    state: Content
    questions: dict[str, Question] = Field(min_length=1)

    def to_wire(self) -> dict[str, Any]:
        """Return the request as the JSON object that is sent."""
        return self.model_dump(exclude_none=True)


# Writes JSON with no spaces and no escaped letters, which takes the fewest tokens.
compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
