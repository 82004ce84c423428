"""The sentence encoder that helps `local:` and `logprobs:` models to choose from a menu."""

import logging

from decidedly.errors import DecidedlyError
from decidedly.progress import Progress, quietly
from decidedly.readouts.plain.similarity import TextEncoder

_log = logging.getLogger(__name__)


def load_menu_encoder(progress: Progress = quietly) -> TextEncoder | None:
    """Load the default encoder, or warn and return None if it cannot be had."""
    from decidedly.encoders.encoder import Encoder

    try:
        return Encoder(progress=progress)
    except DecidedlyError as error:
        _log.warning(
            "Long menus are judged less well without the sentence encoder, which "
            f"`decidedly models fetch` brings with any model. {error}"
        )
        return None
