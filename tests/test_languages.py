"""Telling the language of a text, and of a collection of texts."""

import pytest

from decidedly.languages import language_of, mostly_english

ENGLISH = "Please send the invoice to my new address."
GERMAN = "Bitte schicken Sie die Rechnung an meine neue Adresse."


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (ENGLISH, "en"),
        (ENGLISH.upper(), "en"),
        (GERMAN, "de"),
        ("Merci d'envoyer la facture à ma nouvelle adresse.", "fr"),
        ("Por favor, envíe la factura a mi nueva dirección.", "es"),
        ("請求書を新しい住所に送ってください。", "ja"),
    ],
)
def test_a_sentence_has_a_language(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize("text", ["", "  ", "ok", "4,210.50", "2026-03-14 09:30", "\ud800"])
def test_a_text_with_too_few_words_has_none(text):
    assert language_of(text) is None


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([ENGLISH] * 9 + [GERMAN], True),
        ([ENGLISH] * 6 + [GERMAN] * 4, False),
        ([ENGLISH] * 5000 + [GERMAN] * 5000, False),
        ([GERMAN, "12", "13", "14", "15", "16"], False),
        (["12", "13"], True),
        ([], True),
    ],
)
def test_a_collection_is_judged_by_the_texts_whose_language_is_clear(texts, expected):
    assert mostly_english(texts) is expected
