"""The wire format of OpenAI's Decisions API, which the official `openai` client speaks."""

import json
from functools import partial
from typing import Any

from pydantic import ValidationError

from decidedly.protocol import openai_decisions as wire
from decidedly.protocol.answers import Answer, ChoiceAnswer, NoulAnswer, Response, ScoreAnswer
from decidedly.protocol.questions import Choice, Content, Noul, Question, Request, Score
from decidedly.server.api_errors import ApiError, invalid
from decidedly.server.wire_format import ReplyWriter, WireFormat


def _read_request(content: Any) -> tuple[Request, ReplyWriter]:
    try:
        asked = wire.DecisionRequest.model_validate(content)
    except ValidationError as error:
        problems = error.errors(include_url=False, include_input=False)
        # Each arm of a union adds a problem, and the one that got deepest is the telling one.
        problem = max(problems, key=lambda problem: len(problem["loc"]))
        message = problem["msg"]
        if any(each.get("ctx", {}).get("tag") == "input_image" for each in problems):
            message = "This server reads text, not images"
        raise invalid(problem["loc"][:1], message, problem["type"]) from error
    questions = dict(zip(_question_ids(asked), map(_question, asked.questions), strict=True))
    return Request(state=_state(asked), questions=questions), partial(_write_reply, asked)


def _question_ids(asked: wire.DecisionRequest) -> list[str]:
    """Return the questions' names if those tell them apart, and otherwise their positions."""
    names = [question.name for question in asked.questions if question.name]
    if len(set(names)) == len(asked.questions):
        return names
    return [str(position) for position in range(len(asked.questions))]


def _state(asked: wire.DecisionRequest) -> Content:
    """Return what a lone user message holds, or else the conversation as a list of its turns."""
    if isinstance(asked.input, str):
        return asked.input
    match asked.input:
        case [wire.InputMessage(role="user") as message]:
            return _content(message.content)
    return [
        {"role": item.role, "content": _content(item.content)}
        if isinstance(item, wire.InputMessage)
        else item.model_dump(exclude_none=True)
        for item in asked.input
    ]


def _content(parts: str | list[wire.Part]) -> Content:
    if isinstance(parts, str):
        return parts
    contents = [_part_content(part) for part in parts]
    if len(contents) == 1:
        return contents[0]
    texts = [content for content in contents if isinstance(content, str)]
    return "\n".join(texts) if len(texts) == len(contents) else contents


def _part_content(part: wire.Part) -> Content:
    if isinstance(part, wire.JsonPart):
        return part.data
    return part.text if isinstance(part, wire.TextPart) else part.refusal


def _question(question: wire.DecisionQuestion) -> Question:
    instructions = _content(question.instructions)
    if isinstance(question, wire.ChoiceQuestion):
        descriptions = [choice.description for choice in question.choices]
        options = dict(zip(_option_names(question), descriptions, strict=True))
        return Choice(instructions=instructions, criteria=dict(options))
    if isinstance(question, wire.ScoreQuestion):
        levels: list[Content] = [
            f"{level.label}: {level.description}" if level.description else level.label
            for level in question.levels
        ]
        return Score(instructions=instructions, criteria=levels)
    return Noul(instructions=instructions)


def _option_names(question: wire.ChoiceQuestion) -> list[str]:
    """Name each value. Where a text would be taken for a boolean, all are spelled as JSON."""
    values = [choice.value for choice in question.choices]
    names = [value if isinstance(value, str) else json.dumps(value) for value in values]
    if len(set(names)) < len(names):
        return [json.dumps(value, ensure_ascii=False) for value in values]
    return names


def _write_reply(asked: wire.DecisionRequest, response: Response) -> dict[str, Any]:
    results = [
        _result(question, response.answers[question_id])
        for question, question_id in zip(asked.questions, _question_ids(asked), strict=True)
    ]
    read, written = response.usage.input_tokens or 0, response.usage.output_tokens or 0
    usage = wire.DecisionUsage(
        input_tokens=read, output_tokens=written, total_tokens=read + written
    )
    return wire.DecisionReply(model=response.model, answers=results, usage=usage).model_dump()


def _result(question: wire.DecisionQuestion, answer: Answer) -> wire.DecisionResult:
    if isinstance(question, wire.ChoiceQuestion) and isinstance(answer, ChoiceAnswer):
        choices = dict(zip(_option_names(question), question.choices, strict=True))
        return wire.ChoiceResult(
            name=question.name,
            choice=choices[answer.choice].value,
            confidence=answer.confidence,
            probabilities=[
                wire.ValueProbability(value=choice.value, probability=answer.probabilities[name])
                for name, choice in choices.items()
            ],
        )
    if isinstance(question, wire.ScoreQuestion) and isinstance(answer, ScoreAnswer):
        return wire.ScoreResult(
            name=question.name,
            score=answer.score,
            confidence=answer.confidence,
            probabilities=[
                wire.LevelProbability(
                    value=number, label=level.label, probability=answer.probabilities[number]
                )
                for number, level in enumerate(question.levels)
            ],
        )
    assert isinstance(answer, NoulAnswer)
    return wire.PredicateResult(name=question.name, probability=answer.noul)


def _write_error(error: ApiError) -> dict[str, Any]:
    parameter = ".".join(map(str, error.place or ())) or None
    return {
        "error": {
            "message": f"{parameter}: {error.message}" if parameter else error.message,
            "type": "server_error" if error.is_server_error else "invalid_request_error",
            "param": parameter,
            "code": error.error_type,
        }
    }


OPENAI_DECISIONS = WireFormat("/v1/decisions", _read_request, _write_error)
