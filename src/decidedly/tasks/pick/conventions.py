"""What settles the meaning of a number or a date, and what comes of reading one."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from decidedly.checks import quoted
from decidedly.errors import InputError, Setting
from decidedly.names import Scalar

# With no locale, words are read in these. Among all languages, too many words are a month's name.
_LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pt", "ja", "zh")


class Parsed(NamedTuple):
    value: Scalar | None
    reason: str | None = None

    @classmethod
    def among(cls, readings: Iterable[Scalar]) -> "Parsed | None":
        """None if there is no reading at all."""
        distinct = list(dict.fromkeys(readings))
        if len(distinct) > 1:
            return cls(None, f"It may be {' or '.join(map(str, distinct))}; --locale settles it.")
        return cls(distinct[0]) if distinct else None


@dataclass(frozen=True)
class Conventions:
    locale: str | None = None
    today: date | None = None

    @classmethod
    def of(cls, locale: str | None, today: date | str | None) -> "Conventions":
        return cls(None if locale is None else _locale(locale), _day(today))

    @property
    def languages(self) -> tuple[str, ...]:
        own = [self.locale.partition("_")[0]] if self.locale else []
        return tuple(dict.fromkeys([*own, *_LANGUAGES]))


def _locale(name: str) -> str:
    from babel import Locale, UnknownLocaleError

    try:
        return str(Locale.parse(name.strip().replace("-", "_")))
    except (UnknownLocaleError, ValueError) as error:
        raise InputError(
            Setting("locale"), f" takes a name such as en-GB, not {quoted(name)}."
        ) from error


def _day(given: date | str | None) -> date | None:
    if not isinstance(given, str):
        return given.date() if isinstance(given, datetime) else given
    try:
        return date.fromisoformat(given.strip())
    except ValueError as error:
        raise InputError(
            Setting("today"), f" takes a day as YYYY-MM-DD, not {quoted(given)}."
        ) from error
