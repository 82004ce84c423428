"""`Classifier`, which is `teach` and `ask_many` in the form of a scikit-learn estimator."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from decidedly.errors import DecidedlyError, InputError
from decidedly.files.outputs import write_text
from decidedly.models.model import Model, as_model
from decidedly.progress import quietly
from decidedly.protocol.questions import Content, Question
from decidedly.running.blocking import wait_for
from decidedly.running.budget import Budget
from decidedly.running.runner import Runner
from decidedly.running.task_files import read_questions
from decidedly.tables.cases import TextColumns, label_of
from decidedly.tables.in_memory import table_of
from decidedly.tasks.ask.answering import Answered, ask, checked_state
from decidedly.teaching.labels import Labelled, LabelledState
from decidedly.teaching.runs import JUDGE_CELLS, model_to_teach
from decidedly.teaching.taught import Taught
from decidedly.teaching.taught_file import parse_taught_file, taught_file_text
from decidedly.teaching.training import train
from decidedly.teaching.use import resolve_judge

_NAME = "label"  # of the one question, in messages and in the taught file
# Probabilities are rounded, so all those of the classes could be zero without this.
_LEAST_PROBABILITY = 1e-6


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier of texts, which is taught one question.

    `question` is a question as `ask` takes it, or only its words. Words alone make a yes-or-no
    question if `y` is boolean, and otherwise a choice among the values of `y`. The other parameters
    are those of `teach`. `X` is a sequence of texts, or a table whose columns make up each text.

    After `fit`, `classes_` holds the values of `y`, and `report_` the figures that `teach` gives.
    """

    def __init__(
        self,
        question: Any,
        model: str | Model | None = None,
        *,
        judge_cells: int = JUDGE_CELLS,
        learn: bool = False,
        budget: Budget | None = None,
    ) -> None:
        self.question = question
        self.model = model
        self.judge_cells = judge_cells
        self.learn = learn
        self.budget = budget

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        """Teach the question on texts and their labels."""
        model = model_to_teach(as_model(self.model), self.judge_cells)
        states, labels = _states(X), column_or_1d(y, warn=True)
        check_consistent_length(states, labels)
        if not states:
            raise InputError("There is no label with a text to learn from.")
        check_classification_targets(labels)
        classes, class_indices = np.unique(labels, return_inverse=True)
        question = _parsed(self.question, classes)
        outcomes = [label_of(value, _NAME, question, by_index=True) for value in classes.tolist()]
        if len(set(outcomes)) < len(outcomes):
            raise InputError("Two values of y are spellings of the same answer; use only one.")

        labelled = Labelled(question)
        for row, (state, index) in enumerate(zip(states, class_indices, strict=True), 1):
            labelled.labels.append(LabelledState(f"row {row}", state, (outcomes[index],)))
        trained = wait_for(
            train(
                {_NAME: labelled}, model, self.judge_cells, self.budget, quietly, learn=self.learn
            )
        )
        self.classes_ = classes
        self.outcomes_ = outcomes
        self.report_ = trained.reports[_NAME]
        # A pickle holds the text of the taught file, which every later release can read.
        self.taught_text_, _ = taught_file_text(trained.file)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        """Return a row for each text, with the probability of each of `classes_`."""
        check_is_fitted(self)
        answers = wait_for(self._answers(_states(X)))
        rows = [[answer.probabilities[name] for name in self.outcomes_] for answer in answers]
        shares = np.array(rows).reshape(-1, len(self.outcomes_)).clip(_LEAST_PROBABILITY)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        """Return the likeliest class of each text."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def save(self, path: str | Path) -> None:
        """Write a taught file, for `ask`, `serve` and the other commands."""
        check_is_fitted(self)
        write_text(path, self.taught_text_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.one_d_array = True
        return tags

    async def _answers(self, states: list[Content]) -> list[Answered]:
        source = "The fitted classifier"
        taught = Taught(*parse_taught_file(self.taught_text_, source), source)
        questions = taught.questions
        answers: list[Answered] = []

        def deliver(_: Content, result: Mapping[str, Answered] | DecidedlyError) -> None:
            if isinstance(result, InputError):
                raise InputError(f"row {len(answers) + 1}: ", result)
            if isinstance(result, DecidedlyError):
                raise result
            answers.append(result[_NAME])

        async with Runner.open(resolve_judge(self.model, questions, taught), self.budget) as runner:
            await runner.map(lambda state: ask(state, questions), states, deliver)
        return answers


def _states(rows: Any) -> list[Content]:
    """Return the text of each row. Several columns form an object, as they do for `ask`."""
    if isinstance(rows, np.ndarray) and rows.ndim == 2:
        rows = [dict(enumerate(row)) for row in rows.tolist()]
    table = table_of(rows)
    texts = TextColumns(table, table.columns)
    states = []
    for row in table.rows():
        with table.blaming(row):
            states.append(checked_state(texts.of(row)))
    return states


def _parsed(question: Any, classes: NDArray[Any]) -> Question:
    """Return the question. One that is only words takes its type and options from the classes."""
    if isinstance(question, str) and classes.dtype == bool:
        question = {"type": "noul", "instructions": question}
    elif isinstance(question, str):
        question = {"type": "choice", "instructions": question, "criteria": classes.tolist()}
    parsed = read_questions({_NAME: question})
    if _NAME not in parsed:
        raise InputError("A Classifier gives one class to a text. For tags, use one for each tag.")
    return parsed[_NAME]
