"""Runs readings side by side, so that they share passes. Each succeeds, fails or stops alone."""

from collections import deque
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from decidedly.engine.network import Halt, HaltedError
from decidedly.engine.tree import PrefixTree, Step
from decidedly.readouts.probes import Node, Probe, Probing

T = TypeVar("T")

# Enough to fill a pass with one-token steps of several branches each.
_AT_ONCE = 32


class Job(Generic[T]):
    def __init__(self, reading: Probing[T], halt: Halt) -> None:
        self.halt = halt
        self.outcome: Future[T] = Future()
        self.computed_tokens = 0
        self.waiting: dict[Node, list[tuple[int, Probe]]] = {}
        self._reading = reading
        self._replies: Any = None

    def resume(self) -> None:
        """Once all its probes are answered, let the reading ask for more, or end."""
        try:
            self.halt.check()
            if not self.waiting:
                probes = self._reading.send(self._replies)
                self._replies = [None] * len(probes)
                for index, probe in enumerate(probes):
                    self.waiting.setdefault(probe.node, []).append((index, probe))
        except StopIteration as finished:
            self.outcome.set_result(finished.value)
        except Exception as error:
            self.fail(error)

    def receive(self, step: Step) -> None:
        self.computed_tokens += sum(
            step.costs.pop(node) for node in list(step.costs) if node in self.waiting
        )
        try:
            for node, row in step.rows.items():
                for index, probe in self.waiting.pop(node, ()):
                    self._replies[index] = probe.read(row)
        except Exception as error:
            self.fail(error)

    def fail(self, error: Exception) -> None:
        self._reading.close()
        self.waiting.clear()
        self.outcome.set_exception(error)


class Scheduler:
    """Any thread may submit. Only one may `finish`, and earlier jobs go first within a pass."""

    def __init__(self, tree: PrefixTree) -> None:
        self._tree = tree
        self._arrived: deque[Job[Any]] = deque()
        self._jobs: list[Job[Any]] = []

    def submit(self, reading: Probing[T], halt: Halt) -> Job[T]:
        job = Job(reading, halt)
        self._arrived.append(job)
        return job

    def finish(self, job: Job[T]) -> T:
        """Work on every job until this one ends."""
        while not job.outcome.done():
            self._resume()
            if not job.outcome.done():
                self._step([each for each in self._jobs if each.waiting])
        return job.outcome.result()

    def _resume(self) -> None:
        self._jobs = [job for job in self._jobs if not job.outcome.done()]
        while self._arrived and len(self._jobs) < _AT_ONCE:
            self._jobs.append(self._arrived.popleft())
        for job in self._jobs:
            job.resume()

    def _step(self, jobs: list[Job[Any]]) -> None:
        def stop_if_unwanted() -> None:
            if all(job.halt.is_set() for job in jobs):
                raise HaltedError

        wanted = list(dict.fromkeys(node for job in jobs for node in job.waiting))
        try:
            step = self._tree.step(wanted, stop_if_unwanted)
        except Exception as error:
            for job in jobs:
                job.fail(error)
        else:
            for job in jobs:
                job.receive(step)
