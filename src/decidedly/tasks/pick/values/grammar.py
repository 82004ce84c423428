"""What the reader needs to know about a type of value, and the lists that values stand in."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from decidedly.tasks.pick.conventions import Conventions
from decidedly.tasks.pick.values.chart import Chart, Doubt, Phrase, Rule
from decidedly.tasks.pick.values.tokens import Token

_CONNECTORS = ("range", "list", "comma")


class Grammar(ABC):
    """Reads one type of value in one language."""

    role: str  # of a phrase that is a whole value of this type
    noun: str  # for the type, in a reason

    def __init__(self, conventions: Conventions, language: str) -> None:
        self.conventions = conventions
        self.language = language

    @abstractmethod
    def words(self, tokens: Sequence[Token]) -> Iterable[Phrase]:
        """Return each meaning of each word and numeral."""

    @abstractmethod
    def rules(self) -> list[Rule]:
        """Return the rules that join words into values."""

    @abstractmethod
    def completes(self, value: Any, wider: Any) -> bool:
        """Return whether a longer phrase's value only adds what `value` left open."""

    @abstractmethod
    def in_context(self, phrase: Phrase, chart: Chart) -> Any:
        """Return the phrase's value with what its range or list shares, or a doubt."""

    @abstractmethod
    def settled(self, value: Any) -> list[Any]:
        """Return each thing that the value may finally mean, or a doubt."""

    def is_unit(self, chart: Chart, first: int, stop: int) -> bool:
        """Return whether these tokens, which follow a value, only say what it measures."""
        return False


@dataclass(frozen=True)
class ListItem:
    """Another item of a range or list, with each value that it may have."""

    values: list[Any]
    connector: str  # "range", "list" or "comma": the role of what joins it to the nearer items

    @property
    def is_doubtful(self) -> bool:
        """Whether the item has only a doubt for a value."""
        return isinstance(self.values[0], Doubt)


def items_after(chart: Chart, phrase: Phrase, roles: Collection[str]) -> Iterator[ListItem]:
    """Yield the later items of the range or list that a phrase stands in, nearest first."""
    candidates = chart.with_role(roles)
    while joined := [other for other in candidates if _connector(chart, phrase, other)]:
        following = max(joined, key=lambda other: (other.stop, -other.first))
        yield _item(joined, following, _connector(chart, phrase, following))
        phrase = following


def items_before(chart: Chart, phrase: Phrase, roles: Collection[str]) -> Iterator[ListItem]:
    """Yield the earlier items of the range or list that a phrase stands in, nearest first."""
    candidates = chart.with_role(roles)
    while joined := [other for other in candidates if _connector(chart, other, phrase)]:
        preceding = min(joined, key=lambda other: (other.first, -other.stop))
        yield _item(joined, preceding, _connector(chart, preceding, phrase))
        phrase = preceding


def _item(phrases: Sequence[Phrase], longest: Phrase, connector: str) -> ListItem:
    extent = (longest.first, longest.stop)
    values = [phrase.value for phrase in phrases if (phrase.first, phrase.stop) == extent]
    return ListItem(
        [value for value in values if not isinstance(value, Doubt)] or values, connector
    )


def _connector(chart: Chart, earlier: Phrase, later: Phrase) -> str:
    """Return the role of the word that joins two phrases, or "" if they are not joined."""
    for role in _CONNECTORS:
        for position in chart.past_fillers(earlier.stop):
            for connector in chart.starting_at(position, [role]):
                if later.first in chart.past_fillers(connector.stop):
                    return role
    return ""
