"""Runs graphs on ONNX Runtime, without telemetry and safely across forks.

No other module imports ONNX Runtime.

A session owns a pool of threads, and a forked child inherits the pool without the threads. It would
hang or crash when it freed that session, as it does at exit. So a fork waits for the pass under way
and closes every session, and parent and child each open their own again when they next need it.
"""

import os
import sys
import threading
import weakref
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np

from decidedly.environment import thread_count

# Importing it would store a device id and send telemetry. Only this, set first, stops both.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime as ort

ort.disable_telemetry_events()  # Windows reports through the system, and needs this instead.

_LOG_FATAL_ERRORS_ONLY = 4
# Long enough for a thread to stay awake from one small matrix product to the next.
_SPIN_MICROSECONDS = 200

_lock = threading.RLock()
_sessions: "weakref.WeakSet[ForkSafeSession]" = weakref.WeakSet()


def encoder_lock() -> AbstractContextManager[object]:
    """Return the lock that guards all state shared by encoders, and that a fork waits for.

    One lock serves every encoder, since each pass uses all the threads that the process may have.
    """
    return _lock


def open_session(graph: Path | bytes) -> ort.InferenceSession:
    """Open a graph on the CPU, with as many threads as the environment allows."""
    options = ort.SessionOptions()
    options.log_severity_level = _LOG_FATAL_ERRORS_ONLY
    options.intra_op_num_threads = thread_count()
    # Passes differ in shape, so a memory plan for each would only pile up.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.spin_duration_us", str(_SPIN_MICROSECONDS))
    options.add_session_config_entry("session.force_spinning_stop", "1")  # when a pass ends
    return ort.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class ForkSafeSession:
    """A session that opens on first use, and again after a fork.

    `find_graph` is called at each opening, as a cached graph may have been deleted meanwhile.
    """

    def __init__(self, find_graph: Callable[[], Path | bytes]) -> None:
        self._find_graph = find_graph
        self._session: ort.InferenceSession | None = None
        with encoder_lock():
            _sessions.add(self)

    def run(self, inputs: Mapping[str, np.ndarray]) -> np.ndarray:
        """Return the graph's first output. Inputs that the graph does not take are left out."""
        with encoder_lock():
            if self._session is None:
                self._session = open_session(self._find_graph())
            feed = {wanted.name: inputs[wanted.name] for wanted in self._session.get_inputs()}
            return np.asarray(self._session.run(None, feed)[0])

    def close(self) -> None:
        """End the session's threads and free its memory."""
        with encoder_lock():
            self._session = None


def _before_fork() -> None:
    _lock.acquire()
    for session in _sessions:
        session.close()


def _after_fork_in_parent() -> None:
    _lock.release()


def _after_fork_in_child() -> None:
    # The inherited lock may have waiters, which do not exist in the child.
    global _lock
    _lock = threading.RLock()


if sys.platform != "win32":
    os.register_at_fork(
        before=_before_fork,
        after_in_parent=_after_fork_in_parent,
        after_in_child=_after_fork_in_child,
    )
