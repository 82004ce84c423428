"""The composers by name."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

from pydantic import ValidationError

from decidedly.checks import quoted
from decidedly.errors import InputError, first_problem
from decidedly.tasks.compose.composer import Brief, Composed, ComposerSettings
from decidedly.tasks.compose.diffuse import DiffuseSettings, diffuse
from decidedly.tasks.compose.say import SaySettings, say
from decidedly.tasks.compose.spell import SpellSettings, spell
from decidedly.tasks.compose.talk import TalkSettings, talk
from decidedly.tasks.compose.title import TitleSettings, title
from decidedly.tasks.task import Task


class Composer(NamedTuple):
    compose: Callable[[Brief, Any], Task[Composed]]
    settings: type[ComposerSettings]


COMPOSERS = {
    "say": Composer(say, SaySettings),
    "talk": Composer(talk, TalkSettings),
    "diffuse": Composer(diffuse, DiffuseSettings),
    "spell": Composer(spell, SpellSettings),
}
# `title` runs as they do, but holds no conversation.
RECIPES = {**COMPOSERS, "title": Composer(title, TitleSettings)}

DEFAULT_COMPOSER = "say"


def settings_for(composer: str, values: Mapping[str, object]) -> ComposerSettings:
    """A composer's settings from values by name, which may be text as a command line gives it."""
    if composer not in RECIPES:
        raise InputError(f"Unknown composer {quoted(composer)}; there are {', '.join(COMPOSERS)}.")
    kind = RECIPES[composer].settings
    for name in values.keys() - kind.model_fields.keys():
        close = get_close_matches(name, kind.model_fields) or kind.model_fields
        raise InputError(f"{composer} has no setting {quoted(name)}; try {', '.join(close)}.")
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise InputError(f"Bad setting for {composer}: {first_problem(error)}.") from error
