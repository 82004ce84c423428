"""Says which columns `ask` adds to a table, and works out their cells from the stored answers."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.protocol.questions import Noul, Question, Score
from decidedly.tasks.ask.answering import (
    AccuracyTarget,
    Answered,
    with_sure_marks,
    with_tags_joined,
)
from decidedly.tasks.ask.question_set import NO, YES, Questions, outcomes
from decidedly.tasks.ask.tags import tag_noul

_DECIMALS = 4
_FROM_JEV = "from Jev"

_log = logging.getLogger(__name__)


def stored_cells(answers: Mapping[str, Answered]) -> dict[str, Any]:
    """Return a row's answers as they are stored, with each tag still a Noul of its own."""
    cells: dict[str, Any] = {}
    for name, answer in answers.items():
        cells[f"{name}_answer"] = answer.outcome
        cells[f"{name}_probability"] = answer.probability
        cells[f"{name}_probabilities"] = answer.probabilities
        if answer.familiar:
            cells[f"{name}_familiar"] = True
        if answer.reason is not None:
            cells[f"{name}_reason"] = answer.reason
        if answer.from_jev:
            cells[_FROM_JEV] = True
    return cells


def recalled_answer(name: str, question: Question, stored: Mapping[str, Any]) -> Answered:
    """Return the answer to a question that a row's `stored_cells` hold.

    A journal kept only the answer's own probability, so the others may be missing.
    """
    outcome, probability = stored[f"{name}_answer"], stored[f"{name}_probability"]
    probabilities = stored.get(f"{name}_probabilities", {})
    if isinstance(question, Noul) and not probabilities:
        other = round(1 - probability, _DECIMALS)
        yes, no = (probability, other) if outcome == YES else (other, probability)
        probabilities = {YES: yes, NO: no}
    return Answered.model_construct(
        value=outcome == YES if isinstance(question, Noul) else outcome,
        probability=probability,
        probabilities=probabilities,
        familiar=stored.get(f"{name}_familiar", False),
        from_jev=stored.get(_FROM_JEV, False),
        reason=stored.get(f"{name}_reason"),
    )


class AnswerColumns:
    """The columns of a table's answers. With `every_outcome`, each outcome has one of its own."""

    def __init__(
        self, target: AccuracyTarget | None, *, every_outcome: bool, reasons: bool = False
    ) -> None:
        self._reasons = reasons
        self._target = target
        self._every_outcome = every_outcome
        self._has_warned = False

    def names(self, question_sets: Iterable[Questions]) -> list[str]:
        """Return the columns that some questions need, with those of one question together."""
        parts_by_question: dict[str, dict[str, None]] = {}
        for questions in question_sets:
            for name, question in questions.items():
                owner, parts = self._parts(name, question)
                parts_by_question.setdefault(owner, {}).update(dict.fromkeys(parts))
        owners: dict[str, str] = {}
        for owner, its_parts in parts_by_question.items():
            for column in (f"{owner}_{part}" for part in its_parts):
                if column in owners:
                    raise InputError(
                        f"The questions {quoted(owners[column])} and {quoted(owner)} would both "
                        f"fill the column {quoted(column)}; rename one."
                    )
                owners[column] = owner
        return list(owners)

    def cells(self, questions: Questions, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Return the cells of one row, given its questions and its `stored_cells`."""
        answers = {name: self._recalled(name, asked, stored) for name, asked in questions.items()}
        answers = with_sure_marks(answers, questions, self._target)
        cells: dict[str, Any] = {}
        for name, answer in with_tags_joined(answers, questions).items():
            cells[f"{name}_answer"] = answer.outcome
            cells[f"{name}_probability"] = answer.probability
            if answer.sure is not None:
                cells[f"{name}_sure"] = YES if answer.sure else NO
            question = questions.get(name)
            if isinstance(question, Noul):
                cells[f"{name}_yes"] = answer.probabilities[YES]
            elif isinstance(question, Score) and answer.probabilities:
                cells[f"{name}_score"] = _expected_level(answer.probabilities.values())
            if self._reasons:
                cells[f"{name}_reason"] = answer.reason
            if self._every_outcome:
                for outcome, probability in answer.probabilities.items():
                    cells[f"{name}_p_{outcome}"] = probability
        return cells

    def _parts(self, name: str, question: Question) -> tuple[str, list[str]]:
        """Return the name that a question's columns start with, and what follows it in each."""
        parts = ["answer", "probability"]
        if self._target:
            parts.append("sure")
        its_outcomes = outcomes(question)
        if tag := tag_noul(name, question):
            name, its_outcomes = tag.question, [tag.tag]
        elif isinstance(question, Noul):
            parts.append("yes")
        elif isinstance(question, Score):
            parts.append("score")
        if self._reasons:
            parts.append("reason")
        if self._every_outcome:
            parts += [f"p_{outcome}" for outcome in its_outcomes]
        return name, parts

    def _recalled(self, name: str, question: Question, stored: Mapping[str, Any]) -> Answered:
        """Return a stored answer, and warn once if a column will be empty for lack of its odds."""
        answer = recalled_answer(name, question, stored)
        needs_all = self._every_outcome or isinstance(question, Score)
        if needs_all and not answer.probabilities and not self._has_warned:
            self._has_warned = True
            _log.warning(
                "Answers from version 0.1 kept only their own probability, so their scores and "
                "other probabilities are empty until they are asked anew."
            )
        return answer


def _expected_level(probabilities: Iterable[float]) -> float:
    """Return the mean level, counted from 0. Rounded probabilities need not add up to 1."""
    shares = list(probabilities)
    weighted = sum(level * share for level, share in enumerate(shares))
    return round(weighted / (sum(shares) or 1), _DECIMALS)
