"""The Table view learns from a table as `ask` does, and says which answers were learned."""

import json

import pytest
from page_browser import button
from page_server import running_ui
from page_table import opened, rows_of, saved, tally
from playwright.sync_api import expect
from topics import TOPIC, TOPICS, knowing_topics, table_text

from decidedly.hub.revisions import DEFAULT_ENCODER


@pytest.fixture(scope="module")
def ui(browser, data, model):
    small_only = f"import decidedly.models.versions as v; v.LARGE_ENCODER = {DEFAULT_ENCODER!r}"
    with running_ui(*model.flags, "--learn", setup=small_only) as running:
        yield running


def test_most_rows_are_learned_and_the_download_says_which(page, model):
    model.reply = knowing_topics
    opened(page, table_text(TOPICS), json.dumps({"topic": TOPIC}))
    button(page, "Answer").click()
    expect(tally(page)).to_contain_text("272 of them by a classifier that learned from this table")
    expect(page.locator(".verdict")).to_contain_text("topic: a classifier answers in place of")
    rows = rows_of(saved(page, "table").read_text())
    assert [row["topic_answer"] for row in rows] == list(TOPICS.values())
    by_model = [row["text"] for row in rows if row["topic_by"] == "model"]
    assert sorted(by_model) == sorted(call.body["state"] for call in model.calls)
