"""The page, open in Chromium, on a scripted model."""

import threading

import pytest
from page_browser import PATIENCE_MS, chromium
from page_server import scripted, scripted_ui
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def ui(browser):
    with scripted_ui() as running:
        yield running


@pytest.fixture
def page(browser, ui):
    """A first visit. A script error in any tab, or a request to anywhere else, fails the test."""
    ui.model.calls.clear()
    ui.model.reply = scripted
    faults = []
    with browser.new_context(reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda event: faults.append(event.error))
        context.on("request", lambda sent: ui.origin in sent.url or faults.append(sent.url))
        page = context.new_page()
        page.goto(ui.url)
        expect(page.get_by_label("Question", exact=True).first).to_be_visible()
        yield page
    assert not faults


@pytest.fixture
def answering(page, ui):
    """An event. While it is clear, the model keeps its answers back."""
    event = threading.Event()
    event.set()
    ui.model.reply = lambda call: event.wait() and scripted(call)
    yield event
    event.set()
