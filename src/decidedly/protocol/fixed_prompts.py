"""A prompt as one model's tokens, so that no later change of wording or template can reach it."""

from pydantic import BaseModel, NonNegativeInt, PositiveInt

Ids = tuple[NonNegativeInt, ...]


class FixedPrompt(BaseModel, frozen=True):
    """A text goes between `opening` and `closing`, and one of the `answers` would follow."""

    opening: Ids
    closing: Ids
    answers: tuple[Ids, ...]  # each only as far as it takes to tell it from the others
    text_tokens: PositiveInt  # a longer text loses its middle
