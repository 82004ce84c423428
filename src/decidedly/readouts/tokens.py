"""What the readouts know of a model's vocabulary."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

TokenIds: TypeAlias = NDArray[np.intp]

# A turn's text comes in pieces that are tokenised apart, so a shared piece is a shared prefix.
Turn: TypeAlias = tuple[str, Sequence[str]]

# How a token begins if it ends a word, is a digit, ends a line or ends a sentence.
WORD_END = rb"[^A-Za-z0-9'\x80-\xff]|'(?![a-z])"

DIGIT = rb"[0-9]"

LINE_END = rb"\.?\n"

SENTENCE_END = rb"[\"')]?[.!?]|\n"


class Tokens(ABC):
    """What the readouts know of a vocabulary."""

    spellings: list[bytes]
    turn_ends: TokenIds
    word_ends: TokenIds
    digits: TokenIds
    line_ends: TokenIds
    sentence_ends: TokenIds
    cue: tuple[int, ...] = ()  # marks where a prompt ends and its answer is due
    grain = 1  # how many of these make one of a model's own tokens, roughly

    @abstractmethod
    def encode(self, text: str) -> tuple[int, ...]: ...

    @abstractmethod
    def chat_around(self, turns: Sequence[Turn]) -> tuple[list[int], list[int]]:
        """The conversation up to the end of its last text, and what then leads to the reply."""

    @abstractmethod
    def starting_with(self, text: bytes) -> TokenIds: ...

    @abstractmethod
    def spelling_exactly(self, text: bytes) -> TokenIds: ...

    def head(self, tokens: Sequence[int], length: int) -> Sequence[int]:
        """The first so many, and more if the model's own token may not end there."""
        return tokens[:length]
