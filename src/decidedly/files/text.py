"""Reads a user's file as text."""

import io
from pathlib import Path

from decidedly.errors import InputError

MAX_FILE_BYTES = 256 * 2**20


def read_text(path: str | Path) -> str:
    """Return a UTF-8 file's text, without a byte-order mark and with `\\n` line ends."""
    try:
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB.")
        return decode_text(Path(path).read_bytes(), path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def decode_text(content: bytes, name: str | Path) -> str:
    """Return UTF-8 bytes as text, as `read_text` does. An error calls them `name`."""
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InputError(
            f"{name} is not UTF-8 text (byte {error.start}); save it as UTF-8."
        ) from error
