"""A vocabulary of bytes, through which the readouts reach a model whose tokenizer is unknown.

Each byte has two tokens. The closing one also says that one of the model's own tokens ends there,
which holds for any tokenizer before a space, and is taken to hold at the end of a text. So ` no`
is not the start of ` nothing`, just as in a real vocabulary.
"""

import re
from collections.abc import Sequence

import numpy as np

from decidedly.readouts.tokens import (
    DIGIT,
    LINE_END,
    SENTENCE_END,
    WORD_END,
    TokenIds,
    Tokens,
    Turn,
)

CLOSING = 256  # added to a byte
TURN_END, CUE = 512, 513
ROLES = {514: "system", 515: "user", 516: "assistant"}
# Each of these stands for all of the model's tokens that match, and for the end of its turn.
KINDS = {
    517: re.compile(WORD_END + rb"|\Z"),
    518: re.compile(DIGIT),
    519: re.compile(LINE_END + rb"|\Z"),
    520: re.compile(SENTENCE_END + rb"|\Z"),
}
SIZE = 521

_OPENS = {role: token for token, role in ROLES.items()}
_UP_TO_A_SPACE = re.compile(rb"\s*\S+|\s+")


class ByteTokens(Tokens):
    """Spells texts a byte at a time, and marks turns with tokens of its own."""

    cue = (CUE,)
    grain = 4

    def __init__(self) -> None:
        self.spellings = [bytes([token % CLOSING]) for token in range(TURN_END)]
        self.spellings += [b""] * (SIZE - TURN_END)
        self.turn_ends = np.array([TURN_END])
        self.word_ends, self.digits, self.line_ends, self.sentence_ends = (
            np.array([kind]) for kind in KINDS
        )

    def encode(self, text: str) -> tuple[int, ...]:
        pieces = _UP_TO_A_SPACE.findall(text.encode(errors="replace"))
        return tuple(token for piece in pieces for token in (*piece[:-1], piece[-1] + CLOSING))

    def chat_around(self, turns: Sequence[Turn]) -> tuple[list[int], list[int]]:
        """Open each turn with its role's token, since the server applies its own template."""
        head = [
            token
            for role, pieces in turns
            for token in (_OPENS[role], *self.encode("".join(pieces)))
        ]
        return head, [_OPENS["assistant"]]

    def starting_with(self, text: bytes) -> TokenIds:
        return self.spelling_exactly(text)

    def spelling_exactly(self, text: bytes) -> TokenIds:
        return np.array(list(text) if len(text) == 1 else [], np.intp)

    def head(self, tokens: Sequence[int], length: int) -> Sequence[int]:
        ends = (end for end in range(length, len(tokens)) if tokens[end - 1] >= CLOSING)
        return tokens[: next(ends, len(tokens))]
