"""Whole files: checked before the work begins, and replaced in one step."""

import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from decidedly.errors import InputError


@contextmanager
def writing(path: str | Path) -> Iterator[None]:
    """Names the file in whatever the system refuses."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def is_stream(path: str | Path) -> bool:
    """A device or a pipe, which can be written to but not replaced."""
    return Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir())


def beside(path: str | Path, suffix: str) -> Path:
    """A hidden file of ours that belongs to `path`."""
    target = Path(path).resolve()
    return target.with_name(f".{target.name}.{suffix}")


def encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # JSON input can hold a lone surrogate


def write_text(path: str | Path, text: str) -> None:
    """Replace a file in one step, so that a failure leaves the old one whole. Its mode is kept."""
    with writing(path):
        if is_stream(path):
            Path(path).write_bytes(encoded(text))
            return
        partial = beside(path, secrets.token_hex(4))
        try:
            with partial.open("xb") as file:
                with suppress(FileNotFoundError):
                    shutil.copymode(path, partial)
                file.write(encoded(text))
            partial.replace(Path(path).resolve())
        finally:
            partial.unlink(missing_ok=True)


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
    """Each output can be written, and would replace neither an input nor another output."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice, and writing it would lose what it holds.")
        taken.add(path.resolve())
        check_writable(path)
