"""Where keys come from: the environment, or a `.env` file in the current folder."""

import io
import os
from pathlib import Path

from dotenv import dotenv_values

from decidedly.errors import InputError, Setting
from decidedly.files.text import read_text

JEV_KEY = "TYPESAFE_API_KEY"


def find_key(variable: str) -> str | None:
    """Return a variable's value from the environment, or else from `.env`."""
    key = os.environ.get(variable, "").strip()
    if not key and Path(".env").is_file():
        key = (dotenv_values(stream=io.StringIO(read_text(".env"))).get(variable) or "").strip()
    return key or None


def require_key(variable: str) -> str:
    """Return the key in a variable, or raise an error that does not quote it."""
    if not variable.isidentifier():  # It may be the key itself.
        raise InputError(
            Setting("key_env"), " takes the name of a variable, such as MY_KEY, not a key."
        )
    key = find_key(variable)
    if key is None:
        raise InputError(f"No key found: set {variable} in the environment or in .env.")
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise InputError(f"The key in {variable} holds a space or an odd character; copy it again.")
    return key
