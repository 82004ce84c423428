"""The fields of a flat JSON Schema."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any

import pydantic

from decidedly.checks import check_spelling, quoted
from decidedly.errors import InputError, first_problem
from decidedly.names import Scalar, name_of
from decidedly.tasks.pick.fields import Field, FieldValue, Kind

_MOST_OPTIONS = 255
_MOST_NESTING = 8
_KEYWORDS = ("type", "format", "enum", "items", "description")
_BOUNDS = {
    "minimum": "ge",
    "maximum": "le",
    "exclusiveMinimum": "gt",
    "exclusiveMaximum": "lt",
    "multipleOf": "multiple_of",
}
_LENGTHS = {"minLength": "min_length", "maxLength": "max_length", "pattern": "pattern"}
_COUNTS = {"minItems": "min_length", "maxItems": "max_length"}
_LIMITS = {
    "string": (str, _LENGTHS),
    "integer": (float, _BOUNDS),
    "number": (float, _BOUNDS),
    "array": (list, _COUNTS),
}


def fields_of(schema: object, source: str) -> list[Field]:
    place = source
    try:
        root = _flattened(schema, schema)
        check_spelling(root, ("properties", "required"))
        properties, required = root.get("properties"), root.get("required", [])
        if not isinstance(properties, Mapping):
            raise InputError("expected a JSON Schema whose 'properties' name the fields")
        if not isinstance(required, list):
            raise InputError("'required' must list names of fields")
        for name in required:
            if not isinstance(name, str) or name not in properties:
                raise InputError(f"{quoted(name)} is required, and is not among the 'properties'")
        fields = []
        for name, given in properties.items():
            place = f"{source}, field {quoted(name)}"
            fields.append(_field(str(name), _flattened(given, schema), schema, name in required))
    except InputError as error:
        raise InputError(f"{place}: ", error, ".") from error
    return fields


def _field(name: str, own: Mapping[str, Any], root: object, required: bool) -> Field:
    many = own.get("type") == "array"
    each = _flattened(own.get("items", {}), root) if many else own
    kind, options = _kind(each)
    whole, item = _check(own) if many else _check({}), _check(each if not options else {})

    def validation_error(value: FieldValue) -> str | None:
        faults = [whole(value), *map(item, value if isinstance(value, list) else [value])]
        return next(filter(None, faults), None)

    title = str(own.get("title", ""))
    # Pydantic makes a title of every name.
    told = "" if _letters(title) == _letters(name) or own.get("enum") else title
    meaning = str(own.get("description") or each.get("description") or told).strip()
    nullable = bool(own.get("nullable"))
    return Field(
        name, meaning, kind, options, many, required and not nullable, nullable, validation_error
    )


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _kind(own: Mapping[str, Any]) -> tuple[Kind, dict[str, Scalar]]:
    check_spelling(own, _KEYWORDS)
    kind, form = own.get("type", "object" if "properties" in own else "string"), own.get("format")
    if kind in ("object", "array") or "prefixItems" in own:
        raise InputError("it is nested, and pick fills only a flat object")
    if (values := own.get("enum")) is not None:
        if not 1 <= len(values) <= _MOST_OPTIONS or not all(
            isinstance(it, Scalar) and name_of(it).strip() for it in values
        ):
            raise InputError(f"'enum' must list from 1 to {_MOST_OPTIONS} texts or numbers")
        return "option", {name_of(value): value for value in values}
    if kind == "boolean":
        return "option", {"yes": True, "no": False}
    if form in ("date-time", "duration"):
        raise InputError(f"the format {form} is not read; use a date, a time or a string")
    if kind not in ("string", "integer", "number"):
        raise InputError(f"its type is {quoted(kind)}; use string, integer, number or boolean")
    return form if kind == "string" and form in ("date", "time") else kind, {}


def _flattened(given: object, root: object, depth: int = 0) -> dict[str, Any]:
    """Without references and unions. `nullable` says that null was among the alternatives."""
    if not isinstance(given, Mapping):
        raise InputError(f'expected a schema such as {{"type": "string"}}, not {quoted(given)}')
    if depth > _MOST_NESTING:
        raise InputError("its references are nested too deeply")
    own = dict(given)
    if "$ref" in own:
        return _flattened(_referred(own.pop("$ref"), root), root, depth + 1) | own
    if "const" in own:
        own["enum"] = [own.pop("const")]
    if not isinstance(own.get("enum", []), list):
        raise InputError("'enum' must be a list")
    if None in own.get("enum", []):
        own |= {"enum": [it for it in own["enum"] if it is not None], "nullable": True}
    if isinstance(own.get("type"), list):
        own["anyOf"] = [{"type": kind or "null"} for kind in own.pop("type")]
    union = next((own.pop(key) for key in ("anyOf", "oneOf", "allOf") if key in own), None)
    if union is None:
        return own
    if not isinstance(union, list) or len(union) > _MOST_OPTIONS:
        raise InputError(f"its alternatives must be a list of at most {_MOST_OPTIONS}")
    # Unions within unions would multiply.
    parts = [_flattened(it, root, depth + _MOST_NESTING // 2) for it in union]
    real = [it for it in parts if it.get("type", "") not in ("null", None)]
    return _joined(real) | own | {"nullable": len(real) < len(parts) or own.get("nullable")}


def _joined(parts: list[dict[str, Any]]) -> dict[str, Any]:
    kinds = {str(it.get("type")): it for it in parts}
    if len(parts) == 1:
        return parts[0]
    if parts and all("enum" in it for it in parts):
        return {"enum": [value for it in parts for value in it["enum"]]}
    if "number" in kinds and kinds.keys() <= {"number", "integer", "string"}:  # as a Decimal is
        return kinds["number"]
    raise InputError("it must have one type, with or without null")


def _referred(reference: object, root: Any) -> object:
    first, *path = str(reference).split("/")
    for step in path:
        root = root.get(step) if isinstance(root, Mapping) else None
    if first != "#" or root is None:
        raise InputError(f"the reference {quoted(reference)} leads to nothing in this schema")
    return root


def _check(own: Mapping[str, Any]) -> Callable[[object], str | None]:
    """What is wrong with a value, by the schema's bounds, lengths and pattern."""
    kind, names = _LIMITS.get(own.get("type", "string"), (object, {}))
    limits = {ours: own[theirs] for theirs, ours in names.items() if theirs in own}
    if not limits:
        return lambda _: None
    try:
        limited: Any = Annotated[kind, pydantic.Field(**limits)]
        adapter = pydantic.TypeAdapter[object](limited, config={"regex_engine": "python-re"})
    except Exception as error:  # pydantic's core and `re` each have errors of their own
        raise InputError(f"its limits are unusable: {quoted(list(limits.values()))}") from error

    def validation_error(value: object) -> str | None:
        try:
            adapter.validate_python(value)
        except pydantic.ValidationError as error:
            return f"{first_problem(error)}."
        return None

    return validation_error
