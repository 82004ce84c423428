"""Puts a taught file to use, for every function and command that takes one."""

import logging
import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from decidedly.checks import quoted
from decidedly.errors import InputError, Setting
from decidedly.models.model import Model, as_model
from decidedly.models.resolving import Needs, ResolvedModel, resolve
from decidedly.protocol.questions import Choice, Content
from decidedly.tasks.ask.answering import AccuracyTarget
from decidedly.tasks.ask.question_set import Questions

if TYPE_CHECKING:
    from decidedly.teaching.taught import Taught

_log = logging.getLogger(__name__)


def read_taught(path: str | Path | None) -> "Taught | None":
    """Read the taught file, if one was given. Only then is numpy imported."""
    if path is None:
        return None
    from decidedly.teaching.taught import Taught

    return Taught.read(path)


def warn_if_taught_on(taught: "Taught | None", states: Iterable[Content | None]) -> None:
    """Warn if any of the states that an evaluation scores was among a taught file's labels."""
    if taught and any(seen := taught.among_labels(states)):
        _log.warning(
            "%s of these %s cases were among the labels that %s was taught on, so the figures "
            "flatter it.",
            f"{sum(seen):,}",
            f"{len(seen):,}",
            taught.source,
        )


def resolve_judge(
    model: Model | str | None,
    asked: Questions | None,
    taught: "Taught | None",
    *,
    writers: bool = False,
    hosted: bool = True,
    think: bool = False,
) -> ResolvedModel:
    """Resolve the model that is to answer these questions, with what it was taught.

    `asked` is None where the questions are not known beforehand, as on a server.
    """
    model = as_model(model)
    if think:
        model = replace(model, think=True)
    overlay = taught.for_run(asked, judge_named=model.name is not None) if taught else None
    only_choices = all(isinstance(question, Choice) for question in (asked or {}).values())
    needs: Needs = "choices" if only_choices else "any question"
    return resolve(model, needs=needs, writers=writers, hosted=hosted, overlay=overlay)


def accuracy_target(
    taught: "Taught | None",
    accuracy: float | str | None,
    asked: Questions | None,
    tell: Callable[[str], None] = _log.info,
) -> AccuracyTarget | None:
    """Return the rule that marks answers sure, if an accuracy was asked for.

    `tell` is given a line on each question's threshold. A question that has none is warned of.
    """
    if accuracy is None:
        return None
    level = accuracy_level(accuracy)
    if taught is None:
        raise InputError(
            Setting("accuracy"),
            " needs ",
            Setting("taught"),
            ", whose labels say which answers to trust.",
        )
    if not taught.knows_strangers:
        _log.warning(
            "%s is from an earlier release, and must be taught again to know strangers. Until "
            "then, a text unlike the labelled ones may be marked sure.",
            taught.source,
        )
    for name, question in (asked or taught.questions).items():
        threshold, message = taught.explain(name, question, level)
        if threshold:
            tell(message)
        else:
            _log.warning(message)
    return taught.accuracy_target(level)


def accuracy_level(given: float | str) -> float:
    """Return an accuracy that was given as 0.95, 95 or "95%" as a share between 0 and 1."""
    text = str(given).strip()
    try:
        level = float(text.removesuffix("%"))
    except ValueError:
        level = math.nan
    if text.endswith("%") or level > 1:
        level /= 100
    if not 0 < level < 1:
        raise InputError(
            Setting("accuracy"), f" takes a share below 100%, such as 95%, not {quoted(given)}."
        )
    return level
