"""The questions about one field of a form. Each shows the other fields, and what they took."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from decidedly.protocol.drafts import Form, Option, Quote
from decidedly.protocol.questions import Choice, Content, Noul, Question, Request
from decidedly.tasks.task import Task, send

Options: TypeAlias = Mapping[str, Option | None]
Probabilities: TypeAlias = Mapping[str, float]
# A Choice asks for a value's first word, for the whole value, or for its place in the text.
Step: TypeAlias = Literal["opening", "value", "place"]

_WORDINGS = {
    "stated": "Does the text give {} for this field?",
    "opening": "Which word or sign does {} for this field begin with?",
    "value": "Which of these is {} for this field, whole and with nothing extra?",
    "place": "Which brackets mark {} for this field?",
}
# So few options cost less than a second request would, even if the field proves absent.
_FEW_OPTIONS = 60


@dataclass(frozen=True)
class FieldQuestions:
    """Asks a model about one field of a form."""

    form: Form
    field: str

    def stated_and_which(self, step: Step, options: Options) -> Task[tuple[float, Probabilities]]:
        """Return the probability that the field is stated and, if it likely is, of each option.

        That is a question of its own, because beside the options a "none" attracts a model.
        """
        questions: dict[str, Question] = {"stated": Noul(instructions=self._instructions("stated"))}
        if 1 < len(options) <= _FEW_OPTIONS:
            questions[step] = self._choice(step, options)
        response = yield from send(Request(state=self.form.content(), questions=questions))
        stated = response.noul("stated")
        if stated < 0.5:
            return stated, {}
        if step in questions:
            return stated, response.choice(step).probabilities
        return stated, (yield from self.which(step, options))

    def which(self, step: Step, options: Options) -> Task[Probabilities]:
        """Return the probability of each option. A single option needs no request."""
        if len(options) == 1:
            return dict.fromkeys(options, 1.0)
        questions: dict[str, Question] = {step: self._choice(step, options)}
        response = yield from send(Request(state=self.form.content(), questions=questions))
        return response.choice(step).probabilities

    def _choice(self, step: Step, options: Options) -> Choice:
        criteria: dict[str, Content | None] = {
            name: option.content() if option else None for name, option in options.items()
        }
        return Choice(instructions=self._instructions(step), criteria=criteria)

    def _instructions(self, step: Step | Literal["stated"]) -> dict[str, str]:
        found = self.form.found.get(self.field)
        if step == "stated":
            subject = "an item not yet found" if found else "a value"
        else:
            subject = "the next item" if isinstance(found, list) else "the value"
        kind = step if step == "stated" or step == "opening" else "quote"
        question = _WORDINGS[step].format(subject)
        return Quote(question=question, kind=kind, field=self.field).content()
