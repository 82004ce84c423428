"""Computations that pause to ask for something, and a way to run many of them side by side.

A `Steps` generator yields a batch of independent queries, is sent the replies in the same order,
and returns its result. Tasks ask models this way and the engine's readouts ask the network, so
neither does any I/O, and the order of the work never depends on timing.
"""

from collections.abc import Generator, Iterable
from typing import Any, TypeAlias, TypeVar

Query = TypeVar("Query")
Reply = TypeVar("Reply")
T = TypeVar("T")
U = TypeVar("U")

Steps: TypeAlias = Generator[list[Query], list[Reply], T]


def together(computations: Iterable[Steps[Query, Reply, T]]) -> Steps[Query, Reply, list[T]]:
    """Advance every computation one step at a time, joining their queries into one batch."""
    running = dict(enumerate(computations))
    results: dict[int, T] = {}
    inbox: dict[int, list[Reply]] = {}
    try:
        while True:
            batches: dict[int, list[Query]] = {}
            for index, steps in list(running.items()):
                try:
                    batches[index] = steps.send(inbox[index]) if index in inbox else next(steps)
                except StopIteration as finished:
                    results[index] = finished.value
                    del running[index]
            if not running:
                return [results[index] for index in sorted(results)]
            replies = iter((yield [query for batch in batches.values() for query in batch]))
            inbox = {index: [next(replies) for _ in batch] for index, batch in batches.items()}
    finally:  # if one fails, the others are not left half done
        for steps in running.values():
            steps.close()


def both(
    first: Steps[Query, Reply, T], second: Steps[Query, Reply, U]
) -> Steps[Query, Reply, tuple[T, U]]:
    """Run two computations side by side, as `together` does, but keep each result's own type."""
    pair: list[Steps[Query, Reply, Any]] = [first, second]
    one, other = yield from together(pair)
    return one, other
