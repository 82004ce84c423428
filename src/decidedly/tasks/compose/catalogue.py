"""The composers by name, and the parsing of their settings."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

from pydantic import ValidationError

from decidedly.checks import quoted
from decidedly.errors import InputError, first_problem
from decidedly.tasks.compose.composer import Brief, Composed, ComposerSettings
from decidedly.tasks.compose.diffuse.recipe import diffuse
from decidedly.tasks.compose.diffuse.settings import DiffuseSettings
from decidedly.tasks.compose.spell.recipe import spell
from decidedly.tasks.compose.spell.settings import SpellSettings
from decidedly.tasks.compose.talk import TalkSettings, talk
from decidedly.tasks.compose.word_by_word.say import SaySettings, say
from decidedly.tasks.compose.word_by_word.title import TitleSettings, title
from decidedly.tasks.task import Task


class Composer(NamedTuple):
    """The task that composes, and the class of the settings that it takes."""

    compose: Callable[[Brief, Any], Task[Composed]]
    settings: type[ComposerSettings]


# These answer a question, so they can hold a conversation.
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
    """Parse a composer's settings from values by name, which may be text from a command line."""
    if composer not in RECIPES:
        raise InputError(f"Unknown composer {quoted(composer)}; there are {', '.join(COMPOSERS)}.")
    settings_class = RECIPES[composer].settings
    known = list(settings_class.model_fields)
    for name in values:
        if name not in known:
            suggestions = ", ".join(get_close_matches(name, known) or known)
            raise InputError(f"{composer} has no setting {quoted(name)}; try {suggestions}.")
    try:
        return settings_class.model_validate(values)
    except ValidationError as error:
        raise InputError(f"Bad setting for {composer}: {first_problem(error)}.") from error
