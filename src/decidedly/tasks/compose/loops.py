"""Keeps a reply from going round in circles, as in "in the bag in the bag in the bag".

A model that is offered few words, or has nothing to say, finds its own last words likeliest. So
code refuses such a word, whatever its probability. Letter case is ignored.
"""

from collections.abc import Sequence

from decidedly.tasks.compose.words import folded

# No run of this many words may come twice. This is the usual n-gram blocking of text generation.
_UNIQUE_RUN_WORDS = 3


def would_loop(draft: Sequence[str], word: str) -> bool:
    """Tell whether a word would repeat the last one, or complete a run that the draft has."""
    if draft and folded(draft[-1]) == folded(word):
        return True
    return ends_in_repeated_run([*draft, word])


def ends_in_repeated_run(words: Sequence[str]) -> bool:
    """Tell whether the last three words also stand together earlier."""
    *earlier_starts, last_start = range(max(1, len(words) - _UNIQUE_RUN_WORDS + 1))
    folded_words = [folded(word) for word in words]
    last_run = folded_words[last_start:]
    return any(
        folded_words[start : start + _UNIQUE_RUN_WORDS] == last_run for start in earlier_starts
    )
