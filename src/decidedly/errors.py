"""The errors that reach users. Each message is one line saying what is wrong and what to do.

A message is a sequence of parts. Where it speaks of a setting, the part is a `Setting`, so that
each front door can name it as its own users know it: a flag, a keyword or a control.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from pydantic import ValidationError


@dataclass(frozen=True)
class Setting:
    """A setting that a message speaks of, by its keyword in Python, with a value to suggest."""

    name: str
    value: str = ""


Naming: TypeAlias = Callable[[Setting], str]


def as_keyword(setting: Setting) -> str:
    """Name a setting as a Python program spells it."""
    return f"`{setting.name}={setting.value}`" if setting.value else f"`{setting.name}`"


def worded(parts: Iterable[object], naming: Naming) -> str:
    """Join the parts of a message, with each setting named by `naming`."""
    words = []
    for part in parts:
        if isinstance(part, Setting):
            words.append(naming(part))
        elif isinstance(part, DecidedlyError):
            words.append(part.worded(naming))
        else:
            words.append(str(part))
    return "".join(words)


class DecidedlyError(Exception):
    """The base of every error that this package raises on purpose.

    Its arguments are the parts of its message: texts, settings, and errors that it quotes.
    """

    def __str__(self) -> str:
        return self.worded(as_keyword)

    def worded(self, naming: Naming) -> str:
        """Return the message, with each setting named by `naming`."""
        return worded(self.args, naming)

    @property
    def settings(self) -> list[Setting]:
        """The settings that the message speaks of, in order."""
        found = []
        for part in self.args:
            if isinstance(part, Setting):
                found.append(part)
            elif isinstance(part, DecidedlyError):
                found += part.settings
        return found


class InputError(DecidedlyError, ValueError):
    """The caller's mistake: a bad argument, file or setting. The CLI exits with 2."""


class TooLongError(InputError):
    """A request holds more tokens than the model takes."""


class ModelError(DecidedlyError):
    """The model could not be fetched or reached, or its reply is unusable. The CLI exits with 1."""


class RequestRefusedError(ModelError):
    """The server is up, but will not answer this particular request."""


class UnreachableError(ModelError):
    """No call can succeed until the address, the name or the key is put right."""


def first_problem(error: ValidationError) -> str:
    """Describe the first failure of a validation as `field.path: reason`."""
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
