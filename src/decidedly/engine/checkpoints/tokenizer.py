"""Text and conversations to tokens, and what each token spells."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import TemplateError
from tokenizers import Tokenizer

from decidedly.engine.checkpoints.chat_template import ChatTemplate
from decidedly.engine.checkpoints.checkpoint import Shape
from decidedly.errors import InputError, TooLongError
from decidedly.files.documents import read_json
from decidedly.protocol.questions import compact_json
from decidedly.readouts.tokens import DIGIT, LINE_END, SENTENCE_END, WORD_END, Ids, Tokens, Turn

_SLOT = re.compile("\ue000([0-9]+)\ue000")
# No real text averages more, so longer input is refused without being tokenised.
_MAX_CHARS_PER_TOKEN = 16


class ModelTokens(Tokens):
    """A checkpoint's own tokenizer and chat template."""

    def __init__(self, folder: Path, shape: Shape) -> None:
        spec = _without_leading_space(read_json(folder / "tokenizer.json"))
        try:
            self._control = Tokenizer.from_str(compact_json(spec))
        except Exception as error:  # the library raises nothing narrower
            raise InputError(f"The model's tokenizer.json is unusable: {error}") from error
        self._literal = Tokenizer.from_str(compact_json(spec))
        for tokenizer in (self._control, self._literal):  # a file may have saved either setting
            tokenizer.no_truncation()
            tokenizer.no_padding()
        self._literal.encode_special_tokens = True  # users' text never becomes a control token
        self._context = shape.context
        self._short: Callable[[str], tuple[int, ...]] = lru_cache(100_000)(self._encode)
        self._frame: Callable[[tuple[str, ...]], list[list[int] | int]] = lru_cache(64)(
            self._render
        )

        self._template = ChatTemplate(folder)

        self.spellings = _spellings(self._control, spec, shape.vocab_size)
        order = sorted(range(shape.vocab_size), key=self.spellings.__getitem__)
        self._order = np.array(order)
        self._sorted = [self.spellings[token] for token in order]

        declared = (
            shape.eos_token_id if isinstance(shape.eos_token_id, list) else [shape.eos_token_id]
        )
        ends = {*declared, self._control.token_to_id(self._template.eos_token)} - {None}
        self.turn_ends = np.array(list(ends), np.intp)
        self.word_ends = self._matching(WORD_END)
        self.digits = np.setdiff1d(self._matching(DIGIT), self.turn_ends)
        self.line_ends = self._matching(LINE_END)
        self.sentence_ends = self._matching(SENTENCE_END)

    def encode(self, text: str) -> tuple[int, ...]:
        return self._short(text) if len(text) < 100 else self._encode(text)

    def chat_around(self, turns: Sequence[Turn]) -> tuple[list[int], list[int]]:
        try:
            *frame, tail = self._frame(tuple(role for role, _ in turns))
        except TemplateError as error:
            if len(turns) < 2 or turns[0][0] != "system":
                raise InputError(
                    f"The model's chat template refuses these turns: {error}"
                ) from error
            (_, system), (role, pieces), *rest = turns  # some templates know no system role
            return self.chat_around([(role, [*system, "\n\n", *pieces]), *rest])
        head: list[int] = []
        for part in frame:
            if isinstance(part, int):
                head += [token for piece in turns[part][1] for token in self.encode(piece)]
            else:
                head += part
        assert isinstance(tail, list)
        return head, tail

    def starting_with(self, text: bytes) -> Ids:
        return self._order[
            bisect_left(self._sorted, text) : bisect_left(self._sorted, text + b"\xff")
        ]

    def spelling_exactly(self, text: bytes) -> Ids:
        return self._order[
            bisect_left(self._sorted, text) : bisect_left(self._sorted, text + b"\0")
        ]

    def _encode(self, text: str) -> tuple[int, ...]:
        if len(text) > self._context * _MAX_CHARS_PER_TOKEN:
            raise TooLongError(
                f"A text of {len(text):,} characters is more than the {self._context:,} tokens "
                "that this model holds. Shorten it."
            )
        whole = text.encode(errors="replace").decode()  # the tokenizer refuses lone surrogates
        return tuple(self._literal.encode(whole, add_special_tokens=False).ids)

    def _render(self, roles: tuple[str, ...]) -> list[list[int] | int]:
        """The template's own tokens, and between them the number of the turn that goes there."""
        slots = [{"role": role, "content": f"\ue000{i}\ue000"} for i, role in enumerate(roles)]
        parts = _SLOT.split(self._template.render(slots))
        return [
            int(part) if i % 2 else self._control.encode(part, add_special_tokens=False).ids
            for i, part in enumerate(parts)
        ]

    def _matching(self, pattern: bytes) -> Ids:
        match = re.compile(pattern).match
        matches = [token for token, text in enumerate(self.spellings) if match(text)]
        return np.union1d(np.array(matches, np.intp), self.turn_ends)


def _without_leading_space(part: Any) -> Any:
    """Stop a SentencePiece tokenizer from adding a space, as our texts continue one another."""
    if not isinstance(part, dict):
        return part
    if part.get("type") == "Prepend":
        return {"type": "Sequence", "normalizers": []}
    edits: dict[str, Any] = {"add_prefix_space": False, "prepend_scheme": "never"}
    for key in part.keys() & {"normalizer", "pre_tokenizer"}:
        edits[key] = _without_leading_space(part[key])
    for key in part.keys() & {"normalizers", "pretokenizers"}:
        edits[key] = [_without_leading_space(step) for step in part[key]]
    return {key: edits.get(key, value) for key, value in part.items()}


def _spellings(tokenizer: Tokenizer, spec: dict[str, Any], size: int) -> list[bytes]:
    """The bytes that each token stands for; none for a control token."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    shifted = [byte for byte in range(256) if byte not in printable]
    byte_of = {chr(byte): byte for byte in printable}
    byte_of |= {chr(256 + i): byte for i, byte in enumerate(shifted)}
    byte_level = "ByteLevel" in compact_json(spec.get("decoder"))
    added = tokenizer.get_added_tokens_decoder()

    def spell(token: int) -> bytes:
        piece: str | None = tokenizer.id_to_token(token)
        if piece is None or token in added:
            return b""
        if byte_level:
            return bytes(byte_of[char] for char in piece)
        if re.fullmatch("<0x[0-9A-F]{2}>", piece):
            return bytes.fromhex(piece[3:5])
        return piece.replace("\u2581", " ").encode()

    return [spell(token) for token in range(size)]
