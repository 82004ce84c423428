"""The questions about one field of a form. Each shows the other fields, and what they took."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from decidedly.protocol.drafts import Form, Option, Quote
from decidedly.protocol.questions import Choice, Noul, Question, Request
from decidedly.tasks.task import Task, send

Options = Mapping[str, Option | None]
Shares = Mapping[str, float]
Asked = Literal["opening", "value", "place"]

_WORDINGS = {
    "stated": "Does the text give {} for this field?",
    "opening": "Which word or sign does {} for this field begin with?",
    "value": "Which of these is {} for this field, whole and with nothing extra?",
    "place": "Which brackets mark {} for this field?",
}
# So few options cost less than a second request would, even if the field proves absent.
_FEW_OPTIONS = 60


@dataclass(frozen=True)
class Blank:
    form: Form
    field: str

    def stated_and_which(self, asked: Asked, options: Options) -> Task[tuple[float, Shares]]:
        """Whether there is a value is asked apart: beside the options, "none" attracts a model."""
        questions: dict[str, Question] = {"stated": Noul(instructions=self._quote("stated"))}
        if 1 < len(options) <= _FEW_OPTIONS:
            questions[asked] = self._choice(asked, options)
        response = yield from send(Request(state=self.form.content(), questions=questions))
        if (stated := response.noul("stated")) < 0.5:
            return stated, {}
        if asked in questions:
            return stated, response.choice(asked).probabilities
        return stated, (yield from self.which(asked, options))

    def which(self, asked: Asked, options: Options) -> Task[Shares]:
        if len(options) == 1:
            return dict.fromkeys(options, 1.0)
        questions: dict[str, Question] = {asked: self._choice(asked, options)}
        response = yield from send(Request(state=self.form.content(), questions=questions))
        return response.choice(asked).probabilities

    def _choice(self, asked: Asked, options: Options) -> Choice:
        return Choice(
            instructions=self._quote(asked),
            criteria={name: it.content() if it else None for name, it in options.items()},
        )

    def _quote(self, asked: Asked | Literal["stated"]) -> dict[str, str]:
        listed = self.form.found.get(self.field)
        wanted = "an item not yet found" if listed else "a value"
        if asked != "stated":
            wanted = "the next item" if isinstance(listed, list) else "the value"
        kind = asked if asked == "stated" or asked == "opening" else "quote"
        return Quote(
            question=_WORDINGS[asked].format(wanted), kind=kind, field=self.field
        ).content()
