"""The errors that reach users. Each message is one line saying what is wrong and what to do."""

from pydantic import ValidationError


class DecidedlyError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(DecidedlyError, ValueError):
    """The caller's mistake: a bad argument, file or setting. The CLI exits with 2."""


class TooLongError(InputError):
    """A request holds more tokens than the model takes."""


class ModelError(DecidedlyError):
    """The model could not be fetched or reached, or its reply is unusable. The CLI exits with 1."""


class UnreachableError(ModelError):
    """No call can succeed until the address, the name or the key is put right."""


def first_problem(error: ValidationError) -> str:
    """A validation failure as `field.path: reason`."""
    problem = error.errors(include_url=False)[0]
    place = ".".join(shortened(str(part), 60) for part in problem["loc"])
    reason = shortened(problem["msg"].removeprefix("Value error, "), 300)
    if problem["type"] == "tuple_type":
        reason = "expected a list"
    if problem["type"] == "literal_error" and isinstance(problem["input"], str):
        reason += f", not the text {shortened(problem['input'], 30)!r}"
    return f"{place}: {reason}" if place else reason


def shortened(text: str, most_chars: int) -> str:
    half = most_chars // 2
    return text if len(text) <= most_chars else f"{text[:half]}…{text[1 - half :]}"
