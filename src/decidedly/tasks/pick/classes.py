"""Takes the fields from a user's class, and lets that class validate what was picked."""

import json
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import ErrorDetails, core_schema

from decidedly.errors import InputError
from decidedly.tasks.pick.fields import Picked
from decidedly.tasks.pick.schema import MEMBER_NAMES, fields_of


class UserClass:
    """Wraps a Pydantic model, a dataclass or any other class that Pydantic can describe."""

    def __init__(self, given: type) -> None:
        try:
            self._adapter = TypeAdapter[Any](given)
            self.schema = self._adapter.json_schema(schema_generator=_WithMemberNames)
        except PydanticUserError as error:
            raise InputError(f"Pydantic cannot describe {given.__name__}.") from error
        # The schema is only a likeness of the class: it lacks a pattern's flags, for example.
        self.fields = fields_of(self.schema, given.__name__, with_limits=False)

    def validated(self, picks: dict[str, Picked]) -> tuple[dict[str, Picked], Any, str | None]:
        """Return the picks less the values that the class refuses, and an instance or None.

        The last result is the class's reason, if it refused the values as a whole.
        """
        # An absent field that may not be null keeps its default.
        values = {
            field.name: picks[field.name].value
            for field in self.fields
            if field.nullable or picks[field.name].value is not None
        }
        try:
            return picks, self._adapter.validate_json(json.dumps(values)), None
        except ValidationError as error:
            problems = error.errors()
        except Exception as error:  # a user's validator may raise anything, as on comparing None
            return picks, None, f"A validator raised {type(error).__name__}: {error}"
        refused = {}
        for problem in problems:
            name = str(problem["loc"][0]) if problem["loc"] else ""
            if values.get(name) is not None:
                refused[name] = picks[name].refused(_sentence(problem))
        if refused:
            return self.validated(picks | refused)
        reasons = (_sentence(problem) for problem in problems if problem["type"] != "missing")
        return picks, None, next(reasons, None)


class _WithMemberNames(GenerateJsonSchema):
    """Keeps the names of an Enum's members, which often say more than their values."""

    def enum_schema(self, schema: core_schema.EnumSchema) -> JsonSchemaValue:
        names = [member.name for member in schema["members"]]
        return super().enum_schema(schema) | {MEMBER_NAMES: names}


def _sentence(problem: ErrorDetails) -> str:
    return problem["msg"].removeprefix("Value error, ").removesuffix(".") + "."
