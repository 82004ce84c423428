"""Gets labels, values and text from a model that can only decide, and measures how well it does.

The names in `__all__` are the public interface; everything in a submodule may change.
"""

from typing import TYPE_CHECKING, Any

from decidedly.api.ask import ask, ask_async, ask_many, ask_many_async
from decidedly.api.choose import choose, choose_async
from decidedly.api.compose import (
    diffuse,
    diffuse_async,
    replay,
    say,
    say_async,
    spell,
    spell_async,
    talk,
    talk_async,
    title,
    title_async,
)
from decidedly.api.evaluate import evaluate, evaluate_async
from decidedly.api.pick import pick, pick_async, pick_many, pick_many_async
from decidedly.api.teach import teach, teach_async
from decidedly.errors import DecidedlyError, InputError, ModelError
from decidedly.evals.suites.questions.figures import Evaluation
from decidedly.models.model import Model
from decidedly.running.budget import Budget
from decidedly.running.results import Answers, Composition, Picks, Selection
from decidedly.tasks.ask.answering import Answered
from decidedly.tasks.choose.decision import Chosen
from decidedly.tasks.compose.events import Word
from decidedly.tasks.pick.fields import Picked
from decidedly.tasks.rivals import Rival
from decidedly.teaching.reports import Teaching

if TYPE_CHECKING:
    from decidedly.api.estimator import Classifier

__version__ = "0.2.0"

__all__ = [
    "Answered",
    "Answers",
    "Budget",
    "Chosen",
    "Classifier",
    "Composition",
    "DecidedlyError",
    "Evaluation",
    "InputError",
    "Model",
    "ModelError",
    "Picked",
    "Picks",
    "Rival",
    "Selection",
    "Teaching",
    "Word",
    "ask",
    "ask_async",
    "ask_many",
    "ask_many_async",
    "choose",
    "choose_async",
    "diffuse",
    "diffuse_async",
    "evaluate",
    "evaluate_async",
    "pick",
    "pick_async",
    "pick_many",
    "pick_many_async",
    "replay",
    "say",
    "say_async",
    "spell",
    "spell_async",
    "talk",
    "talk_async",
    "teach",
    "teach_async",
    "title",
    "title_async",
]


def __getattr__(name: str) -> Any:
    """Import `Classifier` only when it is used, since scikit-learn takes a second to load."""
    if name == "Classifier":
        from decidedly.api.estimator import Classifier

        return Classifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
