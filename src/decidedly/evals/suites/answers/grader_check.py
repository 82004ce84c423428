"""Checks whether a grader can tell good answers from bad, on answers whose worth is known."""

import random
from dataclasses import dataclass
from typing import Any

from decidedly.evals.records import Record
from decidedly.evals.statistics import Share, mean_of_known
from decidedly.evals.suites.answers.rows import AnswerRow, CheckKind
from decidedly.evals.suites.answers.rubric import TOP_GRADE

# A grader that prefers the good answer less often than this is not to be trusted.
_TRUSTED_RATE = 0.8
_BAD_KINDS: dict[CheckKind, str] = {
    "shuffled": "with their words shuffled",
    "swapped": "given to another question",
    "false": "fluent but false ones",
}

# Written by a model for this project.
_GOOD = {
    "Why does ice float?": "Ice floats because it is less dense than water.",
    "What do bees make?": "Bees make honey from the nectar of flowers.",
    "Where do penguins live?": "Most penguins live on the coasts of the southern oceans.",
    "How many legs does a spider have?": "A spider has eight legs and two body parts.",
    "What is a volcano?": "A volcano is an opening where molten rock reaches the surface.",
    "Why do we sleep?": "We sleep so that the body and brain can recover.",
    "Who wrote Hamlet?": "Hamlet was written by the English playwright William Shakespeare.",
    "What does a compass show?": "A compass shows the direction of magnetic north.",
}
# A false answer to each of those questions, in their order, and just as fluent.
_FALSE = (
    "Ice floats because it is warmer than the water.",
    "Bees make milk from the leaves of trees.",
    "Most penguins live in the deserts of northern Africa.",
    "A spider has six legs and four body parts.",
    "A volcano is a deep lake that forms when a glacier melts.",
    "We sleep so that the heart can stop for a while.",
    "Hamlet was written by the English novelist Charles Dickens.",
    "A compass shows the height above sea level.",
)


def check_answers() -> list[tuple[CheckKind, str, str]]:
    """Return the known answers, each as its kind, its question and its text.

    Each question has a good answer, the same with its words shuffled, the good answer to another
    question, and a false one. Records number them in this order.
    """
    shuffler = random.Random(0)
    good_answers = list(_GOOD.values())
    known: list[tuple[CheckKind, str, str]] = []
    for number, (question, good) in enumerate(_GOOD.items()):
        words = good.removesuffix(".").split()
        known += [
            ("good", question, good),
            ("shuffled", question, " ".join(shuffler.sample(words, len(words))) + "."),
            ("swapped", question, good_answers[number - 1]),
        ]
    known += [("false", question, false) for question, false in zip(_GOOD, _FALSE, strict=True)]
    return known


def check_rows() -> list[AnswerRow]:
    """Return a row for each known answer, ready to be graded."""
    return [
        AnswerRow(id=f"check-{number}", check=kind, question=question, text=text)
        for number, (kind, question, text) in enumerate(check_answers())
    ]


@dataclass(frozen=True)
class GraderCheck:
    """How a record's grader did on the known answers. As text it is a note for the user."""

    grader: str
    grades: dict[CheckKind, dict[str, float]]  # for each kind, the grade on each question

    @classmethod
    def of(cls, record: Record[AnswerRow]) -> "GraderCheck":
        """Collect the grades of the known answers from a record."""
        # A record that was graded on fluency has no false answers, and is not judged on them.
        grades: dict[CheckKind, dict[str, float]] = {"good": {}, "shuffled": {}, "swapped": {}}
        for row in record.rows:
            if row.check and row.grade is not None:
                grades.setdefault(row.check, {})[row.question] = row.grade
        return cls(str(record.settings.get("judge")), grades)

    @property
    def bad_kinds(self) -> list[CheckKind]:
        return [kind for kind in self.grades if kind != "good"]

    def prefers_good_to(self, kind: CheckKind) -> Share:
        """Return how often a good answer was graded above the bad one of this kind."""
        good, bad = self.grades["good"], self.grades[kind]
        return Share.of(good[question] > bad[question] for question in good if question in bad)

    @property
    def passed(self) -> bool:
        return all(self.prefers_good_to(kind).rate >= _TRUSTED_RATE for kind in self.bad_kinds)

    def to_json(self) -> dict[str, Any]:
        means = {str(kind): mean_of_known(grades.values()) for kind, grades in self.grades.items()}
        return {"judge": self.grader, "passed": self.passed, **means}

    def __str__(self) -> str:
        means = {kind: mean_of_known(grades.values()) or 0 for kind, grades in self.grades.items()}
        findings = [f"good answers get {means['good']:.2f} of {TOP_GRADE}"]
        findings += [
            f"{_BAD_KINDS[kind]}, {means[kind]:.2f} (lower in {self.prefers_good_to(kind)})"
            for kind in self.bad_kinds
        ]
        note = f"Grader check, {self.grader}: {'; '.join(findings)}."
        if not self.passed:
            note += " It cannot tell them apart, so do not trust its grades."
        return note
