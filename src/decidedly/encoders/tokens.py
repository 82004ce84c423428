"""Turns a text of any length into pieces of token ids that an encoder can take."""

import math
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import regex
from tokenizers import Encoding, Tokenizer

from decidedly.encoders.config import EncoderConfig

# No vocabulary has a token for this code point, which Unicode will never assign.
_NONCHARACTER = "\U0010ffff"
# An unknown token of ASCII is a key or a hash, too long to be split into subwords. It counts as a
# word of this length, so that it does not outweigh the sentence around it.
_WORD_CHARS = 6
# An emoji, which may be several code points, with any repeats of it. Digits match too.
_EMOJI_RUN = regex.compile(r"(?=\p{Emoji})(\X)\1*")
_SKIN_TONE = regex.compile(r"\p{Emoji_Modifier}")


class Piece(NamedTuple):
    """A piece is as much of a text as the encoder reads at once."""

    ids: tuple[int, ...]  # with the prompt and the special tokens
    token_count: int  # without them


@dataclass(frozen=True)
class TokenizedText:
    """All of a text, in one piece or more."""

    pieces: list[Piece]
    unknown_share: float  # of its characters, the share that the vocabulary lacks


class PieceTokenizer:
    """An encoder's tokenizer, which splits a text that is too long and never truncates it.

    With `respell`, emoji and styled letters that the vocabulary lacks are put into plain words.
    """

    def __init__(self, path: Path, config: EncoderConfig, *, respell: bool) -> None:
        self._tokenizer = Tokenizer.from_file(str(path))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._config = config
        self._respell = respell
        self._emoji_in_words = lru_cache(maxsize=4096)(self._name_if_unknown)
        # A tokenizer that falls back on bytes has no unknown token, and gives several here.
        tokens = self._tokenizer.model.tokenize(_NONCHARACTER)
        self._unknown_id: int | None = tokens[0].id if len(tokens) == 1 else None

    def tokenize(self, text: str) -> TokenizedText:
        """Return the pieces of a text. Each begins with the prompt, and has the special tokens."""
        text = text.encode(errors="replace").decode()  # The tokenizer refuses lone surrogates.
        prompted, encoding = self._encode(text)
        if self._respell and not text.isascii() and self._unknown_id in encoding.ids:
            prompted, encoding = self._encode(self._respelled(text))
        if not encoding.ids:  # Some tokenizers add no special tokens, and a network needs a token.
            prompted, encoding = self._encode(".")
        own = self._own_tokens(encoding)
        return TokenizedText(
            self._pieces(encoding, own), self._unknown_share(prompted, encoding, own)
        )

    def _encode(self, text: str) -> tuple[str, Encoding]:
        prompted = self._config.prompt + text
        if self._config.lowercase:
            prompted = prompted.lower()
        return prompted, self._tokenizer.encode(prompted)

    def _respelled(self, text: str) -> str:
        text = _SKIN_TONE.sub("", text)
        text = _EMOJI_RUN.sub(lambda run: self._emoji_in_words(run[1]) or run[0], text)
        return unicodedata.normalize("NFKC", text)

    def _name_if_unknown(self, symbol: str) -> str | None:
        """Return an emoji's English name between spaces, or None if the vocabulary has it."""
        if self._unknown_id not in self._tokenizer.encode(symbol).ids:
            return None
        # The standard library's names are of shapes, not meanings: a red heart is "heavy black
        # heart", and a flag is two letters.
        from emoji import demojize

        return demojize(symbol, delimiters=(" ", " ")).replace("_", " ")

    def _own_tokens(self, encoding: Encoding) -> range:
        """Return the positions of the text's own tokens, without the prompt and special tokens."""
        spans = zip(encoding.sequence_ids, encoding.offsets, strict=True)
        positions = [
            position
            for position, (sequence, (_, end)) in enumerate(spans)
            if sequence is not None and end > len(self._config.prompt)
        ]
        return range(positions[0], positions[-1] + 1) if positions else range(0)

    def _pieces(self, encoding: Encoding, own: range) -> list[Piece]:
        """Split the text's tokens into pieces of about equal length, between words if possible."""
        ids, words = encoding.ids, encoding.word_ids
        if len(ids) <= self._config.max_tokens:
            return [Piece(tuple(ids), len(own))]
        opening, closing = ids[: own.start], ids[own.stop :]
        room = self._config.max_tokens - len(opening) - len(closing)
        if room < 1:
            raise ValueError("The prompt leaves no room for a text.")
        pieces = []
        start = own.start
        while start < own.stop:
            remaining = own.stop - start
            end = start + math.ceil(remaining / math.ceil(remaining / room))
            if end < own.stop:
                end = _word_start(words, end, after=start)
            pieces.append(Piece((*opening, *ids[start:end], *closing), end - start))
            start = end
        return pieces

    def _unknown_share(self, text: str, encoding: Encoding, own: range) -> float:
        """Return the share of the text that is unknown. Known punctuation counts for nothing.

        It goes by characters, since one unknown token may stand for a whole sentence of Thai.
        """
        ids = encoding.ids
        if self._unknown_id not in ids:
            return 0.0
        offsets = encoding.offsets
        known = unknown = 0
        for position in own:
            start, end = offsets[position]
            characters = text[start:end].strip()
            if ids[position] != self._unknown_id:
                known += sum(character.isalnum() for character in characters)
            elif characters.isascii():
                unknown += min(len(characters), _WORD_CHARS)
            else:
                unknown += len(characters)
        return unknown / (known + unknown) if unknown else 0.0


def _word_start(words: list[int | None], position: int, after: int) -> int:
    """Return where the word at `position` starts, or `position` if that is not past `after`."""
    for candidate in range(position, after, -1):
        if words[candidate] != words[candidate - 1]:
            return candidate
    return position
