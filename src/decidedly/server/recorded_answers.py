"""Answers as a recording holds them: the probabilities alone, or just the one certain answer."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.protocol.answers import Answer, ChoiceAnswer, NoulAnswer, ScoreAnswer
from decidedly.protocol.questions import Choice, Question, Score

# A Choice's options go by name, and a Score's levels by index.
Key = TypeVar("Key", str, int)

# Jev rounds each probability to two decimals, so a sum may be off by this much for each.
_ROUNDING = 0.005
_MIN_SUM_TOLERANCE = 0.02
# A server that sums in float32 can land a little above 1, and `Probability` allows that too.
_MAX_PROBABILITY = 1.0001


def format_answer(answer: Answer, question: Question) -> object:
    """Return an answer's probabilities, in the question's order, since Jev's own order varies."""
    if isinstance(answer, NoulAnswer):
        return answer.noul
    if isinstance(answer, ScoreAnswer):
        return [answer.probabilities[level] for level in sorted(answer.probabilities)]
    assert isinstance(question, Choice)
    return {option: answer.probabilities[option] for option in question.criteria}


def parse_answers(given: Mapping[str, Any], questions: Mapping[str, Question]) -> dict[str, Answer]:
    """Return the answers that a line gives, which must be one for each of its questions."""
    for name in given:
        if name not in questions:
            raise InputError(f"{quoted(name)} is answered, but is not among the questions")
    answers = {}
    for name, question in questions.items():
        if name not in given:
            raise InputError(f"the question {quoted(name)} has no answer")
        try:
            answers[name] = _parse_answer(given[name], question)
        except InputError as error:
            raise InputError(f"the answer to {quoted(name)}: ", error) from error
    return answers


def _parse_answer(given: Any, question: Question) -> Answer:
    if isinstance(question, Choice):
        return _parse_choice(given, question)
    if isinstance(question, Score):
        return _parse_score(given, question)
    if isinstance(given, bool):
        return NoulAnswer(noul=float(given))
    return NoulAnswer(noul=_parse_probability(given))


def _parse_choice(given: Any, question: Choice) -> ChoiceAnswer:
    if not isinstance(given, str | dict):
        raise InputError("give an option's name, or an object of probabilities by name")
    by_option = {given: 1.0} if isinstance(given, str) else given
    return ChoiceAnswer(probabilities=_parse_distribution(by_option, list(question.criteria)))


def _parse_score(given: Any, question: Score) -> ScoreAnswer:
    levels = question.criteria
    if isinstance(given, list) and len(given) == len(levels):
        by_index = dict(enumerate(given))
    elif type(given) is int:
        by_index = {given: 1.0}
    elif given in levels:
        by_index = {levels.index(given): 1.0}
    else:
        raise InputError(f"give a level, its index, or a list of {len(levels)} probabilities")
    probabilities = _parse_distribution(by_index, range(len(levels)))
    return ScoreAnswer(probabilities=probabilities, legend=dict(enumerate(levels)))


def _parse_distribution(given: Mapping[Key, Any], offered: Sequence[Key]) -> dict[Key, float]:
    """Return a probability for each offered key. One that is not given has probability 0."""
    probabilities = {key: _parse_probability(given.get(key, 0)) for key in offered}
    for key in given:
        if key not in probabilities:
            raise InputError(f"{quoted(key)} is not among {quoted(list(offered))}")
    total = sum(probabilities.values())
    tolerance = max(_MIN_SUM_TOLERANCE, _ROUNDING * len(probabilities))
    if total == 0 or round(abs(total - 1), 6) > tolerance:
        raise InputError(f"its probabilities sum to {total:.3g}, not 1")
    return probabilities


def _parse_probability(given: Any) -> float:
    if type(given) not in (int, float) or not 0 <= given <= _MAX_PROBABILITY:
        raise InputError(f"{quoted(given)} is not a probability, a number from 0 to 1")
    return float(given)
