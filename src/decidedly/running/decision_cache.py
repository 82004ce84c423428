"""Remembers decisions on disk for an hour, for every process of one user.

An intent's entry stays locked while the model is asked, so callers that arrive together make one
call between them. Entries are named by a keyed hash, and hold no intent.
"""

import asyncio
import hmac
import json
import logging
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import astuple
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from decidedly.errors import InputError, Setting
from decidedly.files.folders import cache_folder
from decidedly.files.outputs import write_text
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress
from decidedly.running.results import Selection
from decidedly.tasks.choose.intents import is_open
from decidedly.tasks.choose.menu import Menu

LIFETIME_S = 3600
OPEN_SLOTS = 8
_TURN_LIFETIME_S = 24 * 3600
# Entries share 4,096 lock files, as a lock file can never be removed safely.
_LOCK_DIGITS = 3
_PATIENCE_S = 120
_POLL_S = 0.05

_log = logging.getLogger(__name__)


class _Slot(BaseModel):
    stored_at: float
    selection: Selection


class _Entry(BaseModel):
    version: Literal[1] = 1
    turn: int = 0
    slots: dict[int, _Slot] = {}


async def remembered(
    intent: str,
    menu: Menu,
    model: ResolvedModel,
    decide: Callable[[int], Awaitable[Selection]],
    progress: Progress,
) -> Selection:
    """The decision in the slot whose turn it is. If that has none, `decide(slot)` fills it."""
    folder = cache_folder() / "decisions"
    subject = [astuple(model.identity), menu.model_dump(), intent]
    key = hmac.new(_secret(folder), json.dumps(subject).encode(), "sha256").hexdigest()
    path = folder / f"{key}.json"
    patience_s = model.timeout_s or _PATIENCE_S
    async with _locked_if_possible(folder / f"{key[:_LOCK_DIGITS]}.lock", patience_s, progress):
        entry = _read(path)
        slot = entry.turn % OPEN_SLOTS if is_open(intent, menu) else 0
        stored = entry.slots.get(slot)
        if stored and 0 <= time.time() - stored.stored_at < LIFETIME_S:
            old = stored.selection
            result = Selection(
                model=old.model, decision=old.decision, fields=old.fields, cached=True
            )
        else:
            result = await decide(slot)
            entry.slots[slot] = _Slot(stored_at=time.time(), selection=result)
        entry.turn += 1
        try:
            write_text(path, entry.model_dump_json())
        except InputError as error:  # the decision is paid for, and as good as ever
            _log.warning("The decision is not cached. %s", error)
        with suppress(OSError):
            _sweep(folder)
        return result


@asynccontextmanager
async def _locked_if_possible(
    path: Path, patience_s: float, progress: Progress
) -> AsyncIterator[None]:
    """An entry is replaced in one step, so going on without the lock costs at most a call."""
    lock = FileLock(path, blocking=False, thread_local=False)
    deadline = time.monotonic() + patience_s
    while not lock.is_locked:
        try:
            lock.acquire()
        except Timeout:
            if time.monotonic() > deadline:
                _log.warning("The decision cache stayed locked for %g s; going on.", patience_s)
                break
            progress("Waiting for another run that holds the decision cache", 0, None)
            await asyncio.sleep(_POLL_S)
        except OSError:
            break
    try:
        yield
    finally:
        lock.release()


def _secret(folder: Path) -> bytes:
    path = folder / "secret"
    try:
        if not path.exists():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(folder / "secret.lock", timeout=5):
                if not path.exists():
                    write_text(path, secrets.token_hex())
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot use the decision cache in {folder}: "
            f"{error.strerror or 'it is locked'}. Name another folder with "
            "DECIDEDLY_CACHE, or pass ",
            Setting("no_cache"),
            ".",
        ) from error


def _read(path: Path) -> _Entry:
    try:
        return _Entry.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):  # absent, damaged, or of another version
        return _Entry()


def _sweep(folder: Path) -> None:
    """Once an hour, remove the entries that nobody has asked for in a day."""
    marker = folder / "swept"
    if marker.exists() and time.time() - marker.stat().st_mtime < LIFETIME_S:
        return
    marker.touch()
    for path in folder.glob("*.json"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > _TURN_LIFETIME_S:
                path.unlink()
