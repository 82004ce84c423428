"""Text from a model that can only decide, and measures of how well it decides.

The names in `__all__` are the public interface; everything in a submodule may change.
"""

from decidedly.api.choosing import choose, choose_async
from decidedly.api.composing import (
    diffuse,
    diffuse_async,
    replay,
    say,
    say_async,
    spell,
    spell_async,
    talk,
    talk_async,
)
from decidedly.api.picking import Picks, pick, pick_async
from decidedly.compose.events import Rival, Word
from decidedly.compose.pick import Picked
from decidedly.errors import DecidedlyError, InputError, ModelError
from decidedly.menus.choosing import Chosen, Selection
from decidedly.models.spec import Model
from decidedly.runs.driver import Budget
from decidedly.runs.events import Composition

__version__ = "0.1.0"

__all__ = [
    "Budget",
    "Chosen",
    "Composition",
    "DecidedlyError",
    "InputError",
    "Model",
    "ModelError",
    "Picked",
    "Picks",
    "Rival",
    "Selection",
    "Word",
    "choose",
    "choose_async",
    "diffuse",
    "diffuse_async",
    "pick",
    "pick_async",
    "replay",
    "say",
    "say_async",
    "spell",
    "spell_async",
    "talk",
    "talk_async",
]
