"""Refuses a model that thinks before it answers even when its template is told not to.

The readouts take an answer from the very start of the reply. In such a model that is inside the
thought, so its probabilities would look like answers and mean nothing.
"""

import re
from pathlib import Path

from jinja2 import TemplateError

from decidedly.engine.checkpoints.chat_template import ChatTemplate
from decidedly.errors import InputError

# Such as <think>, <thought>, <|thinking|>, <seed:think> and [THINK], with nothing after it.
_OPEN_THOUGHT = re.compile(
    r"[<\[]\|?(\w+:)?(think|thinking|thought|reasoning)\|?[>\]]\s*\Z", re.IGNORECASE
)


def check_template_does_not_think(checkpoint: Path, source: str) -> None:
    """Refuse a model whose chat template opens a thought for it, and leaves that open."""
    try:
        prompt = ChatTemplate(checkpoint).render([{"role": "user", "content": "Hello."}])
    except TemplateError:  # If it refuses the engine's own turns too, that is reported then.
        return
    check_reply_does_not_think(prompt, source)


def check_reply_does_not_think(text: str, source: str) -> None:
    """Refuse a model if `text`, which ends where its answer is due, ends by opening a thought."""
    if _OPEN_THOUGHT.search(text):
        raise InputError(
            f"{source} always thinks before it answers, so the embedded engine cannot read its "
            "answers. Use a model whose thinking can be switched off, or its instruct version."
        )
