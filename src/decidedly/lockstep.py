"""Computations that pause to ask for something, and a way to run many of them side by side.

A `Steps` generator yields a batch of independent asks, is sent the replies in the same order, and
returns its result. Composers ask models this way and the engine's readouts ask the network, so
neither does any I/O, and the order of the work never depends on timing.
"""

from collections.abc import Generator, Iterable
from typing import Any, TypeAlias, TypeVar

Ask = TypeVar("Ask")
Reply = TypeVar("Reply")
T = TypeVar("T")
U = TypeVar("U")

Steps: TypeAlias = Generator[list[Ask], list[Reply], T]


def together(computations: Iterable[Steps[Ask, Reply, T]]) -> Steps[Ask, Reply, list[T]]:
    """Advance every computation one step at a time, joining their asks into one batch."""
    running = dict(enumerate(computations))
    results: dict[int, T] = {}
    inbox: dict[int, list[Reply]] = {}
    try:
        while True:
            asks: dict[int, list[Ask]] = {}
            for index, steps in list(running.items()):
                try:
                    asks[index] = steps.send(inbox[index]) if index in inbox else next(steps)
                except StopIteration as finished:
                    results[index] = finished.value
                    del running[index]
            if not running:
                return [results[index] for index in sorted(results)]
            replies = iter((yield [ask for batch in asks.values() for ask in batch]))
            inbox = {index: [next(replies) for _ in batch] for index, batch in asks.items()}
    finally:  # if one fails, the others are not left half done
        for steps in running.values():
            steps.close()


def both(
    first: Steps[Ask, Reply, T], second: Steps[Ask, Reply, U]
) -> Steps[Ask, Reply, tuple[T, U]]:
    """`together`, for two computations of different types."""
    pair: list[Steps[Ask, Reply, Any]] = [first, second]
    one, other = yield from together(pair)
    return one, other
