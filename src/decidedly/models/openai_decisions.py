"""OpenAI's Decisions API as a decider."""

from typing import Self

import openai
from pydantic import ValidationError

from decidedly.checks import quoted
from decidedly.errors import RequestRefusedError, first_problem
from decidedly.models.endpoints import Endpoint
from decidedly.models.model import Model
from decidedly.models.openai_client import OpenAIClient
from decidedly.models.remote import RemoteDecider
from decidedly.progress import Progress
from decidedly.protocol import openai_decisions as wire
from decidedly.protocol.answers import (
    Answer,
    ChoiceAnswer,
    NoulAnswer,
    Response,
    ScoreAnswer,
    Usage,
)
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Choice, Content, Question, Request, Score, compact_json

# A predicate has no criteria, so the description of each side follows its instructions.
_SIDE_OPENINGS = {"true": "It is true when: ", "false": "It is false when: "}


class OpenAIDecider(RemoteDecider):
    """Asks an `openai:` model. A question that it declines to answer fails its whole request."""

    def __init__(self, model: Model) -> None:
        self._client = OpenAIClient(Endpoint.of(model), own_service=model.base_url is None)
        self._target = model.target
        limits = Limits(questions=wire.MAX_QUESTIONS)
        super().__init__(str(model.name), self._client.endpoint, limits)

    @classmethod
    async def open(cls, model: Model, progress: Progress) -> Self:
        """Return the model's decider. Nothing is sent yet."""
        return cls(model)

    async def aclose(self) -> None:
        """Close the connections."""
        await self._client.aclose()

    async def _send(self, request: Request) -> Response:
        try:
            reply = wire.DecisionReply.model_validate_json(await self._post(request))
        except ValidationError as error:
            raise self._unusable(first_problem(error)) from None
        if len(reply.answers) != len(request.questions):
            raise self._unusable(
                f"{len(reply.answers)} answers to {len(request.questions)} questions"
            )
        answers = {}
        for name, result in zip(request.questions, reply.answers, strict=True):
            if isinstance(result, wire.RefusalResult):
                raise RequestRefusedError(f"{self.name} declined to answer {quoted(name)}.")
            answers[name] = _answer(result)
        counts = reply.usage
        usage = Usage(input_tokens=counts.input_tokens, output_tokens=counts.output_tokens)
        return Response(model=reply.model, answers=answers, usage=usage)

    async def _post(self, request: Request) -> str:
        state = _text_or_parts(request.state)
        body = wire.DecisionRequest(
            model=self._target,
            input=state
            if isinstance(state, str)
            else [wire.InputMessage(role="user", content=state)],
            questions=[_question(question) for question in request.questions.values()],
        )
        async with self._client.call(compact_json(request.state)):
            try:
                return await self._client.post("/decisions", body.model_dump(exclude_none=True))
            except openai.APIStatusError as error:
                if isinstance(error, openai.RateLimitError):  # The client knows its two meanings.
                    raise
                raise self._refusal(error.status_code, error.body, request) from None


def _question(question: Question) -> wire.DecisionQuestion:
    """Convert a question that is in portable form. It gets no name, which the model might read."""
    instructions = _text_or_parts(question.instructions or "")
    if isinstance(question, Choice):
        choices = [
            wire.DescribedValue(value=name, description=str(description) if description else None)
            for name, description in question.criteria.items()
        ]
        return wire.ChoiceQuestion(instructions=instructions, choices=choices)
    if isinstance(question, Score):
        levels = [wire.DescribedLevel(label=str(level)) for level in question.criteria]
        return wire.ScoreQuestion(instructions=instructions, levels=levels)
    sides = [f"{_SIDE_OPENINGS[side]}{text}" for side, text in (question.criteria or {}).items()]
    if isinstance(instructions, str):
        return wire.PredicateQuestion(instructions="\n".join([instructions, *sides]))
    parts = [*instructions, *(wire.TextPart(text=side) for side in sides)]
    return wire.PredicateQuestion(instructions=parts)


def _text_or_parts(content: Content) -> str | list[wire.Part]:
    """Convert content. A JSON part holds only objects, so any other list is sent as JSON text."""
    if isinstance(content, str):
        return content
    if isinstance(content, dict) or (content and all(isinstance(item, dict) for item in content)):
        return [wire.JsonPart(data=content)]
    return compact_json(content)


def _answer(result: wire.PredicateResult | wire.ChoiceResult | wire.ScoreResult) -> Answer:
    if isinstance(result, wire.PredicateResult):
        return NoulAnswer(noul=result.probability)
    if isinstance(result, wire.ChoiceResult):
        options = {str(option.value): option.probability for option in result.probabilities}
        return ChoiceAnswer(probabilities=options)
    return ScoreAnswer(
        probabilities={level.value: level.probability for level in result.probabilities}
    )
