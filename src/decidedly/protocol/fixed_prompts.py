"""A prompt stored as one model's tokens, which no later change of wording or template can alter."""

from typing import TypeAlias

from pydantic import BaseModel, NonNegativeInt, PositiveInt

TokenIds: TypeAlias = tuple[NonNegativeInt, ...]


class FixedPrompt(BaseModel, frozen=True):
    """A prompt with a gap: a text goes between `opening` and `closing`, and an answer follows."""

    opening: TokenIds
    closing: TokenIds
    answers: tuple[TokenIds, ...]  # each only as far as it takes to tell it from the others
    text_tokens: PositiveInt  # a text with more tokens than this is read in pieces
