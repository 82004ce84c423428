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
from decidedly.engine.checkpoints.config import CheckpointConfig
from decidedly.errors import InputError, TooLongError
from decidedly.files.documents import read_json
from decidedly.protocol.questions import compact_json
from decidedly.readouts.tokens import (
    DIGIT,
    LINE_END,
    SENTENCE_END,
    WORD_END,
    TokenIds,
    Tokens,
    Turn,
)

# The template is rendered with each turn's number, between two of these, in place of its text.
# So users' text never passes through the template.
_MARK = "\ue000"
_PLACEHOLDER = re.compile(f"{_MARK}([0-9]+){_MARK}")
# No real text averages more, so longer input is refused without being tokenised.
_MAX_CHARS_PER_TOKEN = 16
# Words and options are encoded again and again, and longer texts are not.
_CACHED_TEXT_CHARS = 100
_CACHED_TEXTS = 100_000
_CACHED_FRAMES = 64
_SENTENCEPIECE_SPACE = "\u2581"


class ModelTokens(Tokens):
    """A checkpoint's own tokenizer and chat template."""

    def __init__(self, folder: Path, config: CheckpointConfig) -> None:
        spec = _without_leading_space(read_json(folder / "tokenizer.json"))
        self._for_template = _tokenizer(spec)
        self._for_text = _tokenizer(spec)
        self._for_text.encode_special_tokens = True  # Users' text never becomes a control token.
        self._template = ChatTemplate(folder)
        self._context = config.context
        self._encode_cached: Callable[[str], tuple[int, ...]] = lru_cache(_CACHED_TEXTS)(
            self._encode
        )
        self._frame: Callable[[tuple[str, ...]], list[list[int] | int]] = lru_cache(_CACHED_FRAMES)(
            self._render_frame
        )

        self.spellings = _spellings(self._for_template, spec, config.vocab_size)
        alphabetical = sorted(range(config.vocab_size), key=self.spellings.__getitem__)
        self._sorted_ids = np.array(alphabetical)
        self._sorted_spellings = [self.spellings[token] for token in alphabetical]

        self.turn_ends = self._turn_ends(config)
        self.word_ends = self._matching(WORD_END)
        self.digits = np.setdiff1d(self._matching(DIGIT), self.turn_ends)
        self.line_ends = self._matching(LINE_END)
        self.sentence_ends = self._matching(SENTENCE_END)

    def encode(self, text: str) -> tuple[int, ...]:
        if len(text) < _CACHED_TEXT_CHARS:
            return self._encode_cached(text)
        return self._encode(text)

    def chat_around(self, turns: Sequence[Turn]) -> tuple[list[int], list[int]]:
        try:
            *frame, reply_header = self._frame(tuple(role for role, _ in turns))
        except TemplateError as error:
            if len(turns) < 2 or turns[0][0] != "system":
                raise InputError(
                    f"The model's chat template refuses these turns: {error}"
                ) from error
            # Some templates know no system role, so its text goes into the next turn.
            (_, system), (role, pieces), *rest = turns
            return self.chat_around([(role, [*system, "\n\n", *pieces]), *rest])
        conversation: list[int] = []
        for part in frame:
            if isinstance(part, int):
                _, pieces = turns[part]
                for piece in pieces:
                    conversation += self.encode(piece)
            else:
                conversation += part
        assert isinstance(reply_header, list)
        return conversation, reply_header

    def starting_with(self, text: bytes) -> TokenIds:
        return self._spelled_between(text, text + b"\xff")

    def spelling_exactly(self, text: bytes) -> TokenIds:
        return self._spelled_between(text, text + b"\0")

    def name_of(self, token: int) -> str:
        """Return a token as the vocabulary lists it, which a control token has too."""
        return self._for_template.id_to_token(token) or ""

    def _spelled_between(self, first: bytes, beyond: bytes) -> TokenIds:
        start = bisect_left(self._sorted_spellings, first)
        stop = bisect_left(self._sorted_spellings, beyond)
        return self._sorted_ids[start:stop]

    def _encode(self, text: str) -> tuple[int, ...]:
        if len(text) > self._context * _MAX_CHARS_PER_TOKEN:
            raise TooLongError(
                f"A text of {len(text):,} characters is more than the {self._context:,} tokens "
                "that this model holds. Shorten it."
            )
        valid = text.encode(errors="replace").decode()  # The tokenizer refuses lone surrogates.
        return tuple(self._for_text.encode(valid, add_special_tokens=False).ids)

    def _render_frame(self, roles: tuple[str, ...]) -> list[list[int] | int]:
        """Return the template's own runs of tokens, with each turn's number where its text goes."""
        messages = [
            {"role": role, "content": f"{_MARK}{number}{_MARK}"}
            for number, role in enumerate(roles)
        ]
        frame: list[list[int] | int] = []
        for index, part in enumerate(_PLACEHOLDER.split(self._template.render(messages))):
            if index % 2:  # Splitting on a group puts what it matched at the odd places.
                frame.append(int(part))
            else:
                frame.append(self._for_template.encode(part, add_special_tokens=False).ids)
        return frame

    def _turn_ends(self, config: CheckpointConfig) -> TokenIds:
        """Return the tokens that either the config or the template gives as the end of a turn."""
        ends = {self._for_template.token_to_id(self._template.eos_token)}
        if isinstance(config.eos_token_id, list):
            ends.update(config.eos_token_id)
        else:
            ends.add(config.eos_token_id)
        return np.array(sorted(end for end in ends if end is not None), np.intp)

    def _matching(self, pattern: bytes) -> TokenIds:
        """Return the tokens whose spelling begins with the pattern, and those that end a turn."""
        match = re.compile(pattern).match
        matches = [token for token, spelling in enumerate(self.spellings) if match(spelling)]
        return np.union1d(np.array(matches, np.intp), self.turn_ends)


def _tokenizer(spec: Any) -> Tokenizer:
    try:
        tokenizer: Tokenizer = Tokenizer.from_str(compact_json(spec))
    except Exception as error:  # The library raises nothing narrower.
        raise InputError(f"The model's tokenizer.json is unusable: {error}") from error
    # A file may have been saved with either setting on.
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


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
    """Return the bytes that each token stands for, which are none for a control token."""
    byte_level = "ByteLevel" in compact_json(spec.get("decoder"))
    byte_of = _byte_level_alphabet()
    added = tokenizer.get_added_tokens_decoder()

    def spell(token: int) -> bytes:
        piece: str | None = tokenizer.id_to_token(token)
        if piece is None or token in added:
            return b""
        if byte_level:
            return bytes(byte_of[character] for character in piece)
        fallback_byte = re.fullmatch("<0x([0-9A-F]{2})>", piece)
        if fallback_byte:
            return bytes.fromhex(fallback_byte[1])
        return piece.replace(_SENTENCEPIECE_SPACE, " ").encode()

    return [spell(token) for token in range(size)]


def _byte_level_alphabet() -> dict[str, int]:
    """Return the byte that each character stands for in a byte-level vocabulary such as GPT-2's.

    A printable byte stands for itself, and the others take the characters from 256 on, in order.
    """
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    alphabet = {chr(byte): byte for byte in printable}
    return alphabet | {chr(256 + index): byte for index, byte in enumerate(others)}
