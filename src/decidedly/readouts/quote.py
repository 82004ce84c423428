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

# An option is no longer followed once its log-probability is this far below the best one's.
_MARGIN = 4.0
_SYSTEM = (
    "Fill in the fields from the text, as JSON. Copy each value exactly as the text has it: the "
    "whole expression, with a number's unit, but without its label or anything else beside it. "
    "A field that the text does not give is null."
)
# One example each of a request, of notes with a list and decisions, and of a printed document.
# Each leaves a field empty beside something that would nearly do.
_EXAMPLES = (
    Form(
        text="please lend this book and four weeks of access to my Night owls reading group",
        fields={
            "author": "who wrote it",
            "title": "the name of the book",
            "group": "the name of the group",
            "period": "",
            "branch": "",
        },
        found={
            "author": None,
            "title": None,
            "group": "Night owls",
            "period": "four weeks",
            "branch": None,
        },
    ),
    Form(
        text="Plot 12: sow beetroot and dwarf beans in 3 rows. Keep them damp. Thin in a month.",
        fields={
            "crops": "everything to sow",
            "sowing": "when to sow",
            "thinning": "when to thin",
            "rows": "how many rows to sow",
            "watered": "do they need water?",
            "netted": "do they need a net?",
        },
        found={
            "crops": ["beetroot", "dwarf beans"],
            "sowing": None,
            "thinning": "in a month",
            "rows": "3 rows",
            "watered": "yes",
            "netted": None,
        },
    ),
    Form(
        text=(
            "COPY\nHarlow & Finch (Freight) Ltd\n(No. 0448213)\nDock 4, Tilbury\n"
            "Weighed: 07.11.2021 06:12\nGross kg\n18420\nTare kg\n7150\nLoad kg\n11270\n"
            "Less moisture\n230\nNet load kg\n11040\nPermitted\n12000\nSpare\n960\nFee: £14.50"
        ),
        fields={
            "carrier": "",
            "driver": "",
            "day": "",
            "load": "the weight that was delivered",
            "fee": "",
        },
        found={
            "carrier": "Harlow & Finch (Freight) Ltd",
            "driver": None,
            "day": "07.11.2021",
            "load": "11040",
            "fee": "£14.50",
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


_OPENING = [("system", [_SYSTEM]), *(turn for example in _EXAMPLES for turn in _turns(example))]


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
