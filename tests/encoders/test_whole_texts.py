"""An encoder reads all of a text, whatever its length, language or script, or says it cannot."""

import csv
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import decidedly
from decidedly.encoders.by_language import encoder_for
from decidedly.encoders.config import EncoderConfig
from decidedly.encoders.encoder import shared_encoder
from decidedly.encoders.files import MULTILINGUAL_ENCODER, EncoderFiles
from decidedly.encoders.tokens import PieceTokenizer
from decidedly.errors import ModelError
from decidedly.hub.revisions import DEFAULT_ENCODER
from decidedly.progress import quietly

NOTICE = (
    "This message and its attachments are confidential and meant only for the addressee. If it "
    "reached you in error, tell the sender and destroy it. Views in it are the author's own. "
) * 12
TEAMS = {
    "billing": "charges, invoices and refunds",
    "account": "logging in and passwords",
    "shipping": "parcels and deliveries",
}
TEAM = {"team": {"type": "choice", "instructions": "Which team?", "criteria": TEAMS}}
MOODS = {"happy": "joy, smiling, love", "angry": "anger, rage"}
MOOD = {"mood": {"type": "choice", "instructions": "Which mood?", "criteria": MOODS}}
RUNES = "ᚠᚢᚦᚨᚱᚲ ᚷᚹᚺᚾᛁᛃ ᛇᛈᛉᛊᛏᛒ"


@pytest.mark.parametrize(
    ("ticket", "team"),
    [
        ("I forgot my password and cannot log in.", "account"),
        ("My card was charged twice, so please refund me.", "billing"),
    ],
)
def test_a_ticket_is_found_on_either_side_of_a_long_notice(ticket, team):
    assert shared_encoder().count_tokens(NOTICE) > 256
    for text in (NOTICE + ticket, f"{ticket} {NOTICE}", f"{NOTICE}{ticket} {NOTICE}"):
        assert decidedly.ask(text, TEAM, model="embed").answers["team"].value == team


def test_the_end_of_a_long_text_moves_its_vector():
    password, refund = shared_encoder().vectors([NOTICE + "Reset my password.", NOTICE + "Refund!"])
    assert password @ refund < 0.999


@pytest.fixture(scope="module")
def tokenizers():
    path = EncoderFiles(DEFAULT_ENCODER, quietly).tokenizer
    return [
        PieceTokenizer(path, EncoderConfig(max_tokens=length, prompt="query: "), respell=True)
        for length in (12, 10**6)
    ]


@given(st.text(max_size=300))
def test_the_pieces_of_a_text_hold_each_of_its_tokens_once(tokenizers, text):
    short, unlimited = tokenizers
    [whole] = unlimited.tokenize(text).pieces
    pieces = short.tokenize(text).pieces
    opening = 3  # [CLS], "query" and ":"
    assert all(len(piece.ids) <= 12 for piece in pieces)
    assert {piece.ids[:opening] for piece in pieces} == {whole.ids[:opening]}
    assert sum((piece.ids[opening:-1] for piece in pieces), ()) == whole.ids[opening:-1]


@pytest.mark.parametrize(("text", "mood"), [("😡😡😡", "angry"), ("😍 🥰", "happy")])
def test_emoji_are_read_by_name(text, mood):
    assert decidedly.ask(text, MOOD, model="embed").answers["mood"].value == mood


def test_the_first_embedding_version_still_takes_every_emoji_for_the_same_token():
    old = shared_encoder(version=1)
    assert np.array_equal(*old.vectors(["so 😡", "so 😍"]))
    assert np.array_equal(old.vectors(["My card"]), shared_encoder().vectors(["My card"]))


def test_a_text_that_is_mostly_unknown_gets_a_row_error(cli):
    Path("texts.csv").write_text(f"text\n{RUNES}\nI was charged twice, says ᚠᚢ\n", "utf-8")
    menu = ["--choice", "Which team?", "--option", "billing", "--option", "shipping"]
    model = f"embed:{DEFAULT_ENCODER}"
    cli("ask", *menu, "--input", "texts.csv", "--output", "out.csv", "--model", model)
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        unknown, readable = csv.DictReader(file)
    assert "cannot read" in unknown["decidedly_error"]
    assert (unknown["choice_answer"], readable["choice_answer"]) == ("", "billing")


@pytest.mark.parametrize(
    "text",
    [
        "I was charged twice",
        "Déjà vu: the app crashed again",
        "Refund for José Müller-Lüdenscheidt, order 5531",
        "kubectl segfaults on eks",
        "ok 👍",
        "",
    ],
)
def test_english_stays_with_the_english_encoder(text):
    assert encoder_for(text, list(TEAMS)) == DEFAULT_ENCODER


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Meine Rechnung wurde zweimal abgebucht", list(TEAMS)),
        ("No puedo entrar en mi cuenta", list(TEAMS)),
        ("パスワードを忘れました", list(TEAMS)),
        ("Где моя посылка?", list(TEAMS)),
        ("I was charged twice", ["Rechnung und Zahlung", "Versand und Lieferung", "Sonstiges"]),
    ],
)
def test_another_language_in_the_text_or_the_options_takes_the_multilingual_one(text, options):
    assert encoder_for(text, options) == MULTILINGUAL_ENCODER


def test_without_the_multilingual_encoder_a_german_text_gets_no_guess(monkeypatch):
    monkeypatch.setattr("decidedly.encoders.by_language.MULTILINGUAL_ENCODER", "not a repository")
    with pytest.raises(ModelError, match="not English"):
        decidedly.ask("Meine Rechnung wurde zweimal abgebucht", TEAM, model="embed")


@pytest.mark.slow
def test_the_multilingual_encoder_answers_in_other_languages():
    texts = {
        "Meine Karte wurde zweimal belastet, bitte erstatten Sie den Betrag": "billing",
        "パスワードを忘れました": "account",
        "Где моя посылка?": "shipping",
    }
    for text, team in texts.items():
        assert decidedly.ask(text, TEAM, model="embed").answers["team"].value == team
