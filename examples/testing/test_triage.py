"""Tests with no key and no model: pytest examples/testing

To add a case, write its test and run once with --decidedly-record=jev, or =local:medium.
"""

import pytest
from triage import route

pytestmark = pytest.mark.usefixtures("system_one_url")
by_hand = pytest.mark.recording("recordings/mishaps.jsonl")


def test_tickets_reach_their_teams():
    assert route("I was charged twice on my last invoice") == "billing"
    assert route("The courier never delivered my parcel") == "delivery"


@by_hand
def test_a_doubtful_answer_goes_to_a_person():
    assert route("Hello?") == "person"


@by_hand
def test_a_busy_then_slow_model_is_asked_again():
    assert route("Where is my parcel?", timeout_s=1) == "delivery"


@by_hand
def test_a_refused_key_sends_tickets_to_a_person():
    assert route("Refund me") == "person"
