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
    place = ".".join(str(part) for part in problem["loc"])
    reason = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {reason}" if place else reason
