"""The checks that every kind of input shares: of texts, of misspelt keys and of versions."""

import reprlib
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import model_validator

from decidedly.errors import InputError, TooLongError

_QUOTED_CHARS = 60
# Two names count as one with a typo from this similarity, which is difflib's ratio from 0 to 1.
_LEAST_SIMILARITY = 0.75

# Unlike `repr`, this is quick even for a huge or deeply nested value.
_SHORT_REPR = reprlib.Repr()
_SHORT_REPR.maxlevel = 2
_SHORT_REPR.maxstring = _SHORT_REPR.maxother = _QUOTED_CHARS


def check_text(text: str, what: str, most_chars: int) -> None:
    """Raise InputError if a text is blank, too long or not valid Unicode. `what` names it."""
    if not text.strip():
        raise InputError(f"The {what} is blank.")
    if len(text) > most_chars:
        raise TooLongError(f"The {what} has {len(text):,} characters; the limit is {most_chars:,}.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"The {what} is not valid text at character {error.start + 1}.") from error


def quoted(value: object) -> str:
    """Quote a user's value for a message. The result is short, whatever the value is."""
    text = _SHORT_REPR.repr(value)
    return text if len(text) <= _QUOTED_CHARS else f"{text[: _QUOTED_CHARS - 2]}…{text[-1]}"


def nearest(name: object, known: Iterable[str]) -> str | None:
    """Return the known name that differs from `name` only by letter case or a typo, or None."""
    known_by_folded = {known_name.casefold(): known_name for known_name in known}
    typed = str(name).strip().casefold()[:_QUOTED_CHARS]
    matches = get_close_matches(typed, known_by_folded, n=1, cutoff=_LEAST_SIMILARITY)
    return known_by_folded[matches[0]] if matches else None


def slip_for(key: object, known: Iterable[str]) -> str | None:
    """Return the known key of which `key` is a mistyping, or None.

    This is stricter than `nearest`, so that `uid` and `answer_id` stay keys in their own right.
    """
    typed = str(key).strip().casefold()
    return nearest(key, [name for name in known if _may_mistype(typed, name.casefold())])


def _may_mistype(typed: str, name: str) -> bool:
    if typed == name:
        return True
    # Another first letter makes another word, as in `yields`, unless it was swapped or lost.
    starts_alike = typed[:1] in name[:2]
    return len(name) > 2 and abs(len(name) - len(typed)) <= 1 and starts_alike


def check_spelling(keys: Collection[object], known: Collection[str]) -> None:
    """Raise InputError for a key that mistypes a known one which is missing. Other keys pass."""
    missing = [name for name in known if name not in keys]
    if not missing:
        return
    for key in keys:
        if key not in known and (meant := slip_for(key, missing)):
            raise InputError(f"{quoted(key)} is not a key (did you mean {meant!r}?)")


def spelling_checked(*known: str) -> Any:
    """Return `check_spelling` as a validator, to be assigned to a name in a pydantic model."""

    def check(given: object) -> object:
        if isinstance(given, Mapping):
            check_spelling(given, known)
        return given

    return model_validator(mode="before")(check)


def check_version(document: Mapping[str, object], known: int, what: str) -> None:
    """Raise InputError unless a stored document is of a version from 1 to the `known` one."""
    version = document.get("version")
    if not isinstance(version, int | float):
        raise InputError(
            f"{what} whose version is {quoted(version)}; it must be the number {known}."
        )
    if version not in range(1, known + 1):
        raise InputError(
            f"{what} of version {quoted(version)}; this release reads version {known}. "
            "Upgrade decidedly."
        )
