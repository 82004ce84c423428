"""Checks that every kind of input shares."""

from decidedly.errors import InputError


def check_text(text: str, what: str, most_chars: int) -> None:
    if not text.strip():
        raise InputError(f"The {what} is blank.")
    if len(text) > most_chars:
        raise InputError(f"The {what} has {len(text):,} characters; the limit is {most_chars:,}.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"The {what} is not valid text at character {error.start + 1}.") from error
