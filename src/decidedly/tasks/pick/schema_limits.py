"""Checks a value against a JSON Schema's bounds, lengths and pattern."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

import pydantic

from decidedly.checks import quoted
from decidedly.errors import InputError, first_problem
from decidedly.tasks.pick.fields import FieldValue

_BOUNDS = {
    "minimum": "ge",
    "maximum": "le",
    "exclusiveMinimum": "gt",
    "exclusiveMaximum": "lt",
    "multipleOf": "multiple_of",
}
_LENGTHS = {"minLength": "min_length", "maxLength": "max_length", "pattern": "pattern"}
_COUNTS = {"minItems": "min_length", "maxItems": "max_length"}
# For each JSON type: its Python type, and Pydantic's name for each keyword that limits it.
_LIMITS = {
    "string": (str, _LENGTHS),
    "integer": (float, _BOUNDS),
    "number": (float, _BOUNDS),
    "array": (list, _COUNTS),
}
# Pydantic's own engine knows \p{L}, and only Python's can look ahead.
_REGEX_ENGINES: tuple[Literal["rust-regex", "python-re"], ...] = ("rust-regex", "python-re")


def validator(
    item_schema: Mapping[str, Any], list_schema: Mapping[str, Any]
) -> Callable[[FieldValue], str | None]:
    """Return a function that says what is wrong with a value or a list of them, if anything is."""
    item_adapter, list_adapter = _adapter(item_schema), _adapter(list_schema)

    def validate(value: FieldValue) -> str | None:
        try:
            list_adapter.validate_python(value)
            for item in value if isinstance(value, list) else [value]:
                item_adapter.validate_python(item)
        except pydantic.ValidationError as error:
            return f"{first_problem(error)}."
        return None

    return validate


def _adapter(schema: Mapping[str, Any]) -> pydantic.TypeAdapter[object]:
    python_type, names = _LIMITS.get(schema.get("type", "string"), (object, {}))
    limits = {name: schema[keyword] for keyword, name in names.items() if keyword in schema}
    if not limits:
        return pydantic.TypeAdapter(object)
    for engine in _REGEX_ENGINES:
        try:
            limited: Any = Annotated[python_type, pydantic.Field(**limits)]
            return pydantic.TypeAdapter(limited, config={"regex_engine": engine})
        except Exception as error:  # pydantic's core and `re` each have errors of their own
            cause = error
    raise InputError(f"its limits are unusable: {quoted(list(limits.values()))}") from cause
