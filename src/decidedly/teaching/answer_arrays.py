"""Converts between the protocol's answers and arrays with a probability for each outcome."""

import numpy as np

from decidedly.protocol.answers import Answer, ChoiceAnswer, NoulAnswer, ScoreAnswer
from decidedly.protocol.questions import Choice, Noul, Question
from decidedly.tasks.ask.question_set import outcomes
from decidedly.teaching.arrays import EPSILON, FloatArray


def answer_to_array(answer: Answer, question: Question) -> FloatArray:
    """Return an answer's probabilities in the order of the question's outcomes."""
    if isinstance(answer, NoulAnswer):
        return np.array([answer.noul, 1 - answer.noul]).clip(0, 1)
    if isinstance(answer, ChoiceAnswer):
        return np.array([answer.probabilities[name] for name in outcomes(question)])
    return np.array([answer.probabilities[level] for level in sorted(answer.probabilities)])


def array_to_answer(probabilities: FloatArray, taught: Question, asked: Question) -> Answer:
    """Return the answer to `asked`, from probabilities in the order of the outcomes of `taught`.

    The question that is asked may order its options differently, or offer only some of them.
    """
    if isinstance(asked, Noul):
        return NoulAnswer(noul=float(probabilities[0]))
    if isinstance(asked, Choice):
        by_name = dict(zip(outcomes(taught), (probabilities + EPSILON).tolist(), strict=True))
        total = sum(by_name[name] for name in asked.criteria)
        return ChoiceAnswer(probabilities={name: by_name[name] / total for name in asked.criteria})
    by_level = dict(enumerate(probabilities.tolist()))
    return ScoreAnswer(probabilities=by_level, legend=dict(enumerate(asked.criteria)))
