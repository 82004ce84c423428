"""No request to `serve` can start a download."""

import pytest
from lessons import TICKETS, forgetful, teaching  # noqa: F401
from served import serving

UNTAUGHT = {"state": "Hi", "questions": {"rude": {"type": "noul", "instructions": "Is it rude?"}}}


@pytest.mark.usefixtures("forgetful")
def test_a_question_that_needs_a_missing_judge_names_the_command_to_fetch_it(cli, closed_url):
    assert cli(*teaching(TICKETS)).status == 0
    setup = f"""
import os; os.environ["HF_ENDPOINT"] = {closed_url!r}
from decidedly.models.built_in import BUILT_IN
BUILT_IN.update(large="nobody/large", xlarge="nobody/xlarge")
"""
    with serving("--taught", "taught.json", setup=setup) as server:
        reply = server.post("/v1/systemone", json={"model": "jev-latest", **UNTAUGHT})
    assert reply.status_code == 500
    assert "decidedly models fetch local:xlarge" in reply.text


def test_an_encoder_can_be_fetched_by_name(cli):
    assert "embed is ready" in cli("models", "fetch", "embed").err
