"""Writes whole files. Each is checked before the work begins, and replaced in one step."""

import os
import secrets
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from decidedly.errors import InputError, Setting
from decidedly.files.permissions import OWNER_ONLY_FILE, Sources, shared_permissions

# Each of our formats names itself within so many bytes.
_OPENING_BYTES = 4096


@contextmanager
def writing(path: str | Path) -> Iterator[None]:
    """Turn an `OSError` in the block into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def is_stream(path: str | Path) -> bool:
    """Return whether a path is a device or a pipe, which can be written to but not replaced."""
    return Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir())


def beside(path: str | Path, suffix: str) -> Path:
    """Return the path of a hidden file that belongs to `path` and lies next to it."""
    target = Path(path).resolve()
    return target.with_name(f".{target.name}.{suffix}")


def encoded(text: str) -> bytes:
    """Return text as UTF-8, with an escape for any lone surrogate that JSON input held."""
    return text.encode(errors="backslashreplace")


def write_text(path: str | Path, text: str, sources: Sources = ()) -> None:
    """Replace a file in one step, so that a failure leaves the old one whole.

    The file keeps its mode, but is made no more open than the `sources` that its text came from.
    """
    with writing(path):
        if is_stream(path):
            Path(path).write_bytes(encoded(text))
            return
        draft = beside(path, secrets.token_hex(4))
        try:
            with open_draft(draft, path, sources) as file:
                file.write(encoded(text))
            draft.replace(Path(path).resolve())
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def open_draft(draft: Path, target: str | Path, sources: Sources) -> Iterator[BinaryIO]:
    """Create the file that is to take the place of `target`, and flush it to disk at the end.

    It gets the mode of `target`, or that of a new file, less what any of the `sources` denies.
    """
    # An empty file shows the mode and the group that new files get in this folder. It is not the
    # one that is written, since whoever opened it now could go on reading after a chmod.
    draft.touch(exist_ok=False)
    usual = draft.stat()
    draft.unlink()
    mode = usual.st_mode
    with suppress(FileNotFoundError):
        mode = Path(target).stat().st_mode
    with open(draft, "xb", opener=_open_for_owner) as file:
        with suppress(PermissionError):  # some file systems, such as FAT, have no modes
            draft.chmod(stat.S_IMODE(mode) & shared_permissions(sources, usual.st_gid))
        yield file
        file.flush()
        os.fsync(file.fileno())


def _open_for_owner(path: str, flags: int) -> int:
    return os.open(path, flags, OWNER_ONLY_FILE)


@contextmanager
def exclusive(path: str | Path) -> Iterator[None]:
    """Hold a file for one run, and refuse it to any other. A run that is killed frees it.

    The lock is on a marker beside the file, because the file itself gets replaced.
    """
    from filelock import lock_descriptor

    marker = beside(path, "lock")
    with writing(path):
        file = marker.open("ab")
    with file:
        with writing(path):
            locked = lock_descriptor(file.fileno(), blocking=False)
        if not locked or not os.fstat(file.fileno()).st_nlink:  # its holder has just removed it
            raise InputError(f"Another run is writing {path}; wait for it, or name another file.")
        try:
            yield
        finally:
            with suppress(OSError):
                marker.unlink()


def check_writable(path: str | Path) -> None:
    """Fail now if `path` could not be replaced later. An existing file is left as it is."""
    if is_stream(path):  # a pipe's reader would take a probe's close for the end
        return
    with writing(path):
        if Path(path).exists():
            Path(path).open("ab").close()
        probe = beside(path, secrets.token_hex(4))
        probe.touch()
        probe.unlink()


def check_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path | None]) -> None:
    """Refuse an output that cannot be written, or that would replace an input or another output."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice, and writing it would lose what it holds.")
        taken.add(path.resolve())
        check_writable(path)


def check_replaceable(path: Path | None, format_name: str) -> None:
    """Refuse an output that holds anything but a file of our own in this format."""
    if path is None or not path.is_file():
        return
    with writing(path), path.open("rb") as file:
        opening = file.read(_OPENING_BYTES)
    if opening.strip() and f'"{format_name}"'.encode() not in opening:
        raise InputError(
            f"{path} holds something else, which would be lost. Name another ",
            Setting("output"),
            ", or delete it.",
        )
