"""Answers as a recording writes them: the probabilities alone, or just the sure answer."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.protocol.answers import Answer, ChoiceAnswer, NoulAnswer, ScoreAnswer
from decidedly.protocol.questions import Choice, Question, Score

Key = TypeVar("Key", str, int)

_ROUNDING = 0.005  # half of the last decimal that Jev shows
_LEAST_SLACK = 0.02


def written(answer: Answer, question: Question) -> object:
    """Options stand in the question's order, since Jev's own changes from reply to reply."""
    if isinstance(answer, NoulAnswer):
        return answer.noul
    if isinstance(answer, ScoreAnswer):
        return [share for _, share in sorted(answer.probabilities.items())]
    assert isinstance(question, Choice)
    return {option: answer.probabilities[option] for option in question.criteria}


def answers_from(given: Mapping[str, Any], questions: Mapping[str, Question]) -> dict[str, Answer]:
    if stray := [name for name in given if name not in questions]:
        raise InputError(f"{quoted(stray[0])} is answered, but is not among the questions")
    answers = {}
    for name, question in questions.items():
        if name not in given:
            raise InputError(f"the question {quoted(name)} has no answer")
        try:
            answers[name] = _answer(given[name], question)
        except InputError as error:
            raise InputError(f"the answer to {quoted(name)}: {error}") from error
    return answers


def _answer(given: Any, question: Question) -> Answer:
    if isinstance(question, Choice):
        return _choice(given, question)
    if isinstance(question, Score):
        return _score(given, question)
    return NoulAnswer(noul=_probability(float(given) if isinstance(given, bool) else given))


def _choice(given: Any, question: Choice) -> ChoiceAnswer:
    if not isinstance(given, str | dict):
        raise InputError("give an option's name, or an object of probabilities by name")
    shares = {given: 1.0} if isinstance(given, str) else given
    return ChoiceAnswer(probabilities=_distribution(shares, list(question.criteria)))


def _score(given: Any, question: Score) -> ScoreAnswer:
    levels = question.criteria
    if isinstance(given, list) and len(given) == len(levels):
        shares = dict(enumerate(given))
    elif type(given) is int:
        shares = {given: 1.0}
    elif given in levels:
        shares = {levels.index(given): 1.0}
    else:
        raise InputError(f"give a level, its index, or a list of {len(levels)} probabilities")
    probabilities = _distribution(shares, range(len(levels)))
    return ScoreAnswer(probabilities=probabilities, legend=dict(enumerate(levels)))


def _distribution(shares: Mapping[Key, Any], offered: Sequence[Key]) -> dict[Key, float]:
    whole = {option: _probability(shares.get(option, 0)) for option in offered}
    if stray := [option for option in shares if option not in whole]:
        raise InputError(f"{quoted(stray[0])} is not among {quoted(list(offered))}")
    total = sum(whole.values())
    if not total or round(abs(total - 1), 6) > max(_LEAST_SLACK, _ROUNDING * len(whole)):
        raise InputError(f"its probabilities sum to {total:.3g}, not 1")
    return whole


def _probability(given: Any) -> float:
    if type(given) not in (int, float) or not 0 <= given <= 1.0001:  # as `Probability` allows
        raise InputError(f"{quoted(given)} is not a probability, a number from 0 to 1")
    return float(given)
