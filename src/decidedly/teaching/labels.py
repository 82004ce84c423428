"""Collects a user's labels by question, from a table or from the cases of a menu."""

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


class LabelledState(NamedTuple):
    """A state, with the outcomes that are right for it under one question."""

    place: str  # where the user can find it, such as "row 4"
    state: Content
    accepted: tuple[str, ...]  # one outcome, except that a menu's case may accept several
    drawn_at_random: bool = True  # only such labels give an estimate of accuracy


@dataclass(frozen=True)
class Labelled:
    """A question with all its labels, as the user gave them."""

    question: Question
    labels: list[LabelledState] = field(default_factory=list)
    shortlisted: bool = False  # it is a menu's field, of whose options `choose` offers only some


def labels_of_cases(
    cases: Iterable[LabelledCase], shared: Questions | None, menu: Menu | None = None
) -> dict[str, Labelled]:
    """Group the labels of a table's rows by the name of their question.

    The questions are the fields of `menu`, or else `shared`, and any that a row brings with it.
    """
    if menu:
        by_name = _menu_questions(menu)
    else:
        by_name = {name: Labelled(question) for name, question in (shared or {}).items()}
    unusable = []
    for case in cases:
        try:
            state = checked_state(case.state)
        except InputError as error:
            unusable.append(f"{case.place}: {error}")
            continue
        for name, label in case.labels.items():
            labelled = by_name.setdefault(name, Labelled(case.questions[name]))
            if labelled.question != case.questions[name]:
                raise InputError(
                    f"{case.place} has another question under the name {quoted(name)}. "
                    "teach needs many labels for one question; give each its own name."
                )
            labelled.labels.append(LabelledState(case.place, state, (label,), case.drawn_at_random))
    if unusable:
        _log.warning("Labelled rows left out: %d. The first is %s", len(unusable), unusable[0])
    return _drop_unlabelled_questions(by_name)


def labels_of_menu(
    menu: Menu, cases: Iterable[tuple[str, Content, Mapping[str, Sequence[str]]]]
) -> dict[str, Labelled]:
    """Group the labels of a menu's cases by the name of their field.

    Each case is a place, an intent, and for each field the values that would grant the intent.
    """
    by_name = _menu_questions(menu)
    for place, intent, expected in cases:
        for name in expected.keys() & by_name.keys():
            accepted = sorted(menu.fields[name].options.keys() & set(expected[name]))
            if accepted:
                by_name[name].labels.append(LabelledState(place, intent, tuple(accepted)))
    return _drop_unlabelled_questions(by_name)


def _menu_questions(menu: Menu) -> dict[str, Labelled]:
    """Return each field of a menu as a question that has no labels yet."""
    return {
        name: Labelled(question, shortlisted=menu.fields[name].shortlist is not None)
        for name, question in whole_questions(menu).items()
    }


def _drop_unlabelled_questions(by_name: Mapping[str, Labelled]) -> dict[str, Labelled]:
    """Return the questions that have a label, and warn of the others."""
    kept = {name: labelled for name, labelled in by_name.items() if labelled.labels}
    if not kept:
        raise InputError("There is no label with a text to learn from.")
    dropped = [quoted(name) for name in by_name if name not in kept]
    if dropped:
        _log.warning("Not taught, for want of any label: %s.", ", ".join(dropped))
    return kept
