"""Says which tables and questions are learned from. It counts tokens, and never reads a clock."""

import heapq
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from decidedly.errors import InputError, Setting
from decidedly.models.resolving import ResolvedModel
from decidedly.protocol.questions import Choice, Content, Question
from decidedly.protocol.texts import as_text
from decidedly.protocol.tokens import content_tokens
from decidedly.running.store import key_of
from decidedly.tasks.ask.question_set import Questions, outcomes

T = TypeVar("T")

# The default judge reads this many tokens in about ten minutes on two cores.
LEARN_ABOVE_TOKENS = 36_000
# The judge reads so many rows, and then more for as long as the test of a classifier is open.
JUDGED_ROWS = (64, 128, 192, 256, 320)
# A larger table's classifiers are fitted on so many of its texts.
_MAX_FITTED_TEXTS = 5000
_MAX_OPTIONS = 1000
# Beside a text, the judge reads the end of a prompt, and for many options a shortlist of them.
_PROMPT_TOKENS = 8
_MAX_SHORTLIST_TOKENS = 30
# A longer text is read once, and every question after it.
_SHORT_TEXT_TOKENS = 50
# Both encoders together read a token in this share of the time that the judge takes.
_ENCODING_SHARE = 0.04


class Workload(NamedTuple):
    """How many distinct texts a table has, their tokens, and the tokens that the judge reads."""

    texts: int
    text_tokens: float
    judge_tokens: float
    digest: bytes  # of the texts, in any order

    @classmethod
    def of(cls, states: Iterable[Content], questions: Questions) -> "Workload":
        """Estimate the work of putting the questions to each distinct state."""
        tokens = {key_of(state): content_tokens(as_text(state)) for state in states}
        prompts = sum(
            _PROMPT_TOKENS + min(len(outcomes(question)), _MAX_SHORTLIST_TOKENS)
            for question in questions.values()
        )
        short = sum(count for count in tokens.values() if count <= _SHORT_TEXT_TOKENS)
        total = sum(tokens.values())
        judge_tokens = total + short * (len(questions) - 1) + prompts * len(tokens)
        return cls(len(tokens), total, judge_tokens, key_of(sorted(key.hex() for key in tokens)))

    def share_if_learned(self, questions: Questions) -> float:
        """Return about what part of the judge's time a run takes if every classifier passes."""
        judged = min(1, JUDGED_ROWS[2] / max(1, self.texts))
        learned = len(learnable(questions)) / len(questions)
        encoding = _ENCODING_SHARE * self.text_tokens / max(1, self.judge_tokens)
        return min(1, 1 - learned * (1 - judged) + encoding)


def learnable(questions: Questions) -> dict[str, Question]:
    """Return the questions for which a classifier is tried.

    A Noul or a Score has no names to start from, and on no public task did one come near the judge.
    """
    return {
        name: question
        for name, question in questions.items()
        if isinstance(question, Choice) and 2 <= len(question.criteria) <= _MAX_OPTIONS
    }


def may_learn_unasked(model: ResolvedModel, questions: Questions) -> bool:
    """Tell whether a table is learned from by default, provided that it is large enough."""
    is_plain = not (model.overlay or model.think or model.like_jev)
    return model.back_end.embedded and is_plain and bool(learnable(questions))


def check_may_learn(model: ResolvedModel) -> None:
    """Refuse to learn from a model's answers where that is forbidden or makes no sense."""
    if model.kind == "jev":
        raise InputError(
            Setting("learn"),
            " cannot be used with Jev, whose terms forbid training on its answers.",
        )
    if model.overlay or model.think:
        other = Setting("taught" if model.overlay else "think")
        raise InputError(Setting("learn"), " does not go with ", other, ".")


def fitting_sample(rows: Iterable[T], state_of: Callable[[T], Content]) -> list[T]:
    """Return the rows to fit on, one for each text, of which any leading part is a random sample.

    They are ordered by a hash of the text. So the order of the table cannot matter, and after an
    edit the judge is asked about nearly the same rows.
    """
    seen: set[bytes] = set()

    def distinct() -> Iterable[tuple[bytes, T]]:
        for row in rows:
            key = key_of(state_of(row))
            if key not in seen:
                seen.add(key)
                yield key, row

    return [row for _, row in heapq.nsmallest(_MAX_FITTED_TEXTS, distinct())]
