"""The System One wire format, which Jev and its official SDK speak."""

from typing import Any

from pydantic import ValidationError

from decidedly.protocol.answers import Response
from decidedly.protocol.questions import Request
from decidedly.server.api_errors import ApiError, invalid
from decidedly.server.wire_format import ReplyWriter, WireFormat

# Other unknown fields are ignored. To ignore these would be to answer about a part of the input.
_IMAGE_FIELDS = ("images", "assets")
_JEV_DECIMALS = 2


def _read_request(content: Any) -> tuple[Request, ReplyWriter]:
    try:
        request = Request.model_validate(content)
    except ValidationError as error:
        problem = error.errors(include_url=False, include_input=False)[0]
        raise invalid(problem["loc"], problem["msg"], problem["type"]) from error
    for field in _IMAGE_FIELDS:
        if content.get(field):
            raise invalid([field], "This server reads text, not images", "extra_forbidden")
    return request, _write_reply


def _write_reply(response: Response) -> dict[str, Any]:
    """Where probabilities come in hundredths, as Jev's do, round what is derived from them too."""
    body = response.model_dump(mode="json")
    for answer in body["answers"].values():
        probabilities = answer.get("probabilities", {}).values()
        if all(probability == round(probability, _JEV_DECIMALS) for probability in probabilities):
            for derived in answer.keys() & {"score", "confidence"}:
                answer[derived] = round(answer[derived], _JEV_DECIMALS)
    return body


def _write_error(error: ApiError) -> dict[str, Any]:
    if error.place is None:
        return {"detail": {"error_type": error.error_type, "message": error.message}}
    problem = {"loc": ["body", *error.place], "msg": error.message, "type": error.error_type}
    return {"detail": [problem]}


SYSTEM_ONE = WireFormat("/v1/systemone", _read_request, _write_error)
