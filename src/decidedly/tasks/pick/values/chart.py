"""A chart parser: it finds every phrase that a set of rules can build from a run of tokens.

Nothing is guessed. Where words can be read in two ways the chart holds both, and where a value is
part of a longer phrase the chart holds that phrase too.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from decidedly.tasks.pick.values.tokens import Token

# Words with this role, such as "the" or a comma, may stand between any two parts of a rule.
FILLER = "filler"


@dataclass(frozen=True)
class Doubt:
    """Stands for the value of a phrase that has none, and says why."""

    reason: str


NOT_UNDERSTOOD = Doubt("Not all of it is understood.")


@dataclass(frozen=True)
class Phrase:
    """One meaning of the tokens from `first` up to `stop`. A word such as "and" has no value."""

    role: str
    value: Any
    first: int
    stop: int

    def contains(self, other: "Phrase") -> bool:
        """Return whether this phrase covers all of the other's tokens, and more."""
        longer = self.stop - self.first > other.stop - other.first
        return longer and self.first <= other.first and other.stop <= self.stop


@dataclass(frozen=True)
class Rule:
    """Says that phrases with the roles in `parts`, in that order, make a phrase with `role`.

    In `parts`, `a|b` is either role and `a?` may be left out. `combine` is given the values of the
    parts that have one, and returns the new value, or None if the rule does not apply after all.
    A doubt about a part is a doubt about the whole. With no `combine`, the phrase has no value.
    """

    parts: str
    role: str
    combine: Callable[..., Any] | None = None


def same(value: Any) -> Any:
    """Return the value, for a rule whose other parts leave it unchanged."""
    return value


def not_understood(*_values: Any) -> Doubt:
    """Return a doubt, for a rule that recognises a phrase but cannot give it a value."""
    return NOT_UNDERSTOOD


class Chart:
    """Holds all the phrases in a run of tokens."""

    def __init__(
        self, tokens: Sequence[Token], words: Iterable[Phrase], rules: Sequence[Rule]
    ) -> None:
        self.tokens = tokens
        # Dicts serve as ordered sets, so that the order of readings never depends on hashing.
        self._phrases: dict[tuple[int, str], dict[Phrase, None]] = defaultdict(dict)
        openings = defaultdict(list)
        for rule in rules:
            for roles, rest in _openings(rule.parts.split()):
                for role in roles:
                    openings[role].append((rule, rest))
        # Going from right to left, all that can follow a phrase is known by the time it is met.
        pending = sorted(words, key=lambda word: word.first)
        while pending:
            phrase = pending.pop()
            known = self._phrases[phrase.first, phrase.role]
            if phrase in known:
                continue
            known[phrase] = None
            for rule, rest in openings[phrase.role]:
                for parts in self._sequences(rest, phrase.stop):
                    pending += _combined(rule, [phrase, *parts])

    def starting_at(self, first: int, roles: Iterable[str]) -> list[Phrase]:
        """Return the phrases with any of these roles that begin at a token."""
        return [phrase for role in roles for phrase in self._phrases.get((first, role), ())]

    def with_role(self, roles: Collection[str]) -> list[Phrase]:
        """Return all phrases with any of these roles, from left to right."""
        return [
            phrase for first in range(len(self.tokens)) for phrase in self.starting_at(first, roles)
        ]

    def past_fillers(self, first: int) -> list[int]:
        """Return this position, and each later one that only fillers part from it."""
        positions = [first]
        for position in positions:
            stops = (filler.stop for filler in self.starting_at(position, [FILLER]))
            positions.extend(stop for stop in stops if stop not in positions)
        return positions

    def _sequences(self, parts: Sequence[str], first: int) -> Iterator[list[Phrase]]:
        """Yield each run of phrases that begins at `first` and has the roles in `parts`."""
        if all(part.endswith("?") for part in parts):
            yield []
        for roles, rest in _openings(parts):
            for position in self.past_fillers(first):
                for phrase in self.starting_at(position, roles):
                    for following in self._sequences(rest, phrase.stop):
                        yield [phrase, *following]


def _openings(parts: Sequence[str]) -> Iterator[tuple[list[str], Sequence[str]]]:
    """Yield the roles that `parts` can begin with, each with the parts that then remain."""
    for index, part in enumerate(parts):
        yield part.removesuffix("?").split("|"), parts[index + 1 :]
        if not part.endswith("?"):
            return


def _combined(rule: Rule, parts: Sequence[Phrase]) -> list[Phrase]:
    """Return the phrase that a rule makes of its parts, or nothing if it rejects them."""
    first, stop = parts[0].first, parts[-1].stop
    if rule.combine is None:
        return [Phrase(rule.role, None, first, stop)]
    values = [part.value for part in parts if part.value is not None]
    doubts = [value for value in values if isinstance(value, Doubt)]
    value = doubts[0] if doubts else rule.combine(*values)
    return [] if value is None else [Phrase(rule.role, value, first, stop)]
