"""The Table view, open in Chromium, on a loopback System One server."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from loopback import Loopback
from page_browser import PATIENCE_MS, chromium
from page_server import running_ui
from page_table import by_the_text


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DECIDEDLY_DATA", str(folder := tmp_path_factory.mktemp("data")))
        yield folder


@pytest.fixture(scope="module")
def model():
    with Loopback(by_the_text) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def ui(browser, data, model):
    with running_ui(*model.flags) as running:
        yield running


@pytest.fixture
def page(browser, ui, data, model):
    """A first visit, with no table stored. A script error in any tab fails the test."""
    shutil.rmtree(data / "tables", ignore_errors=True)
    model.calls.clear()
    model.reply = by_the_text
    faults = []
    with browser.new_context(reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda event: faults.append(event.error))
        page = context.new_page()
        page.goto(f"{ui.url}#table")
        yield page
    assert not faults


@pytest.fixture
def held(page, model):
    """Until this event is set, the model answers only the rows numbered 0 to 2."""
    event = threading.Event()
    model.reply = lambda call: (
        (int(call.body["state"].split()[1]) < 3 or event.wait()) and by_the_text(call)
    )
    yield event
    event.set()


@pytest.fixture
def cli(cli):
    """On a thread apart, since Playwright has an event loop running on this one."""
    with ThreadPoolExecutor(1) as thread:
        yield lambda *arguments: thread.submit(cli, *arguments).result()
