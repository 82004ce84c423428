"""Who takes part: composers under each of their varied settings, and the controls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

from decidedly.checks import quoted
from decidedly.errors import InputError, Setting
from decidedly.tables.word_lists import with_vocabulary
from decidedly.tasks.compose.catalogue import COMPOSERS, settings_for
from decidedly.tasks.compose.composer import ComposerSettings

RANDOM = "random"  # talk, with the model's probabilities replaced by chance
FREE = "free"  # a chat model that writes as it likes
MAX_ENTRANTS = 200

_RANDOM_COMPOSER = "talk"


@dataclass(frozen=True)
class Entrant:
    name: str
    changes: Mapping[str, str] = field(default_factory=dict)

    @property
    def composer(self) -> str:
        return _RANDOM_COMPOSER if self.name == RANDOM else self.name

    @property
    def label(self) -> str:
        return " ".join([self.name, *(f"{name}={value}" for name, value in self.changes.items())])

    def settings(self) -> ComposerSettings:
        return settings_for(self.composer, with_vocabulary(self.changes))


def entrants(names: Sequence[str], varied: Mapping[str, Sequence[str]]) -> list[Entrant]:
    """Each composer with every combination of the varied settings that it has."""
    known = [*COMPOSERS, RANDOM]
    chosen: list[Entrant] = []
    for name in dict.fromkeys(names or known):
        if name not in known:
            raise InputError(f"Unknown composer {quoted(name)}; there are {', '.join(known)}.")
        settings = COMPOSERS[Entrant(name).composer].settings.model_fields
        own = {setting: values for setting, values in varied.items() if setting in settings}
        for values in product(*map(dict.fromkeys, own.values())):
            chosen.append(Entrant(name, dict(zip(own, values, strict=True))))
            if len(chosen) > MAX_ENTRANTS:
                raise InputError(Setting("vary"), f" gives more than {MAX_ENTRANTS} combinations.")
    for setting in varied.keys() - {setting for each in chosen for setting in each.changes}:
        raise InputError(
            Setting("vary"),
            f" names {quoted(setting)}, which none of these composers has; `decidedly "
            "settings` lists theirs.",
        )
    return chosen
