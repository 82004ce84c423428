"""`Classifier` among scikit-learn's tools."""

import pickle

import numpy as np
import pandas as pd
import pytest
from lessons import QUESTIONS, TICKETS, UNSEEN
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from decidedly import Classifier, InputError

TEXTS = [row["text"] for row in TICKETS]
TEAMS = [row["team"] for row in TICKETS]


def test_it_is_cross_validated_in_a_pipeline():
    first_column = FunctionTransformer(lambda frame: frame[["text"]])
    pipeline = make_pipeline(first_column, Classifier(QUESTIONS["team"], model="embed"))
    assert cross_val_score(pipeline, pd.DataFrame(TICKETS), TEAMS, cv=2).mean() > 0.75


def test_a_pickle_and_a_saved_file_answer_alike_and_a_clone_is_unfitted(cli):
    fitted = Classifier("Which team?", model="embed").fit(np.array(TEXTS), TEAMS)
    assert list(fitted.predict(list(UNSEEN))) == [team for team, _ in UNSEEN.values()]
    probabilities = pickle.loads(pickle.dumps(fitted)).predict_proba(list(UNSEEN))
    assert np.array_equal(probabilities, fitted.predict_proba(list(UNSEEN)))
    assert probabilities.sum(axis=1) == pytest.approx(1)
    fitted.save("taught.json")
    assert "delivery" in cli("ask", "Where is my parcel?", "--taught", "taught.json").out
    with pytest.raises(NotFittedError):
        clone(fitted).predict(TEXTS)
    with pytest.raises(InputError, match="row 2: The text is blank"):
        fitted.predict(["My parcel is late", " "])


@pytest.mark.parametrize(
    ("question", "kind"), [("Refund?", bool), ("Refund?", int), (QUESTIONS["refund"], int)]
)
def test_classes_keep_the_type_of_the_labels(question, kind):
    labels = [kind(row["refund"] == "yes") for row in TICKETS[:40]]
    fitted = Classifier(question, model="embed").fit(TEXTS[:40], labels)
    predicted = fitted.predict(["Refund me, I want my money back", "I forgot my password"]).tolist()
    assert [(type(value), value) for value in predicted] == [(kind, 1), (kind, 0)]
