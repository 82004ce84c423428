"""The figures on labelled questions, as `evaluate` returns them and `--json` prints them."""

from typing import Any

from pydantic import BaseModel, Field

from decidedly.running.printing import Printable, aligned


class _Figures(BaseModel, frozen=True, extra="forbid", serialize_by_alias=True):
    """Figures that can be read as attributes, or by their keys in the JSON."""

    def __getitem__(self, key: str) -> Any:
        for name, field in type(self).model_fields.items():
            if key == (field.serialization_alias or name):
                return getattr(self, name)
        raise KeyError(key)


class Confusion(_Figures, frozen=True):
    """How many rows with one label were given one wrong answer."""

    label: str
    given: str
    count: int


class AutomatedRows(_Figures, frozen=True):
    """How many rows are shown to reach an accuracy, and the lowest probability among them."""

    rows: int
    from_probability: float | None = Field(serialization_alias="from")


class QuestionFigures(_Figures, frozen=True):
    """One model's figures on one question. `docs/evaluating.md` explains each."""

    n: int
    correct: int
    failed: int
    accuracy: float
    interval: tuple[float, float]
    majority: int
    precision: float
    recall: float
    f1: float
    distance: float | None
    ece: float | None
    confusions: list[Confusion]
    automated: dict[str, AutomatedRows]  # by accuracy, such as "95%"
    tags: "dict[str, QuestionFigures]" = Field(default={}, exclude_if=lambda tags: not tags)


class OverallFigures(_Figures, frozen=True):
    """The counts over all labelled cells, and the F1 of yes over the Nouls and tags."""

    n: int
    correct: int
    majority: int
    f1: float | None


class ModelFigures(_Figures, Printable, frozen=True):
    """One model's figures on every question."""

    model: str
    questions: dict[str, QuestionFigures]
    overall: OverallFigures

    def __str__(self) -> str:
        rows = [[self.model, "right", "accuracy", "95% interval", "majority", "F1", "failed"]]
        for name, figures in self.questions.items():
            low, high = figures.interval
            rows.append(
                [
                    name,
                    f"{figures.correct:,} of {figures.n:,}",
                    f"{figures.accuracy:.1%}",
                    f"{low:.0%} to {high:.0%}",
                    f"{figures.majority / figures.n:.1%}",
                    f"{figures.f1:.2f}",
                    f"{figures.failed:,}",
                ]
            )
        return aligned(rows)


class Evaluation(ModelFigures, frozen=True):
    """The figures of the first model, and in `results` those of every model."""

    results: list[ModelFigures]

    @classmethod
    def of(cls, results: list[ModelFigures]) -> "Evaluation":
        """Return the evaluation of one or more models."""
        return cls(**dict(results[0]), results=results)

    def __str__(self) -> str:
        return "\n\n".join(str(figures) for figures in self.results)
