"""Reads the fields of a flat JSON Schema."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from decidedly.checks import check_spelling, quoted
from decidedly.errors import InputError
from decidedly.names import Scalar, name_of
from decidedly.tasks.pick.fields import Kind, PickField
from decidedly.tasks.pick.schema_limits import validator

# JSON Schema cannot name or describe the values of an `enum`. Its tools agree on these keywords.
MEMBER_NAMES = "x-enum-varnames"
_MEMBER_KEYWORDS = (
    *(MEMBER_NAMES, "x-enumNames", "enumNames"),
    *("x-enum-descriptions", "enumDescriptions"),
)
# These two keys are added while a schema is flattened.
_OPTION_DESCRIPTIONS, _IS_DECIMAL = "decidedly:descriptions", "decidedly:decimal"

_MAX_OPTIONS = 255
_MAX_NESTING = 8
_MAX_OPTION_DESCRIPTION_CHARS = 500
_KEYWORDS = ("type", "format", "enum", "items", "description")


def fields_of(schema: object, source: str, *, with_limits: bool = True) -> list[PickField]:
    """Return a schema's fields, or refuse it in a message that begins with `source`."""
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
            field = _field(str(name), _flattened(given, schema), schema, with_limits)
            fields.append(replace(field, required=name in required and not field.nullable))
    except InputError as error:
        raise InputError(f"{place}: ", error, ".") from error
    return fields


def _field(name: str, schema: Mapping[str, Any], root: object, with_limits: bool) -> PickField:
    is_list = schema.get("type") == "array"
    item = _flattened(schema.get("items", {}), root) if is_list else schema
    kind, options = _kind_and_options(item)
    title = str(schema.get("title", ""))
    if _letters(title) == _letters(name) or schema.get("enum"):
        title = ""  # Pydantic makes a title of every field's name, and of every Enum's
    field = PickField(
        name,
        description=str(schema.get("description") or item.get("description") or title).strip(),
        kind=kind,
        options=options,
        option_descriptions=_option_descriptions(item),
        is_list=is_list,
        nullable=bool(schema.get("nullable")),
    )
    if not with_limits:
        return field
    return replace(field, validate=validator({} if options else item, schema if is_list else {}))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _kind_and_options(schema: Mapping[str, Any]) -> tuple[Kind, dict[str, Scalar]]:
    check_spelling(schema, _KEYWORDS)
    json_type = schema.get("type", "object" if "properties" in schema else "string")
    string_format = schema.get("format")
    if json_type in ("object", "array") or "prefixItems" in schema:
        raise InputError("it is nested, and pick fills only a flat object")
    if (values := schema.get("enum")) is not None:
        are_names = all(isinstance(value, Scalar) and name_of(value).strip() for value in values)
        if not 1 <= len(values) <= _MAX_OPTIONS or not are_names:
            raise InputError(f"'enum' must list from 1 to {_MAX_OPTIONS} texts or numbers")
        return "option", {name_of(value): value for value in values}
    if json_type == "boolean":
        return "option", {"yes": True, "no": False}
    if string_format in ("date-time", "duration"):
        raise InputError(f"the format {string_format} is not read; use a date, a time or a string")
    if json_type not in ("string", "integer", "number"):
        raise InputError(f"its type is {quoted(json_type)}; use string, integer, number or boolean")
    if json_type == "string" and string_format in ("date", "time"):
        return string_format, {}
    return "decimal" if schema.get(_IS_DECIMAL) else json_type, {}


def _option_descriptions(schema: Mapping[str, Any]) -> dict[str, str]:
    """Return what the schema says of each option, where that is more than the option's name."""
    values = schema.get("enum", [])
    descriptions = {}
    for value, texts in zip(values, _member_texts(schema), strict=True):
        name = name_of(value)
        telling = [text for text in texts if _letters(text) not in ("", _letters(name))]
        if telling:
            descriptions[name] = ": ".join(dict.fromkeys(telling))
            if len(descriptions[name]) > _MAX_OPTION_DESCRIPTION_CHARS:
                raise InputError(
                    f"the description of {quoted(name)} has over "
                    f"{_MAX_OPTION_DESCRIPTION_CHARS} characters"
                )
    return descriptions


def _member_texts(schema: Mapping[str, Any]) -> list[list[str]]:
    """Return the names and descriptions that the schema gives each value of its `enum`."""
    count = len(schema.get("enum", []))
    texts: list[list[str]] = [[] for _ in range(count)]
    for keyword in (*_MEMBER_KEYWORDS, _OPTION_DESCRIPTIONS):
        given = schema.get(keyword)
        if isinstance(given, list) and len(given) == count:
            for own, text in zip(texts, given, strict=True):
                own.append(str(text or "").strip())
    return texts


def _flattened(given: object, root: object, depth: int = 0) -> dict[str, Any]:
    """Return a schema with no reference or union. `nullable` says that null was allowed."""
    if not isinstance(given, Mapping):
        raise InputError(f'expected a schema such as {{"type": "string"}}, not {quoted(given)}')
    if depth > _MAX_NESTING:
        raise InputError("its references are nested too deeply")
    schema = dict(given)
    if "$ref" in schema:
        return _flattened(_referred(schema.pop("$ref"), root), root, depth + 1) | schema
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    if not isinstance(schema.get("enum", []), list):
        raise InputError("'enum' must be a list")
    if None in schema.get("enum", []):
        schema |= _enum_of([schema], nullable=True)
    if isinstance(schema.get("type"), list):
        schema["anyOf"] = [{"type": json_type or "null"} for json_type in schema.pop("type")]
    union = next((schema.pop(key) for key in ("anyOf", "oneOf", "allOf") if key in schema), None)
    if union is None:
        return schema
    if not isinstance(union, list) or len(union) > _MAX_OPTIONS:
        raise InputError(f"its alternatives must be a list of at most {_MAX_OPTIONS}")
    # Unions within unions would multiply.
    parts = [_flattened(part, root, depth + _MAX_NESTING // 2) for part in union]
    typed = [part for part in parts if part.get("type", "") not in ("null", None)]
    nullable = len(typed) < len(parts) or any(part.get("nullable") for part in [schema, *parts])
    return _joined(typed) | schema | {"nullable": nullable}


def _joined(parts: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the one schema that a union's alternatives amount to."""
    if len(parts) == 1:
        return parts[0]
    if parts and all("enum" in part for part in parts):
        for part in parts:
            if len(part["enum"]) == 1:  # a `const`, which its title and description are about
                about = (str(part[key]) for key in ("title", "description") if key in part)
                part[_OPTION_DESCRIPTIONS] = [": ".join(about)]
        return _enum_of(parts)
    by_type = {str(part.get("type")): part for part in parts}
    if "number" in by_type and by_type.keys() <= {"number", "integer", "string"}:
        # This is how Pydantic describes a Decimal.
        return by_type["number"] | {_IS_DECIMAL: "string" in by_type}
    raise InputError("it must have one type, with or without null")


def _enum_of(parts: Sequence[Mapping[str, Any]], *, nullable: bool = False) -> dict[str, Any]:
    """Return one `enum` of all the parts' values but null, with what is said of each."""
    values, descriptions = [], []
    for part in parts:
        for value, texts in zip(part["enum"], _member_texts(part), strict=True):
            if value is not None:
                values.append(value)
                descriptions.append(": ".join(filter(None, texts)))
    return {"enum": values, _OPTION_DESCRIPTIONS: descriptions, "nullable": nullable}


def _referred(reference: object, root: Any) -> object:
    first, *path = str(reference).split("/")
    for step in path:
        root = root.get(step) if isinstance(root, Mapping) else None
    if first != "#" or root is None:
        raise InputError(f"the reference {quoted(reference)} leads to nothing in this schema")
    return root
