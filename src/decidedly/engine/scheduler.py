"""Runs probing computations side by side, so that they share passes.

Each succeeds, fails or is halted alone.
"""

from collections import deque
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from decidedly.engine.network import Halt, HaltedError
from decidedly.engine.tree import PrefixTree, StepResult
from decidedly.readouts.probes import Node, Probe, Probing

T = TypeVar("T")

# Enough to fill a pass with one-token steps of several branches each.
_MAX_ACTIVE = 32


class Submission(Generic[T]):
    """A computation that was handed to the scheduler, with the probes that it is waiting for."""

    def __init__(self, probing: Probing[T], halt: Halt) -> None:
        self.halt = halt
        self.future: Future[T] = Future()
        self.computed_tokens = 0
        # For each node, the probes of it and the place of each among the replies.
        self.waiting: dict[Node, list[tuple[int, Probe]]] = {}
        self._probing = probing
        self._replies: Any = None  # None starts the generator. After that it is a list.

    def resume(self) -> None:
        """Once all its probes are answered, let the computation ask for more, or end."""
        try:
            self.halt.check()
            if not self.waiting:
                probes = self._probing.send(self._replies)
                self._replies = [None] * len(probes)
                for index, probe in enumerate(probes):
                    self.waiting.setdefault(probe.node, []).append((index, probe))
        except StopIteration as finished:
            self.future.set_result(finished.value)
        except Exception as error:
            self.fail(error)

    def receive(self, step: StepResult) -> None:
        """Answer the probes that a step has reached, and take on the cost of reaching them."""
        for node in step.costs.keys() & self.waiting.keys():
            # It is taken out, so that only the first to want a node pays for it.
            self.computed_tokens += step.costs.pop(node)
        try:
            for node, row in step.rows.items():
                for index, probe in self.waiting.pop(node, ()):
                    self._replies[index] = probe.read(row)
        except Exception as error:
            self.fail(error)

    def fail(self, error: Exception) -> None:
        """End the computation with an error."""
        self._probing.close()
        self.waiting.clear()
        self.future.set_exception(error)


class Scheduler:
    """Any thread may submit. Only one may `finish`, and earlier submissions go first in a pass."""

    def __init__(self, tree: PrefixTree) -> None:
        self._tree = tree
        self._queued: deque[Submission[Any]] = deque()
        self._active: list[Submission[Any]] = []

    def submit(self, probing: Probing[T], halt: Halt) -> Submission[T]:
        """Queue a computation. It advances whenever any submission is being finished."""
        submission = Submission(probing, halt)
        self._queued.append(submission)
        return submission

    def finish(self, submission: Submission[T]) -> T:
        """Work on every submission until this one ends, and return its result."""
        while not submission.future.done():
            self._resume_all()
            if not submission.future.done():
                self._step([active for active in self._active if active.waiting])
        return submission.future.result()

    def _resume_all(self) -> None:
        self._active = [active for active in self._active if not active.future.done()]
        while self._queued and len(self._active) < _MAX_ACTIVE:
            self._active.append(self._queued.popleft())
        for submission in self._active:
            submission.resume()

    def _step(self, submissions: list[Submission[Any]]) -> None:
        """Run one pass for all of the submissions, which stops early if all are halted."""

        def stop_if_unwanted() -> None:
            if all(submission.halt.is_set() for submission in submissions):
                raise HaltedError

        wanted = dict.fromkeys(node for submission in submissions for node in submission.waiting)
        try:
            step = self._tree.step(list(wanted), stop_if_unwanted)
        except Exception as error:
            for submission in submissions:
                submission.fail(error)
        else:
            for submission in submissions:
                submission.receive(step)
