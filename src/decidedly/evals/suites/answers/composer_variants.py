"""Lists what is to be compared: each composer under each of its varied settings, and a control."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

from decidedly.checks import quoted
from decidedly.errors import InputError, Setting
from decidedly.tables.word_lists import with_vocabulary
from decidedly.tasks.compose.catalogue import COMPOSERS, settings_for
from decidedly.tasks.compose.composer import ComposerSettings

MAX_VARIANTS = 200

# The control is a real composer whose model's probabilities are replaced by chance.
RANDOM = "random"
_COMPOSER_OF_RANDOM = "talk"


@dataclass(frozen=True)
class ComposerVariant:
    """A composer or the random control, with the settings that differ from its defaults."""

    name: str
    changes: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_random(self) -> bool:
        return self.name == RANDOM

    @property
    def composer(self) -> str:
        """The name of the composer that is run."""
        return _COMPOSER_OF_RANDOM if self.is_random else self.name

    @property
    def label(self) -> str:
        """The name that records and tables show, such as "talk tries=1"."""
        return " ".join([self.name, *(f"{name}={value}" for name, value in self.changes.items())])

    def settings(self) -> ComposerSettings:
        """Return all of the composer's settings, or refuse a change that is not valid."""
        return settings_for(self.composer, with_vocabulary(self.changes))


def composer_variants(
    names: Sequence[str], varied: Mapping[str, Sequence[str]]
) -> list[ComposerVariant]:
    """Return the named composers, or all of them, under every combination of the varied settings.

    A composer is varied only in the settings that it has.
    """
    known = [*COMPOSERS, RANDOM]
    variants: list[ComposerVariant] = []
    for name in dict.fromkeys(names or known):
        if name not in known:
            raise InputError(f"Unknown composer {quoted(name)}; there are {', '.join(known)}.")
        for variant in _variants_of(name, varied):
            if len(variants) == MAX_VARIANTS:
                raise InputError(Setting("vary"), f" gives more than {MAX_VARIANTS} combinations.")
            variants.append(variant)
    for setting in varied:
        if not any(setting in variant.changes for variant in variants):
            raise InputError(
                Setting("vary"),
                f" names {quoted(setting)}, which none of these composers has; `decidedly "
                "settings` lists theirs.",
            )
    return variants


def _variants_of(name: str, varied: Mapping[str, Sequence[str]]) -> Iterator[ComposerVariant]:
    its_settings = COMPOSERS[ComposerVariant(name).composer].settings.model_fields
    settings = [setting for setting in varied if setting in its_settings]
    distinct_values = [dict.fromkeys(varied[setting]) for setting in settings]
    for values in product(*distinct_values):
        yield ComposerVariant(name, dict(zip(settings, values, strict=True)))
