"""Whatever a draft question holds, the engine gives probabilities."""

from typing import get_args

import pytest
from checkpoints import tiny_checkpoint
from hypothesis import given, settings
from hypothesis import strategies as st

from decidedly.engine.engine import Engine
from decidedly.protocol.drafts import PlaceKind, Role
from decidedly.protocol.questions import Request

pieces = st.sampled_from(
    ["a", "a.", "The", "8", "___", " ", ".", ",", "\n", "é", "😀", "<|im_end|>"]
)
text = st.lists(pieces, max_size=5).map("".join) | st.lists(pieces, max_size=4).map(" ".join)
option = (
    st.none()
    | text
    | st.fixed_dictionaries(
        {},
        optional={
            "role": st.sampled_from(get_args(Role)),
            "starts": text,
            "text": text,
            "reply": text,
        },
    )
)
place = st.fixed_dictionaries(
    {"question": text, "kind": st.sampled_from([*get_args(PlaceKind), "quote", "stated"])},
    optional={
        "before": text,
        "text": text,
        "after": text,
        "field": text,
        "within": st.integers(0, 2),
    },
)
message = st.fixed_dictionaries(
    {"role": st.sampled_from(["system", "user", "assistant"]), "content": text}
)
state = st.fixed_dictionaries(
    {"messages": st.lists(message, min_size=1, max_size=2)},
    optional={"draft": text, "words": st.lists(text, max_size=3)},
)


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return Engine(str(tiny_checkpoint(tmp_path_factory.mktemp("fuzz") / "tiny")))


@settings(max_examples=400)
@given(
    state=state | text, place=place, options=st.dictionaries(text, option, min_size=1, max_size=4)
)
def test_any_draft_question_gets_a_distribution(engine, state, place, options):
    questions = {
        "choice": {"type": "choice", "instructions": place, "criteria": options},
        "noul": {"type": "noul", "instructions": place},
        "score": {"type": "score", "instructions": place, "criteria": list(options)},
    }
    response = engine.answer(Request(state=state, questions=questions))
    assert response.choice("choice").probabilities.keys() == options.keys()
    assert sum(response.choice("choice").probabilities.values()) == pytest.approx(1)
    assert 0 <= response.noul("noul") <= 1
    assert 0 <= response.score("score") <= len(options) - 1
