"""Checks that every kind of input shares."""

import reprlib
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import model_validator

from decidedly.errors import InputError

_QUOTED_CHARS = 60
_LIKENESS = 0.75

_SHALLOW = reprlib.Repr()
_SHALLOW.maxlevel, _SHALLOW.maxstring, _SHALLOW.maxother = 2, _QUOTED_CHARS, _QUOTED_CHARS


def check_text(text: str, what: str, most_chars: int) -> None:
    if not text.strip():
        raise InputError(f"The {what} is blank.")
    if len(text) > most_chars:
        raise InputError(f"The {what} has {len(text):,} characters; the limit is {most_chars:,}.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"The {what} is not valid text at character {error.start + 1}.") from error


def quoted(value: object) -> str:
    """A user's value for a message, which must stay short whatever the value."""
    text = _SHALLOW.repr(value)
    return text if len(text) <= _QUOTED_CHARS else f"{text[: _QUOTED_CHARS - 2]}…{text[-1]}"


def nearest(name: object, known: Iterable[str]) -> str | None:
    """The known name that `name` is, but for letter case or a slip."""
    folded = {each.casefold(): each for each in known}
    typed = str(name).strip().casefold()[:_QUOTED_CHARS]
    return next((folded[it] for it in get_close_matches(typed, folded, 1, _LIKENESS)), None)


def slip_for(key: object, known: Iterable[str]) -> str | None:
    """The known key that `key` mistypes. `uid` and `answer_id` are keys in their own right."""
    typed = str(key).strip().casefold()
    alike = (
        name
        for name in known
        if typed == name.casefold()
        or (len(name) > 2 and abs(len(name) - len(typed)) <= 1 and _starts_alike(typed, name))
    )
    return nearest(key, alike)


def _starts_alike(typed: str, name: str) -> bool:
    """Another first letter makes another word, as in `yields`, unless it was swapped or lost."""
    return typed[:1] in name[:2].casefold()


def check_spelling(keys: Collection[object], known: Collection[str]) -> None:
    """Extra keys are allowed, but not one that stands for a known key that is missing."""
    missing = [name for name in known if name not in keys]
    for key in keys if missing else ():
        if key not in known and (meant := slip_for(key, missing)):
            raise InputError(f"{quoted(key)} is not a key (did you mean {meant!r}?)")


def spelling_checked(*known: str) -> Any:
    """`check_spelling` as a validator, to assign to a name in a pydantic model."""

    def check(given: object) -> object:
        if isinstance(given, Mapping):
            check_spelling(given, known)
        return given

    return model_validator(mode="before")(check)


def check_version(document: Mapping[str, object], known: int, what: str) -> None:
    version = document.get("version")
    if not isinstance(version, int | float):
        raise InputError(
            f"{what} whose version is {quoted(version)}; it must be the number {known}."
        )
    if version != known:
        raise InputError(
            f"{what} of version {quoted(version)}; this release reads version {known}. "
            "Upgrade decidedly."
        )
