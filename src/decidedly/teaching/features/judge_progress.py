"""Shows all that the judge reads in a run as one task, so that the time left is for all of it."""

from collections.abc import Iterable

from decidedly.progress import Progress
from decidedly.protocol.questions import Content
from decidedly.protocol.tokens import content_tokens

_ACTIVITY = "The judge's tokens, of the most that it may need"


class JudgeProgress:
    """Counts the tokens that the judge has read, out of those that it is allowed."""

    def __init__(self, progress: Progress, allowed_tokens: int) -> None:
        self._progress = progress
        self._allowed = allowed_tokens
        self._read = 0.0

    def add(self, texts: Iterable[Content], prompt_tokens: int) -> None:
        """Report that these texts were read, each with so many tokens of its prompt."""
        self._read += sum(content_tokens(text) + prompt_tokens for text in texts)
        self._progress(_ACTIVITY, min(self._read, self._allowed), self._allowed)
