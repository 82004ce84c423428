"""The sentence encoders that help `local:` and `logprobs:` models to choose from a menu."""

import logging
from collections.abc import Sequence

from decidedly.errors import DecidedlyError
from decidedly.progress import Progress, quietly
from decidedly.readouts.plain.similarity import TextEncoder

_log = logging.getLogger(__name__)


class MenuEncoders:
    """Loads each encoder when a menu first needs it, and warns once of one that cannot be had."""

    def __init__(self, progress: Progress = quietly) -> None:
        self._progress = progress
        self._loaded: dict[str, TextEncoder | None] = {}

    def __call__(self, text: str = "", options: Sequence[str] = ()) -> TextEncoder | None:
        """Return the encoder for the language of a text and its options, which may be English."""
        from decidedly.encoders.by_language import encoder_for
        from decidedly.encoders.encoder import shared_encoder

        source = encoder_for(text, options)
        if source not in self._loaded:
            try:
                self._loaded[source] = shared_encoder(source, self._progress)
            except DecidedlyError as error:
                self._loaded[source] = None
                _log.warning(f"Choices are judged less well without a sentence encoder. {error}")
        return self._loaded[source]
