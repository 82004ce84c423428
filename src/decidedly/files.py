"""Reading users' files, writing ours, and where caches live."""

import io
import json
import os
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

from platformdirs import user_cache_path

from decidedly.errors import InputError

MAX_FILE_BYTES = 256 * 2**20


def cache_folder() -> Path:
    return Path(os.environ.get("DECIDEDLY_CACHE") or user_cache_path("decidedly"))


def read_text(path: str | Path) -> str:
    """A UTF-8 file's text, without a byte-order mark and with `\\n` line ends."""
    try:
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB.")
        return decode_text(Path(path).read_bytes(), path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def decode_text(content: bytes, name: str | Path) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InputError(
            f"{name} is not UTF-8 text (byte {error.start}); save it as UTF-8."
        ) from error


def parse_json(text: str, path: str | Path, line: int = 1) -> Any:
    """Parse JSON that starts at `line` of `path`."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{path}, line {line + error.lineno - 1}"
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise InputError(f"{place}: not valid JSON ({cause}).") from error
    except (RecursionError, ValueError) as error:
        raise InputError(
            f"{path}, line {line}: the JSON is too deep or a number too long."
        ) from error


def read_json(path: str | Path) -> Any:
    return parse_json(read_text(path), path)


def write_text(path: str | Path, text: str) -> None:
    """Replace a file in one step, so that a failure leaves the old one whole."""
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    try:
        if target.exists() and not target.is_file():  # a device or pipe must not be replaced
            target.write_text(text, encoding="utf-8")
            return
        partial.write_text(text, encoding="utf-8", newline="")
        partial.replace(target)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def check_writable(path: str | Path) -> None:
    """Fail now if `path` could not be written later. An existing file is left as it is."""
    target = Path(path).resolve()
    if target.is_fifo() or (Path(path).exists() and not target.exists()):
        return  # a pipe, whose reader would take the probe's close for the end
    existed = target.exists()
    open_log(path, append=True).close()
    if not existed:
        target.unlink()


def check_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path | None]) -> None:
    """Each output can be written, and would replace neither an input nor another output."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice, and writing it would lose what it holds.")
        taken.add(path.resolve())
        check_writable(path)


def open_log(path: str | Path, *, append: bool = False) -> TextIO:
    """Open a file that is written as a run goes; each line reaches the disk when it ends."""
    try:
        return Path(path).open("a" if append else "w", encoding="utf-8", newline="\n", buffering=1)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
