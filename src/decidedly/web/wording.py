"""The library words its messages for the command line. This words them for the page."""

import re

from pydantic import ValidationError

from decidedly.checks import quoted
from decidedly.errors import first_problem, worded
from decidedly.flag_names import as_flag

# What the page cannot change. Any other flag is one of its controls, under the same name.
STARTING_FLAGS = frozenset(
    {
        *("--model", "--base-url", "--key-env", "--like-jev", "--taught", "--port"),
        *("--timeout", "--rate-limit", "--slots", "--price"),
        *("--max-context", "--max-options", "--max-questions", "--max-reply-tokens"),
        *("--max-cost", "--max-requests", "--max-seconds", "--max-tokens"),
    }
)
_OTHER_NAMES = {
    "--prefix": "the start of the reply",
    "--field NAME": "under Fields",
    "--trace FILE": "Download trace in the inspector",
}
# What is in quotes is the user's own text, or a command, and stays as it is.
_FLAG = re.compile(
    rf"""(?<![\w-])(?:'[^']*'|"[^"]*"|`[^`]*`|({"|".join(_OTHER_NAMES)}|--[a-z][a-z-]*))"""
)
# By the type of pydantic's error.
_DEMANDS = {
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


def explained(error: BaseException) -> str:
    message = worded([error], as_flag)
    if isinstance(cause := error.__cause__, ValidationError):
        message = message.replace(first_problem(cause), _demand(cause))
    return without_flags(message)


def without_flags(message: str) -> str:
    """Names the page's controls in their place, and says where any flag that is left belongs."""
    flags = {match[1] for match in _FLAG.finditer(message)}
    reworded = _FLAG.sub(_control, message)
    if flags & STARTING_FLAGS:
        return f"{reworded} To set that, start `decidedly ui` again with it."
    return reworded


def _control(match: re.Match[str]) -> str:
    flag = match[1]
    if flag is None or flag in STARTING_FLAGS:
        return match[0]
    return _OTHER_NAMES.get(flag) or f"“{flag[2:].replace('-', ' ')}”"


def _demand(error: ValidationError) -> str:
    problem = error.errors()[0]
    if problem["type"] not in _DEMANDS or not problem["loc"]:
        return first_problem(error)
    name = str(problem["loc"][-1]).replace("_", " ")
    demand = _DEMANDS[problem["type"]].format_map(problem.get("ctx", {}))
    return f"{name} must be {demand}, not {quoted(problem['input'])}"
