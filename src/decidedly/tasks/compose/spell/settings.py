"""The settings of `spell`, and the stalls that they define."""

import re
from typing import Literal

from pydantic import Field

from decidedly.tasks.compose.composer import ComposerSettings

# A run of this many characters counts as a block when it is repeated.
_SHORTEST_BLOCK = 6
_LONGEST_BLOCK = 40


class SpellSettings(ComposerSettings, frozen=True):
    """The widths and limits of `spell`. The defaults follow the published recipe."""

    mode: Literal["search", "greedy"] = Field("search", description="search, or greedy")
    beam: int = Field(3, ge=1, le=20, description="prefixes that are extended in a step")
    root_width: int = Field(12, ge=1, description="first characters that are kept")
    width: int = Field(5, ge=1, description="characters kept after any other prefix")
    compared: int = Field(40, ge=1, le=254, description="open prefixes in the second Choice")
    archive: int = Field(128, ge=0, description="prefixes that are kept to backtrack to")
    max_stalls: int = Field(4, ge=1, description="stalls that end a greedy reply")
    stall_spaces: int = Field(
        4, ge=2, le=100, description="white-space characters that make a stall"
    )
    stall_characters: int = Field(8, ge=2, le=100, description="repeats of a character that do")
    stall_words: int = Field(6, ge=2, le=100, description="repeats of a word that do")
    stall_blocks: int = Field(4, ge=2, le=100, description="repeats of 6 to 40 characters that do")
    max_steps: int = Field(200, ge=1, le=2000, description="the hard stop")

    def is_stalled(self, text: str) -> bool:
        """Tell whether a text ends in a loop of spaces, a character, a word or a block."""
        block = f".{{{_SHORTEST_BLOCK},{_LONGEST_BLOCK}}}"
        loops = (
            rf"\s{{{self.stall_spaces}}}",
            rf"(?P<character>.)(?P=character){{{self.stall_characters - 1}}}",
            rf"\b(?P<word>\w+)(?:\W+(?P=word)){{{self.stall_words - 1}}}",
            rf"(?P<block>{block})(?P=block){{{self.stall_blocks - 1}}}",
        )
        # Only the end can hold the loop, and searching all of a long text would be slow.
        tail = text[-_LONGEST_BLOCK * max(self.stall_blocks, self.stall_words) :]
        return re.search(rf"(?:{'|'.join(loops)})\Z", tail, re.DOTALL) is not None
