"""Words the library's errors for someone who is looking at the page."""

from dataclasses import fields

from pydantic import ValidationError

from decidedly.checks import quoted
from decidedly.errors import DecidedlyError, Setting, first_problem
from decidedly.flag_names import as_flag
from decidedly.models.model import Model
from decidedly.running.budget import Budget

# These are set by flags of `decidedly ui`. The page has no control that could change them.
STARTUP_SETTINGS = frozenset(
    {
        *(field.name for field in fields(Model) if field.name not in ("name", "think")),
        *(field.name for field in fields(Budget)),
        "learn",
        "model",
        "port",
        "taught",
    }
)
# Every other control is labelled with its setting's name.
_CONTROL_NAMES = {
    "field": "under “Fields”",
    "prefix": "the start of the reply",
    "questions": "“Questions”",
    "schema": "“Load schema”",
    "text_column": "“The model reads”",
    "trace": "“Download trace” in the inspector",
}
# What a control's value must be, by the type of pydantic's error.
_REQUIREMENTS = {
    "int_parsing": "a whole number",
    "int_parsing_size": "a smaller number",
    "int_from_float": "a whole number",
    "int_type": "a whole number",
    "float_parsing": "a number",
    "float_type": "a number",
    "finite_number": "a number",
    "bool_parsing": "true or false",
    "string_type": "text",
    "greater_than": "above {gt:,}",
    "greater_than_equal": "at least {ge:,}",
    "less_than": "below {lt:,}",
    "less_than_equal": "at most {le:,}",
    "string_too_long": "at most {max_length:,} characters",
}


def as_control(setting: Setting) -> str:
    """Name a setting by the label of its control or, if it is set at startup, by its flag."""
    if setting.name in STARTUP_SETTINGS:
        return as_flag(setting)
    if setting.name in _CONTROL_NAMES:
        return _CONTROL_NAMES[setting.name]
    label = f"“{_label_of(setting.name)}”"
    return f"{label} at {setting.value}" if setting.value else label


def page_message(error: DecidedlyError) -> str:
    """Return an error's message as the page shows it."""
    message = error.worded(as_control)
    if isinstance(error.__cause__, ValidationError):
        message = message.replace(first_problem(error.__cause__), _in_plain_words(error.__cause__))
    if any(setting.name in STARTUP_SETTINGS for setting in error.settings):
        message += " To set that, start `decidedly ui` again with it."
    return message


def _in_plain_words(error: ValidationError) -> str:
    """Say what a control's value must be, where pydantic would speak of parsing and inputs."""
    problem = error.errors()[0]
    if problem["type"] not in _REQUIREMENTS or not problem["loc"]:
        return first_problem(error)
    label = _label_of(str(problem["loc"][-1]))
    requirement = _REQUIREMENTS[problem["type"]].format_map(problem.get("ctx", {}))
    return f"{label} must be {requirement}, not {quoted(problem['input'])}"


def _label_of(name: str) -> str:
    return name.replace("_", " ")
