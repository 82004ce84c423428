"""Puts a taught file to use, for every function and command that takes one."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.models.model import Model
from decidedly.tasks.ask.answering import Promise
from decidedly.tasks.ask.question_set import Questions

if TYPE_CHECKING:
    from decidedly.teaching.taught import Taught

_log = logging.getLogger(__name__)


def read_taught(path: str | Path | None) -> "Taught | None":
    if path is None:
        return None
    from decidedly.teaching.taught import Taught

    return Taught.read(path)


def taught_model(model: Model, taught: "Taught | None", asked: Questions | None = None) -> Model:
    return taught.on(model, asked) if taught else model


def promise_of(
    taught: "Taught | None",
    accuracy: float | str | None,
    asked: Questions | None,
    tell: Callable[[str], None] = _log.info,
) -> Promise | None:
    """Warns of each question whose answers can never be marked sure."""
    if accuracy is None:
        return None
    level = accuracy_level(accuracy)
    if taught is None:
        raise InputError("--accuracy needs --taught, whose labels say which answers to trust.")
    for name, question in (asked or taught.questions).items():
        cut, line = taught.explain(name, question, level)
        (tell if cut else _log.warning)(line)
    return taught.promise(level)


def accuracy_level(given: float | str) -> float:
    """From 0.95, 95 or "95%"."""
    text = str(given).strip()
    try:
        level = float(text.removesuffix("%"))
    except ValueError:
        level = 0
    level /= 100 if text.endswith("%") or level > 1 else 1
    if not 0 < level < 1:
        raise InputError(f"--accuracy takes a share below 100%, such as 95%, not {quoted(given)}.")
    return level
