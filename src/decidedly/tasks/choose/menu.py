"""A menu is what an application offers: fields, their values, and the constraints between them.

An options file has one of two forms. In the plain form, its keys are the fields. In the full form,
the fields stand under `fields`, beside `version`, `constraints` and `open_phrases`.
"""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import (
    BaseModel,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from decidedly.checks import quoted, slip_for, spelling_checked
from decidedly.errors import InputError, first_problem
from decidedly.names import Name, Names, Scalar, in_nfc
from decidedly.tasks.choose.menu_fields import MenuField, check_distinct

MAX_FIELDS = 200
MAX_CONSTRAINTS = 1_000

_MENU_KEYS = ("version", "fields", "constraints", "open_phrases")

# Intents that leave the choice to us. `*` stands for any words, and each may end in "please".
OPEN_PHRASES = (
    "surprise me",
    "surprise me with *",
    "anything",
    "anything is fine",
    "choose for me",
    "choose * for me",
    "pick for me",
    "pick * for me",
    "recommend something",
    "recommend me something",
    "what should I read",
    "I don't know what to read",
)


class Constraint(BaseModel, frozen=True, extra="forbid", validate_by_name=True):
    """When every field in `when` has one of its values there, so must every field in `then`."""

    when: dict[Name, Names] = Field(alias="if", min_length=1)
    then: dict[Name, Names] = Field(min_length=1)

    _spelling = spelling_checked("if", "when", "then")

    def allows(self, chosen: Mapping[str, str]) -> bool:
        """Tell whether a combination, which names a value for each field, meets the constraint."""

        def holds(clause: Mapping[str, tuple[str, ...]]) -> bool:
            return all(chosen[field] in names for field, names in clause.items())

        return holds(self.then) or not holds(self.when)


class Menu(BaseModel, frozen=True, extra="forbid"):
    """The fields on offer, and their constraints. `Menu.of` makes one from an options file."""

    version: Literal[1] = 1
    fields: dict[Name, MenuField] = Field(min_length=1, max_length=MAX_FIELDS)
    constraints: tuple[Constraint, ...] = Field(default=(), max_length=MAX_CONSTRAINTS)
    open_phrases: Names = OPEN_PHRASES

    _spelling = spelling_checked(*_MENU_KEYS)

    @classmethod
    def of(cls, document: object, source: str = "The options") -> "Menu":
        """Parse what an options file holds, in either form. An error names `source`."""
        if not isinstance(document, Mapping) or not document:
            raise InputError(f'{source}: expected fields with values, as {{"size": ["s", "m"]}}.')
        if not isinstance(document.get("fields"), Mapping):
            mistake = _mistaken_full_form(document)
            if mistake:
                raise InputError(f"{source}: {mistake}.")
            document = {"fields": document}
        try:
            return cls.model_validate(document)
        except ValidationError as error:
            problem = first_problem(error).removeprefix("fields.")
            raise InputError(f"{source}: {problem}.") from error

    @field_validator("constraints")
    @classmethod
    def _respell_constraints(
        cls, constraints: tuple[Constraint, ...], info: ValidationInfo
    ) -> tuple[Constraint, ...]:
        fields = info.data.get("fields", {})  # missing if the fields were refused
        return tuple(
            constraint.model_copy(
                update={
                    "when": _respelled(constraint.when, fields),
                    "then": _respelled(constraint.then, fields),
                }
            )
            for constraint in constraints
        )

    @model_validator(mode="after")
    def _constrains_what_it_offers(self) -> Self:
        check_distinct(self.fields)
        for number, constraint in enumerate(self.constraints, 1):
            for field, names in (*constraint.when.items(), *constraint.then.items()):
                if field not in self.fields:
                    raise ValueError(
                        f"constraint {number} names {quoted(field)}, which is not a field"
                    )
                for name in names:
                    if name not in self.fields[field].options:
                        raise ValueError(
                            f"constraint {number}: {field} does not offer {quoted(name)}"
                        )
        return self

    def respelled(self, by_field: Any) -> Any:
        """Return a dict of values by field in the Unicode normal form that the menu uses.

        Anything but a dict comes back as it is, for `validation_error` to name.
        """
        return _respelled(by_field, self.fields) if isinstance(by_field, dict) else by_field

    def offered(self) -> dict[str, list[Scalar]]:
        """Return the menu in its plain form, with a list of values for each field."""
        return {
            name: [option.value for option in field.values] for name, field in self.fields.items()
        }

    def validation_error(self, decision: object) -> str | None:
        """Say why a decision is invalid, or return None if every field has an offered value."""
        if not isinstance(decision, dict):
            return "the decision is not an object"
        for name, field in self.fields.items():
            if name not in decision:
                return f"{name} is missing"
            if not field.offers(decision[name]):
                return f"{name} has a value that is not offered"
        if len(decision) > len(self.fields):
            return "it has a field that is not offered"
        return None


def _respelled(by_field: Mapping[str, Any], fields: Mapping[str, MenuField]) -> dict[str, Any]:
    """Spell each field and value as `fields` does, where only the Unicode normal form differs."""
    names_by_nfc = {in_nfc(name): name for name in fields}
    respelled = {}
    for given_name, value in by_field.items():
        name = names_by_nfc.get(in_nfc(given_name), given_name)
        respelled[name] = fields[name].respelled(value) if name in fields else value
    return respelled


def _mistaken_full_form(document: Mapping[Any, Any]) -> str | None:
    """Describe the mistake in a document that looks plain but was meant as the full form.

    Read as plain, its `version` or `constraints` would silently become fields. Yet a real field may
    have such a name, so this goes by what each key holds. It returns None for a true plain menu.
    """
    meant_keys = {key: slip_for(key, _MENU_KEYS) for key in document}
    if "fields" in document:
        has_ordinary_field = None in meant_keys.values()
        if not (has_ordinary_field and _is_list_of_values(document["fields"])):
            return "'fields' must map each field to its values, as fields: {size: [s, m]}"
    for key, value in document.items():
        if meant_keys[key] == "fields" and _holds_fields(value):
            return f"{quoted(key)} is not a key (did you mean 'fields'?)"
    for key, value in document.items():
        if _holds_constraints(value):
            return f"{quoted(key)} goes beside 'fields', under the name 'constraints'"
        if (
            (key == "constraints" and not value)
            or meant_keys[key] == "open_phrases"
            or (meant_keys[key] == "version" and isinstance(value, Scalar))
        ):
            return f"{quoted(key)} goes beside 'fields', so put the fields under that key"
    return None


def _is_list_of_values(given: object) -> bool:
    return isinstance(given, list | tuple) and all(isinstance(item, Scalar) for item in given)


def _holds_fields(given: object) -> bool:
    """Tell whether something looks like a mapping of fields, and not like one field."""
    if not isinstance(given, Mapping) or "values" in given:
        return False
    return any(isinstance(entry, list | Mapping) for entry in given.values())


def _holds_constraints(given: object) -> bool:
    """Tell whether something looks like a constraint, or like a list that has one."""
    items = given if isinstance(given, list) else [given]
    return any(
        isinstance(item, Mapping) and "then" in item and ("if" in item or "when" in item)
        for item in items
    )
