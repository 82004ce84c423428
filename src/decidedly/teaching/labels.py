"""A user's labels, by question, from a table or from the cases of a menu."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.protocol.questions import Content, Question
from decidedly.tables.cases import LabelledCase
from decidedly.tasks.ask.answering import checked_state
from decidedly.tasks.ask.question_set import Questions
from decidedly.tasks.choose.decision import whole_questions
from decidedly.tasks.choose.menu import Menu

_log = logging.getLogger(__name__)


class Label(NamedTuple):
    place: str
    state: Content
    accepted: tuple[str, ...]  # the case of a menu may accept several values


@dataclass(frozen=True)
class Labelled:
    question: Question
    labels: list[Label] = field(default_factory=list)
    shortlisted: bool = False


def labels_of_cases(
    cases: Iterable[LabelledCase], shared: Questions | None, menu: Menu | None = None
) -> dict[str, Labelled]:
    found = _fields(menu) if menu else {name: Labelled(it) for name, it in (shared or {}).items()}
    unusable = []
    for case in cases:
        try:
            state = checked_state(case.state)
        except InputError as error:
            unusable.append(f"{case.place}: {error}")
            continue
        for name, label in case.labels.items():
            labelled = found.setdefault(name, Labelled(case.questions[name]))
            if labelled.question != case.questions[name]:
                raise InputError(
                    f"{case.place} has another question under the name {quoted(name)}. "
                    "teach needs many labels for one question; give each its own name."
                )
            labelled.labels.append(Label(case.place, state, (label,)))
    if unusable:
        _log.warning("Labelled rows left out: %d. The first is %s", len(unusable), unusable[0])
    return _with_labels(found)


def labels_of_menu(
    menu: Menu, cases: Iterable[tuple[str, Content, Mapping[str, Sequence[str]]]]
) -> dict[str, Labelled]:
    """Each case is a place, an intent, and the values that would grant it."""
    found = _fields(menu)
    for place, intent, expected in cases:
        for name in expected.keys() & found.keys():
            if accepted := sorted(menu.fields[name].options.keys() & set(expected[name])):
                found[name].labels.append(Label(place, intent, tuple(accepted)))
    return _with_labels(found)


def _fields(menu: Menu) -> dict[str, Labelled]:
    return {
        name: Labelled(question, shortlisted=menu.fields[name].shortlist is not None)
        for name, question in whole_questions(menu).items()
    }


def _with_labels(found: Mapping[str, Labelled]) -> dict[str, Labelled]:
    if not (kept := {name: it for name, it in found.items() if it.labels}):
        raise InputError("There is no label with a text to learn from.")
    if bare := [quoted(name) for name in found if name not in kept]:
        _log.warning("Not taught, for want of any label: %s.", ", ".join(bare))
    return kept
