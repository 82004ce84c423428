"""The locale and the day that settle what a number or a date means."""

from dataclasses import dataclass
from datetime import date, datetime

from decidedly.checks import quoted
from decidedly.errors import InputError, Setting


@dataclass(frozen=True)
class Conventions:
    """Holds the locale in which a text was written and the day on which it was, where known."""

    locale: str | None = None
    today: date | None = None

    @classmethod
    def of(cls, locale: str | None, today: date | str | None) -> "Conventions":
        """Return the conventions for a locale and a day as users type them, or refuse those."""
        return cls(None if locale is None else _parse_locale(locale), _parse_day(today))

    @property
    def language(self) -> str | None:
        """The locale's language, such as "de", if there is a locale."""
        return self.locale.partition("_")[0] if self.locale else None


def _parse_locale(name: str) -> str:
    from babel import Locale, UnknownLocaleError

    try:
        return str(Locale.parse(name.strip().replace("-", "_")))
    except (UnknownLocaleError, ValueError) as error:
        raise InputError(
            Setting("locale"), f" takes a name such as en-GB, not {quoted(name)}."
        ) from error


def _parse_day(given: date | str | None) -> date | None:
    if isinstance(given, datetime):
        return given.date()
    if not isinstance(given, str):
        return given
    try:
        return date.fromisoformat(given.strip())
    except ValueError as error:
        raise InputError(
            Setting("today"), f" takes a day as YYYY-MM-DD, not {quoted(given)}."
        ) from error
