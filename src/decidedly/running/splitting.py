"""Fits a request to a model's limits, and puts the answers back together."""

import math
import sys

from decidedly.errors import Setting, TooLongError
from decidedly.lockstep import together
from decidedly.protocol.answers import Answer, ChoiceAnswer, Response, Usage
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Choice, Content, Question, Request
from decidedly.protocol.tokens import content_tokens, question_tokens
from decidedly.tasks.task import Task

# The token count is an estimate, so a split request leaves room for its error.
_SHARE_FILLED = 0.9
# For the same reason, a state is refused unsent only if it is this far past the limit.
_CLEAR_EXCESS = 1.15
# Half of the last decimal that Jev shows: a rounded zero still has some chance.
_ROUNDING = 0.005


def fitted_round(requests: list[Request], limits: Limits, *, hosted: bool) -> Task[list[Response]]:
    """Answer each request of a round through requests that are within `limits`.

    A `hosted` model is spared a state that is clearly too long. A local one counts for itself.
    """
    if hosted:
        for request in requests:
            _check_state(request.state, limits)
    return together(fitted(request, limits) for request in requests)


def fitted(request: Request, limits: Limits) -> Task[Response]:
    """Answer a request of any size through requests that are within `limits`.

    A Choice with too many options is played as heats and a final among their winners. That is
    exact if the odds between two options do not depend on the others. The response's usage is that
    of all the requests together.
    """
    heats = {name: _heats(question, limits.options) for name, question in request.questions.items()}
    if all(len(parts) == 1 for parts in heats.values()):
        return (yield from _in_parts(request, limits))
    names = {
        name: [f"{number}.{part}" for part in range(len(heats[name]))]
        for number, name in enumerate(heats)
    }
    questions = {
        id_: part for name in heats for id_, part in zip(names[name], heats[name], strict=True)
    }
    response = yield from _in_parts(Request(state=request.state, questions=questions), limits)
    finals: list[Response] = []

    def combine(name: str) -> Task[Answer]:
        question = request.questions[name]
        if len(heats[name]) == 1 or not isinstance(question, Choice):
            return response.answers[names[name][0]]
        results = [response.choice(id_) for id_ in names[name]]
        winners = {heat.choice: question.criteria[heat.choice] for heat in results}
        asked: dict[str, Question] = {"final": question.model_copy(update={"criteria": winners})}
        final = yield from fitted(Request(state=request.state, questions=asked), limits)
        finals.append(final)
        return _merged(question, results, final.choice("final"))

    answers = yield from together(combine(name) for name in heats)
    return Response(
        model=response.model,
        answers=dict(zip(heats, answers, strict=True)),
        usage=_total_usage([response, *finals]),
    )


def _check_state(state: Content, limits: Limits) -> None:
    """Refuse a state that is too long by itself, since no split can help it."""
    if (tokens := content_tokens(state)) > limits.context_tokens * _CLEAR_EXCESS:
        raise TooLongError(
            f"The text has about {tokens:,.0f} tokens, and the model takes "
            f"{limits.context_tokens:,}. Shorten it, or raise ",
            Setting("max_context_tokens"),
            " if it takes more.",
        )


def halved(request: Request) -> Task[Response] | None:
    """Return a task that answers a request as two smaller ones, or None if it cannot be split."""
    first, *others = request.questions.values()
    options = len(first.criteria) if isinstance(first, Choice) else 0
    if others:
        return fitted(request, Limits(options=sys.maxsize, questions=(len(others) + 2) // 2))
    if options > 2:
        return fitted(request, Limits(options=(options + 1) // 2, questions=1))
    return None


def _heats(question: Question, most: int) -> list[Question]:
    """Deal a Choice's options out to as few Choices as can hold them."""
    if not isinstance(question, Choice) or len(question.criteria) <= most:
        return [question]
    options = list(question.criteria.items())
    count = math.ceil(len(options) / most)
    dealt = [dict(options[start::count]) for start in range(count)]
    return [question.model_copy(update={"criteria": criteria}) for criteria in dealt]


def _merged(question: Choice, heats: list[ChoiceAnswer], final: ChoiceAnswer) -> ChoiceAnswer:
    """Return the answer over all options, with each heat scaled by its winner's final share."""
    won = {heat.choice: heat.probabilities for heat in heats}
    weights = {
        option: final.probabilities[winner] * probability / max(heat[winner], _ROUNDING)
        for winner, heat in won.items()
        for option, probability in heat.items()
    }
    total = sum(weights.values()) or 1.0
    return ChoiceAnswer(
        probabilities={option: weights[option] / total for option in question.criteria},
        reason=final.reason,
    )


def _in_parts(request: Request, limits: Limits) -> Task[Response]:
    """Answer a request through as many as the limits on questions and tokens call for."""
    room = limits.request_tokens * _SHARE_FILLED - content_tokens(request.state)
    parts: list[dict[str, Question]] = [{}]
    used = 0.0
    for name, question in request.questions.items():
        tokens = question_tokens(question)
        if parts[-1] and (len(parts[-1]) == limits.questions or used + tokens > room):
            parts.append({})
            used = 0.0
        parts[-1][name] = question
        used += tokens
    responses = yield [request.model_copy(update={"questions": part}) for part in parts]
    if len(responses) == 1:
        return responses[0]
    answers = {name: answer for response in responses for name, answer in response.answers.items()}
    return Response(model=responses[0].model, answers=answers, usage=_total_usage(responses))


def _total_usage(responses: list[Response]) -> Usage:
    return sum((response.usage for response in responses), Usage(input_tokens=0, output_tokens=0))
