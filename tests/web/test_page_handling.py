"""The page under a mouse, a keyboard and a small screen."""

import json

from page_browser import ask, ask_about_the_sky, button, go_to, reply, upload
from page_server import VOCABULARY
from playwright.sync_api import expect

pytest_plugins = ["page_fixtures"]

SMALL_SCREENS = [(320, 568), (568, 320), (844, 390), (900, 700)]
CUT = """() => [...document.querySelectorAll("body, nav, .stage, .scroller, .toolbar, select")]
    .filter((element) => element.scrollWidth > element.clientWidth)
    .map((element) => element.className || element.ariaLabel)"""


def slow_double_click(page, name, becomes):
    """The second click comes once the button has changed."""
    button(page, name).hover()
    page.mouse.down()
    page.mouse.up()
    expect(button(page, becomes)).to_be_visible()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def test_a_double_click_counts_once_and_the_button_keeps_the_focus(page, answering):
    answering.clear()
    for view, verb, box in [("choose", "Choose", "Intent"), ("pick", "Pick", "Fields")]:
        go_to(page, view)
        page.get_by_label(box).fill("calm")
        slow_double_click(page, verb, becomes="Stop")
        expect(button(page, "Stop")).to_be_focused()
        slow_double_click(page, "Stop", becomes=verb)
        expect(button(page, verb)).to_be_focused()

    go_to(page, "chat")
    question = page.get_by_label("Question", exact=True)
    button(page, "Pause").click()
    question.fill("First?")
    slow_double_click(page, "Ask", becomes="Stop")
    expect(page.get_by_text("Paused.", exact=True)).to_be_visible()
    question.fill("A draft")
    sent = []
    page.on("request", lambda request: sent.append(request.url.rpartition("/")[2]))
    slow_double_click(page, "Stop", becomes="Ask")
    expect(button(page, "Ask")).to_be_focused()
    expect(question).to_have_value("A draft")
    assert sent == ["stop"]


def press(page, name):
    button(page, name).focus()
    page.keyboard.press("Enter")


def test_the_keyboard_never_loses_its_place(page):
    question = page.get_by_label("Question", exact=True)
    press(page, "Settings")
    page.keyboard.press("Tab")
    expect(page.get_by_label("seed", exact=True)).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(page, "Settings")).to_be_focused()

    press(page, "Pause")
    press(page, "Inspector")
    expect(page.get_by_text("The next reply starts paused.")).to_be_visible()
    ask(page, "First?", vocab=VOCABULARY)
    for text in ("The", "The sky"):
        expect(page.get_by_text("Paused.", exact=True)).to_be_visible()
        press(page, "Step")
        expect(reply(page)).to_have_text(text)
        expect(button(page, "Step")).to_be_focused()
    press(page, "Resume")
    expect(reply(page)).to_have_text("The sky is blue.")
    expect(question).to_be_focused()
    expect(button(page, "Ask again")).to_be_enabled()

    word = reply(page).get_by_role("button", name="sky")
    rivals = page.locator(".rivals button")
    word.press("Enter")
    for key, lands in [("Down", 0), ("Down", 1), ("Up", 0)]:
        page.keyboard.press(f"Arrow{key}")
        expect(rivals.nth(lands)).to_be_focused()
    page.keyboard.press("ArrowUp")
    expect(word).to_be_focused()

    press(page, "New")
    expect(question).to_be_focused()
    page.get_by_role("combobox", name="Conversation").select_option(label="First?")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete")
    expect(question).to_be_focused()


def test_the_rest_of_a_long_list_opens(page):
    go_to(page, "choose")
    upload(page, "Load options", "menu.json", json.dumps({"n": [f"n{n}" for n in range(15)]}))
    field = page.get_by_role("region", name="n", exact=True)
    button(field, "and 3 more").click()
    expect(field).to_contain_text("n14")
    page.get_by_label("Intent").fill("Any")
    button(page, "Choose").click()
    button(field, "and 10 more").click()
    expect(field.locator(".bar")).to_have_count(15)


def test_small_screens_keep_the_conversation_the_box_and_every_tab(page):
    ask_about_the_sky(page, "Unbroken" * 30)
    button(page, "Pause").click()
    for width, height in SMALL_SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        for _ in ("with the inspector", "and without"):
            assert page.evaluate(CUT) == [], width
            assert page.locator(".chat-view .scroller").bounding_box()["height"] >= 100, width
            for control in (".chat-view .askbox", ".pause", "nav"):
                expect(page.locator(control)).to_be_in_viewport(ratio=1)
            expect(page.get_by_label("Question", exact=True)).to_be_visible()
            button(page, "Inspector").click()

    page.set_viewport_size({"width": 320, "height": 568})
    button(page, "Resume").click()
    button(page, "Inspector").click()
    ask_about_the_sky(page, "And now?")
    expect(reply(page)).to_be_in_viewport(ratio=1)
    assert page.get_by_role("combobox", name="Conversation").bounding_box()["width"] > 280
    for view in ("trace", "choose", "pick"):
        go_to(page, view)
        assert page.evaluate(CUT) == [], view
    button(page, "Pick").click()
    expect(page.locator(".marked")).to_be_in_viewport()
