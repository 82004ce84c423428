import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decidedly.evals.suites.wic.replies import verdict_in

SAME = [
    "similar",
    "In 1, a plank; in 2, a plank.\nThe meanings are SIMILAR.",
    "**Verdict:** Similar\n\nBoth are about wood, and not dissimilar.",
    '```json\n{"sense1": "false teeth", "Similar": true}\n```',
    "{ areSimilar: True, ",
    "```\ntrue\n```",
    "Yes, they are similar.",
    "// prints: true",
]
DIFFERENT = [
    "The meanings are dissimilar.",
    "They are not similar.",
    "No, they are dissimilar!",
    "in 1, to be similar; in 2, to copy.\nVerdict: dissimilar",
    '{"sense1": "true north", "sense2": "similar", "similar": false}',
    "{'similar': 'False'}",
    "false\n\nThe first is a noun.",
]
UNREADABLE = [
    "",
    "I cannot tell.",
    "far from similar",
    "The meanings are anything but similar.",
    "They are only superficially similar.",
    "It would be wrong to call them similar.",
    "They are similar. On reflection, they are less than similar.",
    "They are similar. They are dissimilar.",
    "Verdict: similar-ish",
    "Verdict: similar, or maybe dissimilar",
    "Are they similar?",
    "They are either similar or dissimilar.",
    "They are not dissimilar.",
    "They aren't very similar.",
    "The two are non-similar",
    "similar: true | false",
    "Answer: no idea",
    '{"dissimilar": true}',
    '{"similar": null}',
    '{"similar": true}\n{"similar": false}',
    '{"sense1": "it is true',
]


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        (reply, verdict)
        for verdict, replies in {True: SAME, False: DIFFERENT, None: UNREADABLE}.items()
        for reply in replies
    ],
)
def test_verdicts(reply, verdict):
    assert verdict_in(reply) is verdict


@given(st.text(), st.sampled_from(["", ".", "!\n", "\n```", '"']))
def test_a_closing_dissimilar_is_never_read_as_similar(before, after):
    assert verdict_in(f"{before} Dissimilar{after}") is not True


@given(st.text(), st.text(), st.booleans(), st.sampled_from([None, 2]))
def test_a_json_verdict_is_read_whatever_the_senses_say(one, other, same, indent):
    reply = json.dumps({"sense1": one, "sense2": other, "similar": same}, indent=indent)
    assert verdict_in(reply) is same
