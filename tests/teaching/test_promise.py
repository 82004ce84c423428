"""What `teach` promises holds on labels with copies, strangers, noise and hard rows."""

import random
from pathlib import Path

import numpy as np
import pytest
from lessons import TEAM, TICKETS, forgetful, teaching  # noqa: F401

import decidedly
from decidedly.protocol.questions import Choice
from decidedly.teaching.entries import held_out_answers
from decidedly.teaching.examples import prepare_examples
from decidedly.teaching.features.kinds import FeatureKind
from decidedly.teaching.labels import Labelled, LabelledState
from decidedly.teaching.near_copies import near_copy_groups
from decidedly.teaching.prediction.sure_answers import sure_threshold
from decidedly.teaching.selection.regions import fit_region
from decidedly.teaching.selection.scope import SearchScope
from decidedly.teaching.selection.search import select_classifier
from decidedly.teaching.taught_file import read_taught_file

pytestmark = pytest.mark.usefixtures("forgetful")

FLAG = {"flag": {"type": "noul", "instructions": "Was it escalated?"}}
TEXTS = [row["text"] for row in TICKETS]


@pytest.mark.parametrize(
    "copy_of",
    ["{} (ref {})", "{} Thanks.", "Hello, {} Sent from my phone", "{} -- user{}@example.com"],
)
def test_near_copies_are_grouped_and_other_texts_are_not(copy_of):
    copies = [copy_of.format(text, 1000 + number) for number, text in enumerate(TEXTS)]
    groups = near_copy_groups([*TEXTS, *copies], [0] * 160)
    assert list(groups[:80]) == list(groups[80:])
    assert len(set(groups)) == 80


def test_a_notice_on_every_text_makes_no_copies_and_nor_does_a_form():
    notice = " ".join(TEXTS[40:])
    assert len(set(near_copy_groups([f"{notice} {text}" for text in TEXTS[:40]], [0] * 40))) == 40
    readings = [f"Reading: {number}" for number in range(40)]
    assert len(set(near_copy_groups(readings, [number > 30 for number in range(40)]))) == 40


def test_coin_flips_on_near_copies_score_as_coin_flips(cli):
    dice = random.Random(0)
    flips = {text: dice.choice(["yes", "no"]) for text in TEXTS[:40]}
    rows = [
        {"text": f"{text} (ref {dice.randrange(9999)})", "flag": flip}
        for text, flip in [*flips.items()] * 4
    ]
    taught = cli(*teaching(rows, FLAG), "--accuracy", "90%", "--json")
    flag = taught.json["questions"]["flag"]
    assert (flag["labels"], flag["near_copies"], flag["after"]["n"]) == (160, 120, 40)
    assert flag["after"]["correct"] <= 30
    assert flag["sure"] is None
    assert "near copies of other texts: 120 of 160" in taught.err


def test_a_stranger_is_never_sure_and_the_file_holds_no_texts_vector(cli):
    cli(*teaching(TICKETS))
    texts = ["The volcano erupted", "asdf qwer zxcv", "My parcel has not arrived"]
    rows = decidedly.ask_many(texts, TEAM, taught="taught.json", accuracy=0.85)
    assert [row["team_sure"] for row in rows] == ["no", "no", "yes"]
    assert decidedly.ask_many(texts, TEAM, taught="taught.json", accuracy=0.85) == rows  # stored
    volcano = decidedly.ask(texts[0], TEAM, taught="taught.json", accuracy=0.85).answers["team"]
    entry = read_taught_file("taught.json")[0].questions["team"]
    assert volcano.probability > sure_threshold(entry.held_out, 0.85).least
    assert volcano.sure is False

    from decidedly.encoders.encoder import shared_encoder

    assert entry.region.similarity(shared_encoder().vectors(TEXTS)).max() < 0.95


def test_figures_and_promises_rest_on_the_rows_drawn_at_random(cli):
    drawn = ["random"] * 32 + ["hard"] * 48
    rows = [{**row, "decidedly_drawn": how} for row, how in zip(TICKETS, drawn, strict=True)]
    taught = cli(*teaching(rows), "--accuracy", "95%", "--json")
    team = taught.json["questions"]["team"]
    assert (team["labels"], team["hard"]) == (80, 48)
    assert [team[figure]["n"] for figure in ("tfidf", "before", "after")] == [32, 32, 32]
    assert "32 labels are too few" in taught.err

    only_hard = cli(*teaching(rows[32:]), "--accuracy", "60%")
    assert "no accuracy is given" in only_hard.out
    assert "none of its labels was drawn at random" in only_hard.out
    assert Path("taught.json").exists()


class Topics:
    """Made-up texts on skewed topics, each with a noisy label and the vector of an encoder."""

    WIDTH = 96

    def __init__(self, dice):
        self.dice = dice
        self.shares = dice.dirichlet([2, 2, 2])
        self.centres = dice.normal(size=(3, self.WIDTH)) * dice.uniform(0.17, 0.25)
        self.label_noise = dice.uniform(0, 0.08)

    def draw(self, count):
        topics = self.dice.choice(3, count, p=self.shares)
        vectors = self.centres[topics] + self.dice.normal(size=(count, self.WIDTH))
        is_noisy = self.dice.random(count) < self.label_noise
        labels = np.where(is_noisy, self.dice.integers(3, size=count), topics)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), labels


def accuracy_of_sure_answers(seed, accuracy):
    """Teach on a draw with copies, and score the sure answers to new texts, if there are any."""
    dice = np.random.default_rng(seed)
    topics = Topics(dice)
    question = Choice(instructions="Which?", criteria=dict.fromkeys("abc"))
    labelled, vector_of = Labelled(question), {}
    for vector, label in zip(*topics.draw(320), strict=True):
        words = " ".join("".join(dice.choice(list("bcdfgaeiou"), 5)) for _ in range(8))
        for ending in ["", " Thanks.", " (ref 17)", " Please help"][: dice.integers(1, 5)]:
            vector_of[words + ending] = vector + dice.normal(size=len(vector)) * 0.005
            labelled.labels.append(LabelledState("row", words + ending, ("abc"[label],)))
    examples = prepare_examples("topic", labelled)
    vectors = np.array([vector_of[text] for text in examples.texts])
    with_descriptions = np.vstack([vectors, np.zeros((3, Topics.WIDTH))])

    embedding = FeatureKind.EMBEDDING
    scope = SearchScope("encoder", frozenset([embedding]), [], 3, 0, 0, 0, answers_untaught=False)
    search, features = select_classifier(examples.targets, scope), None
    try:
        while True:
            features = with_descriptions if search.send(features).kind is embedding else None
    except StopIteration as finished:
        result = finished.value
    region = fit_region(vectors, examples.targets)
    threshold = sure_threshold(held_out_answers(examples, result, region.is_familiar), accuracy)
    if threshold is None:
        return None

    new_vectors, labels = topics.draw(2000)
    answers = np.array([result.classifier.predict_proba({embedding: row}) for row in new_vectors])
    is_familiar = (new_vectors @ region.centres.T).max(axis=1) >= region.least_similarity
    is_sure = is_familiar & (answers.max(axis=1) >= threshold.least)
    return (answers.argmax(axis=1) == labels)[is_sure].mean()


def test_sure_answers_fall_short_in_no_more_than_one_draw_in_ten():
    promised = [accuracy_of_sure_answers(seed, 0.85) for seed in range(30)]
    kept = [accuracy >= 0.85 for accuracy in promised if accuracy is not None]
    assert len(kept) >= 15
    assert kept.count(False) <= 3
