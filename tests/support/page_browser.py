"""Chromium, and the things that a user does on the page."""

import os
import shutil
from contextlib import contextmanager

import pytest
from page_server import VOCABULARY
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Chromium is not on PATH; on Debian, `apt install chromium`.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def ask(page, question, **settings):
    if settings:
        page.get_by_role("button", name="Settings").click()
    for name, value in settings.items():
        page.get_by_label(name.replace("_", " "), exact=True).fill(str(value))
    page.locator(".chat-view").get_by_label("Question").fill(question)
    page.keyboard.press("Enter")


def ask_about_the_sky(page, question="What colour is the sky?"):
    ask(page, question, vocab=VOCABULARY)
    expect(reply(page)).to_have_text("The sky is blue.")
    expect(button(page, "Ask")).to_be_visible()


def reply(page):
    return page.locator("main:visible .turn").last.locator(".leading .words")


def go_to(page, view):
    page.get_by_role("link", name=view).click()
    expect(page.locator(f".{view}-view")).to_be_visible()


def second_tab(page, conversation):
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_role("combobox", name="Conversation").select_option(label=conversation)
    return other


def upload(page, label, name, content):
    with page.expect_file_chooser() as chooser:
        button(page, label).click()
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content.encode()})


def downloaded(page, label):
    with page.expect_download() as download:
        button(page, label).click()
    return download.value.path()


def stored(page, store, record=None):
    """How many records one of the page's stores holds, after putting `record` there."""
    script = """async ([name, record]) => {
        const done = (request) => new Promise((resolve) => {
            request.onsuccess = () => resolve(request.result);
        });
        const database = await done(indexedDB.open("decidedly"));
        const store = database.transaction(name, "readwrite").objectStore(name);
        if (record) store.put(record);
        return done(store.count());
    }"""
    return page.evaluate(script, [store, record])
