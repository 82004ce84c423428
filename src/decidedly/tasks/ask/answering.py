"""The `ask` task: it sends one request, and gives each answer in the user's own terms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from decidedly.checks import check_text
from decidedly.errors import InputError
from decidedly.protocol.answers import Answer, ChoiceAnswer, NoulAnswer, Reason, names_jev
from decidedly.protocol.questions import Content, Question, Request, compact_json
from decidedly.tasks.ask.question_set import NO, YES, Questions, outcomes
from decidedly.tasks.ask.tags import joined, tag_groups, users_names
from decidedly.tasks.task import Task, send

# This is more than Jev's context holds in any language.
MAX_STATE_CHARS = 160_000

_DECIMALS = 4


@dataclass(frozen=True)
class AccuracyTarget:
    """How often the answers that are marked as sure should be right.

    `least` takes a question's name and the question. It returns the lowest probability at which an
    answer to that question counts as sure. With `only_familiar`, its text must also be like those
    that the question was taught on.
    """

    accuracy: float
    least: Callable[[str, Question], float]
    only_familiar: bool = True

    def is_met(self, name: str, question: Question, answer: "Answered") -> bool:
        """Return whether an answer counts as sure."""
        if self.only_familiar and not answer.familiar:
            return False
        return answer.probability >= self.least(name, question)


class Answered(BaseModel, frozen=True):
    """The answer to one question.

    `value` is an option's name, a boolean or a level's text, and `probability` is that value's.
    `probabilities` has every outcome, in the question's order; a Noul's are `yes` and `no`. `sure`
    is present only if an accuracy was asked for, and `reason` only if the model was told to think.

    For a question of tags, `value` lists those that apply. `probabilities` has the probability that
    each applies, and `probability` is that of the least certain decision, for or against a tag.
    """

    value: str | bool | list[str]
    probability: float
    probabilities: dict[str, float]
    sure: bool | None = Field(default=None, exclude_if=lambda sure: sure is None)
    # The text is like those that the question was taught on. No other text's answer is sure.
    familiar: SkipJsonSchema[bool] = Field(default=False, exclude=True, repr=False)
    # The reply named Jev, so nothing may be trained on this answer.
    from_jev: SkipJsonSchema[bool] = Field(default=False, exclude=True, repr=False)
    reason: Reason = None

    @property
    def outcome(self) -> str:
        """The value as a table writes it."""
        if isinstance(self.value, str):
            return self.value
        if isinstance(self.value, list):
            return joined(self.value)
        return YES if self.value else NO


def ask(
    state: Content | None, questions: Questions, target: AccuracyTarget | None = None
) -> Task[dict[str, Answered]]:
    """Put the questions to a state. With a target, also mark each answer as sure or not."""
    response = yield from send(Request(state=checked_state(state), questions=dict(questions)))
    answers = {
        name: in_users_terms(question, response.answers[name], from_jev=names_jev(response.model))
        for name, question in questions.items()
    }
    return with_sure_marks(answers, questions, target)


def with_sure_marks(
    answers: Mapping[str, Answered], questions: Questions, target: AccuracyTarget | None
) -> dict[str, Answered]:
    """Return the answers, each marked as sure or not if there is a target."""
    if target is None:
        return dict(answers)
    return {
        name: answer.model_copy(update={"sure": target.is_met(name, questions[name], answer)})
        for name, answer in answers.items()
    }


def with_tags_joined(answers: Mapping[str, Answered], questions: Questions) -> dict[str, Answered]:
    """Return the answers as the user asked for them, with one for each question of tags."""
    by_name = dict(answers)
    for name, nouls in tag_groups(questions).items():
        by_tag = {tag: answers[noul] for tag, noul in nouls.items()}
        marks = [answer.sure for answer in by_tag.values()]
        reasons = [f"{tag}: {answer.reason}" for tag, answer in by_tag.items() if answer.reason]
        by_name[name] = Answered(
            value=[tag for tag, answer in by_tag.items() if answer.value],
            probability=min(answer.probability for answer in by_tag.values()),
            probabilities={tag: answer.probabilities[YES] for tag, answer in by_tag.items()},
            sure=None if None in marks else all(marks),
            reason="\n".join(reasons) or None,
        )
    return {name: by_name[name] for name in users_names(questions)}


def checked_state(state: Content | None) -> Content:
    """Return the state, or raise InputError if it is blank, too long or cannot be sent."""
    if state is None or _is_blank(state):
        raise InputError("The text is blank.")
    try:
        text = state if isinstance(state, str) else compact_json(state)
    except (TypeError, ValueError) as error:
        raise InputError("The text must be a string, or values that JSON can hold.") from error
    check_text(text, "text", MAX_STATE_CHARS)
    return state


def _is_blank(state: Content) -> bool:
    """Tell whether a state holds nothing but white space. An object's keys do not count."""
    if not state:
        return True
    parts = state.values() if isinstance(state, dict) else state
    return all(part is None or not str(part).strip() for part in parts)


def in_users_terms(question: Question, answer: Answer, *, from_jev: bool = False) -> Answered:
    """Convert a protocol answer to one that names its outcomes as the question does."""
    names = outcomes(question)
    value: str | bool
    if isinstance(answer, NoulAnswer):
        shares = [answer.noul, 1 - answer.noul]
        value = answer.noul >= 0.5
    elif isinstance(answer, ChoiceAnswer):
        shares = [answer.probabilities[name] for name in names]
        value = answer.choice
    else:
        shares = [answer.probabilities[level] for level in range(len(names))]
        value = names[shares.index(max(shares))]
    rounded = [round(min(1.0, max(0.0, share)), _DECIMALS) for share in shares]
    probabilities = dict(zip(names, rounded, strict=True))
    return Answered(
        value=value,
        probability=max(rounded),
        probabilities=probabilities,
        familiar=answer.familiar,
        from_jev=from_jev,
        reason=answer.reason,
    )
