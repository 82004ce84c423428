"""Remembers the decisions of `choose` for an hour, in the store.

An intent's entry stays locked while the model is asked, so callers that arrive together make one
call between them. An entry is found by a hash, and does not hold its intent.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress
from decidedly.running.results import Selection
from decidedly.running.resuming import model_settings, run_fingerprint
from decidedly.running.store import DAY_S, Namespace, StoreError, WorkStore, key_of, store_path
from decidedly.tasks.choose.intents import is_open
from decidedly.tasks.choose.menu import Menu

LIFETIME_S = 3600
OPEN_SLOTS = 8
# Entries share 4,096 lock files, as a lock file can never be removed safely.
_LOCK_DIGITS = 3
_PATIENCE_S = 120
_POLL_S = 0.05

_log = logging.getLogger(__name__)


class _Slot(BaseModel):
    stored_at: float
    selection: Selection


class _Rotation(BaseModel):
    """A rotation holds an intent's decisions, and counts the turns that have been taken."""

    turn: int = 0
    slots: dict[int, _Slot] = {}


async def cached_decision(
    intent: str,
    menu: Menu,
    model: ResolvedModel,
    decide: Callable[[int], Awaitable[Selection]],
    progress: Progress,
) -> Selection:
    """Return the decision in the slot whose turn it is. An empty slot calls `decide(slot)`."""
    key = key_of([run_fingerprint(model_settings(model)), menu.model_dump(), intent])
    with WorkStore.open() as store:
        decisions = store.namespace("decisions")
        async with _locked_if_possible(key, model.timeout_s or _PATIENCE_S, progress):
            rotation = _read_rotation(decisions, key)
            slot = rotation.turn % OPEN_SLOTS if is_open(intent, menu) else 0
            stored = rotation.slots.get(slot)
            if stored and 0 <= time.time() - stored.stored_at < LIFETIME_S:
                earlier = stored.selection
                result = Selection(
                    model=earlier.model,
                    decision=earlier.decision,
                    fields=earlier.fields,
                    cached=True,
                )
            else:
                result = await decide(slot)
                rotation.slots[slot] = _Slot(stored_at=time.time(), selection=result)
            rotation.turn += 1
            try:
                # The turn outlives the decisions, so that the rotation goes on through the day.
                decisions.put({key: rotation.model_dump_json().encode()}, DAY_S)
            except StoreError as error:  # the decision is paid for, and as good as ever
                _log.warning("The decision is not cached. %s", error)
            return result


def _read_rotation(decisions: Namespace, key: bytes) -> _Rotation:
    stored = decisions.get(key)
    try:
        return _Rotation.model_validate_json(stored.value) if stored else _Rotation()
    except ValidationError:  # another release has stored it
        return _Rotation()


@asynccontextmanager
async def _locked_if_possible(
    key: bytes, patience_s: float, progress: Progress
) -> AsyncIterator[None]:
    """Hold an entry's lock for the block, or go on without it, which costs at most one call."""
    path = store_path().parent / "locks" / f"{key.hex()[:_LOCK_DIGITS]}.lock"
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
