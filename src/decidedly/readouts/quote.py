"""Answers questions about a text's values, by how likely the model is to write each into a form.

The form is a JSON object, a field to a line. The lines that are already filled in come first, so
they are read once, and the model sees what they took.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from decidedly.protocol.drafts import Form, Option, Quote
from decidedly.readouts.probes import Probing
from decidedly.readouts.scorer import Branch, Scorer, log_sum, softmax
from decidedly.readouts.tokens import Turn

_MARGIN = 4.0
_SYSTEM = (
    "Fill in the fields from the text, as JSON. Copy each value exactly as the text has it. "
    "A field that the text does not give is null."
)
# They show how much to copy, and that a field stays empty beside a value that would nearly do.
_SHOTS = (
    Form(
        text="Lend 4 copies of The Silent Orchard to the Eastgate branch, and ring on arrival.",
        fields={
            "author": "",
            "title": "",
            "branch": "",
            "due": "when they come back",
            "copies": "",
        },
        found={
            "author": None,
            "title": "The Silent Orchard",
            "branch": "Eastgate",
            "due": None,
            "copies": "4",
        },
    ),
    Form(
        text="Plot 12: sow beetroot and dwarf beans. Give them 250 ml every other day.",
        fields={
            "crops": "a list",
            "rows": "a whole number",
            "water": "how much",
            "how_often": "",
            "watered": "whether they need water; yes or no",
            "shaded": "yes or no",
        },
        found={
            "crops": ["beetroot", "dwarf beans"],
            "rows": None,
            "water": "250 ml",
            "how_often": "every other day",
            "watered": "yes",
            "words in the text that show watered": "Give them 250 ml",
            "shaded": None,
        },
    ),
    Form(
        text="could you send 3 porters in 12 days to move my old piano to the chapel",
        fields={
            "day": "the day of the move",
            "origin": "",
            "destination": "",
            "crew": "how many porters are needed",
            "load": "",
        },
        found={
            "day": "in 12 days",
            "origin": None,
            "destination": "the chapel",
            "crew": "3 porters",
            "load": "my old piano",
        },
    ),
)

_dumps = partial(json.dumps, ensure_ascii=False)


def _menu(form: Form) -> str:
    lines = (f"- {name}: {about}" if about else f"- {name}" for name, about in form.fields.items())
    return "Fields:\n" + "\n".join(lines) + "\n\n"


def _lines(found: Mapping[str, object]) -> list[str]:
    return [f"{_dumps(name)}: {_dumps(value)},\n" for name, value in found.items()]


def _turns(form: Form) -> list[Turn]:
    reply = "{\n" + "".join(_lines(form.found)).removesuffix(",\n") + "\n}"
    return [("user", [_menu(form), f"Text: {form.text}"]), ("assistant", [reply])]


_OPENING = [("system", [_SYSTEM]), *(turn for shot in _SHOTS for turn in _turns(shot))]


class QuoteReadouts:
    """The questions about one field."""

    def __init__(self, scorer: Scorer, form: Form, quote: Quote) -> None:
        self._scorer, self._kind = scorer, quote.kind
        node = scorer.reply_start([*_OPENING, _turns(form)[0]], fixed=len(_OPENING))
        others = {name: value for name, value in form.found.items() if name != quote.field}
        for line in ("{\n", *_lines(others), f"{_dumps(quote.field)}:"):
            node = scorer.after(node, line)
        own = form.found.get(quote.field)
        self._node = scorer.tree.extend(node, scorer.tokens.cue)
        self._items = own if isinstance(own, list) else None

    def stated(self) -> Probing[float]:
        """Whether the text gives the field a value, or a list one more item."""
        if self._items:
            listed = " " + _dumps(self._items).removesuffix("]")
            forms = [f"{listed},", f"{listed}]"]
        else:
            forms = [' "', " null"] if self._items is None else [' ["', " null", " []"]
        present, *absent = yield from self._begins(forms, math.inf)
        self._scorer.check_heard(self._node, [present, *absent])
        return softmax([present, log_sum(absent)])[0]

    def quoted(self, options: Mapping[str, Option | None]) -> Probing[list[float]]:
        """Which option is the value, or begins it, given that the text has one."""
        forms = []
        for name, option in options.items():
            start = name if self._kind == "opening" else option and option.starts
            value = start or name
            whole = _dumps(value if self._items is None else [*self._items, value])
            whole = whole.removesuffix("]")
            forms.append(" " + (whole[:-1] if start else whole))
        return softmax((yield from self._begins(forms, _MARGIN)))

    def _begins(self, texts: Sequence[str], margin: float) -> Probing[list[float]]:
        """A sign may share its token with what follows it, as `"` does in `",`. A word does not."""
        tokens, branches = self._scorer.tokens, []
        for text in texts:
            *first, last = tokens.encode(text)
            spelling = tokens.spellings[last]
            whole = spelling[-1:].isalnum() or not spelling
            ending = np.array([last]) if whole else tokens.starting_with(spelling)
            branches.append(Branch(self._node, first, ending=ending))
        return self._scorer.best_first(branches, tokens.turn_ends, margin)
