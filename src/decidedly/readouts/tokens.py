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
    """A vocabulary and its chat template: a checkpoint's own, or bytes that stand in for one."""

    spellings: list[bytes]  # the bytes of each token, which are none for a control token
    turn_ends: TokenIds
    word_ends: TokenIds
    digits: TokenIds
    line_ends: TokenIds
    sentence_ends: TokenIds
    cue: tuple[int, ...] = ()  # marks where a prompt ends and its answer is due
    grain = 1  # how many of these make one of a model's own tokens, roughly

    @abstractmethod
    def encode(self, text: str) -> tuple[int, ...]:
        """Return the tokens of a text, none of which is a control token."""

    @abstractmethod
    def chat_around(self, turns: Sequence[Turn]) -> tuple[list[int], list[int]]:
        """Return the tokens up to the end of the last turn's text, and those up to the reply."""

    @abstractmethod
    def starting_with(self, text: bytes) -> TokenIds:
        """Return the tokens whose spelling begins with `text`."""

    @abstractmethod
    def spelling_exactly(self, text: bytes) -> TokenIds:
        """Return the tokens that spell `text` and no more."""

    def head(self, tokens: Sequence[int], length: int) -> Sequence[int]:
        """Return the first `length` tokens, and more if the model's own may not end there."""
        return tokens[:length]
