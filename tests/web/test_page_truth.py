"""What the page shows is what is stored, sent and asked."""

import json
import re

import picking
from loopback import system_one
from page_browser import (
    ask,
    ask_about_the_sky,
    button,
    downloaded,
    go_to,
    reply,
    second_tab,
    stored,
    upload,
)
from page_server import VOCABULARY, scripted
from paths import SAMPLES
from playwright.sync_api import expect

pytest_plugins = ["page_fixtures"]

SAMPLE = SAMPLES / "conversation-v1.json"


def steer(turn):
    turn.get_by_role("button", name="sky").click()
    turn.get_by_role("button", name="green").click()
    expect(turn.locator(".words")).to_have_text("The green is blue.")


def told(ui):
    """The conversation as the model was last told it."""
    return next(
        [message["content"] for message in call.body["state"]["messages"]]
        for call in reversed(ui.model.calls)
        if "next" in call.body["questions"]
    )


def filling_every_other_blank(call):
    words = ["the", "sky", "is", "blue"]

    def weight(question, option):
        if question["instructions"]["kind"] != "fill":
            return 1
        place = len(question["instructions"]["before"].split())
        return (900 if place % 2 else 50) if option == words[place] else 1

    return system_one(call.body, noul=lambda question: 0.0, weight=weight)


def test_a_stopped_canvas_shows_what_is_stored_sent_and_steered_from(page, ui):
    ui.model.reply = filling_every_other_blank
    page.get_by_label("Composer").select_option("diffuse")
    button(page, "Settings").click()
    page.get_by_label("verify", exact=True).select_option("false")
    page.keyboard.press("Escape")
    button(page, "Pause").click()
    ask(page, "Colour?", vocab=VOCABULARY, blanks=4, tries=2, join_at=0.95)
    for requests in ("1", "3"):
        button(page, "Step").click()
        expect(page.locator(".totals dd").first).to_have_text(requests)
    expect(page.locator(".words").first).to_have_text("The sky is blue")
    button(page, "Stop").click()

    expect(reply(page)).to_have_text("Sky blue")
    expect(page.locator(".leading")).to_contain_text("keptunfinished")
    expect(page.locator(".leading")).to_contain_text("Without 2 unfilled blanks")
    exported = json.loads(downloaded(page, "Export").read_text())
    assert exported["turns"][0]["replies"][0]["result"]["text"] == "Sky blue"

    ui.model.reply = scripted
    page.get_by_label("Composer").select_option("say")
    ask_about_the_sky(page, "And now?")
    assert told(ui) == ["Colour?", "Sky blue", "And now?"]
    page.locator(".leading").first.get_by_role("button", name="blue").click()
    with page.expect_request("**/compose") as steered:
        page.locator(".rivals button").first.click()
    assert [word["text"] for word in steered.value.post_data_json["steering"]["words"]] == [
        "Sky",
        "blue",
    ]


def test_a_reply_that_is_wound_back_says_so_and_never_stays_so(page):
    button(page, "Pause").click()
    ask(page, "What colour is the sky?", vocab=VOCABULARY)
    button(page, "Step").click()
    expect(reply(page)).to_have_text("The")
    page.get_by_role("slider").fill("1")
    expect(page.get_by_text("Wound back: 3 later steps not shown.")).to_be_visible()
    button(page, "Resume").click()
    expect(reply(page)).to_have_text("The sky is blue.")
    expect(button(page, "Ask again")).to_be_visible()
    expect(page.locator(".legend")).to_contain_text("Colour and underline show a word's")

    for way_out in ("Go to the end", "Inspector"):
        page.get_by_role("slider").fill("6")
        expect(reply(page)).to_have_text("The sky")
        button(page, way_out).click()
        expect(reply(page)).to_have_text("The sky is blue.")
        expect(page.get_by_text("Wound back")).to_have_count(0)


def test_steering_marks_the_later_turns_of_a_conversation_stored_by_an_earlier_release(page, ui):
    sample = json.loads(SAMPLE.read_text())
    [turn] = sample["turns"]
    later = {**turn, "question": "Sure?", "replies": [{**turn["replies"][0], "id": "later"}]}
    stored(page, "conversations", {**sample, "turns": [turn, later]})
    page.reload()
    page.get_by_role("combobox", name="Conversation").select_option(sample["id"])
    first, second = (page.get_by_role("article").nth(index) for index in (0, 1))
    mark = second.get_by_text("This followed a different reply to “What colour is the sky?”")
    expect(reply(page)).to_have_text("The sky is blue.")
    expect(mark).to_have_count(0)
    steer(first)
    expect(mark).to_be_visible()
    button(first, "Earlier reply").click()
    expect(mark).to_have_count(0)
    button(first, "Later reply").click()
    stored(page, "conversations")  # waits its turn behind the page's own write
    page.reload()
    expect(mark).to_be_visible()
    button(second, "Ask again").click()
    expect(second.get_by_text("2 of 2")).to_be_visible()
    expect(mark).to_have_count(0)
    assert told(ui) == ["What colour is the sky?", "The green is blue.", "Sure?"]


def test_a_reload_keeps_the_choices_and_ask_again_keeps_the_replys_own(page):
    ask_about_the_sky(page)
    model = page.get_by_role("combobox", name="Model")
    model.select_option("local:small")
    page.reload()
    expect(model).to_have_value("local:small")
    expect(button(page, "Settings (1)")).to_be_visible()
    with page.expect_request("**/compose") as again:
        button(page, "Ask again").click()
    recipe = {"model": "systemone:test", "seed": 1, "settings": {"vocab": [VOCABULARY]}}
    assert recipe.items() <= again.value.post_data_json.items()
    expect(page.get_by_text("The same as reply 1: the likeliest word wins")).to_be_visible()
    expect(page.locator("footer")).to_contain_text("say · seed 1 · own vocab")

    model.select_option("systemone:test")
    expect(button(page, "Ask with the choices below")).to_have_count(0)
    button(page, "Settings (1)").click()
    page.get_by_label("max words", exact=True).fill("2")
    button(page, "Ask with the choices below").click()
    expect(page.locator("footer")).to_contain_text("max words 2")


def test_another_tab_sees_a_run_as_live_and_can_delete_it_for_good(page, ui):
    button(page, "Pause").click()
    ask(page, "First?", vocab=VOCABULARY)
    button(page, "Step").click()
    expect(reply(page)).to_have_text("The")
    other = second_tab(page, "First?")
    expect(other.get_by_text("Being composed in another tab")).to_be_visible()
    button(page, "Step").click()
    expect(reply(other)).to_have_text("The sky")
    expect(other.get_by_text("Stopped")).to_have_count(0)
    ask(other, "Second?")
    expect(other.get_by_role("alert")).to_contain_text("Another tab is answering")

    other.once("dialog", lambda dialog: dialog.accept())
    button(other, "Delete").click()
    expect(page.get_by_role("alert")).to_contain_text("deleted in another tab")
    expect(button(page, "Ask")).to_be_visible()
    assert stored(page, "conversations") == stored(page, "traces") == 0
    ask_about_the_sky(page, "Third?")
    titles = other.get_by_role("combobox", name="Conversation").locator("option")
    expect(titles).to_have_text(["New conversation", "Third?"])
    assert told(ui) == ["Third?"]


def test_a_choice_is_never_shown_under_another_wish(page, ui, answering):
    go_to(page, "choose")
    chosen, intent = page.locator(".choose-view .chosen"), page.get_by_label("Intent")
    answering.clear()
    button(page, "Calm, by the sea").click()
    expect(page.get_by_role("progressbar", name="Deciding")).to_be_visible()
    button(page, "A fast, dark terminal").click()
    answering.set()
    expect(chosen.first).to_be_visible()
    assert any("dark terminal" in str(call.body["state"]) for call in ui.model.calls)

    intent.fill("refuse me")
    expect(page.get_by_text("chose for “A fast, dark terminal”")).to_be_visible()
    button(page, "Choose").click()
    expect(page.get_by_role("alert")).to_contain_text("answered 400")
    expect(chosen).to_have_count(0)


def test_a_pick_is_never_shown_under_another_text(page, answering):
    go_to(page, "pick")
    button(page, "Pick").click()
    expect(page.locator(".marked")).to_be_in_viewport(ratio=1)
    page.get_by_role("textbox", name="Text").fill("Fly to Oslo")
    expect(page.get_by_text("The form has changed since this answer")).to_be_visible()
    answering.clear()
    button(page, "Pick").click()
    button(page, "Stop").click()
    expect(page.get_by_text("Stopped before there was an answer.")).to_be_visible()
    expect(page.locator(".marked")).to_have_count(0)


def test_fields_are_read_as_they_are_meant(page):
    go_to(page, "pick")
    read = page.get_by_role("list", name="Read as").get_by_role("listitem")
    for typed, fields in {
        "city=where to, day=when": ["city where to", "day when"],
        "city = where to; day: Date,": ["city where to", "day: Date"],
        "a, b, c=text": ["a", "b", "c text"],
        "to=where, in the end: a city\n\n n:number ": ["to where, in the end: a city", "n: number"],
        "days: list of dates, size: s | m = how big": [
            "days: list of dates",
            "size: s | m how big",
        ],
    }.items():
        page.get_by_label("Fields").fill(typed)
        expect(read).to_have_text(fields)
    for typed, problem in {
        "city: where to": "“where to” is not a type",
        "a, a=again": "“a” is given twice",
        "=where": "no name",
        " ,\n": "at least one field",
    }.items():
        page.get_by_label("Fields").fill(typed)
        button(page, "Pick").click()
        expect(page.get_by_role("alert")).to_contain_text(problem)

    warning = page.get_by_text("too small to tell when a field is absent")
    expect(warning).to_have_count(0)
    page.get_by_role("combobox", name="Model").select_option("local:medium")
    expect(warning).to_be_visible()


def test_typed_and_list_fields_are_picked(page, ui):
    values = {"items": ["tea", "milk"], "total": "$1,849.50", "due": "03/04/2026", "paid": "yes"}
    ui.model.reply = picking.knowing(values)
    go_to(page, "pick")
    page.get_by_role("textbox", name="Text").fill("Got tea and milk, paid $1,849.50, 03/04/2026")
    page.get_by_label("Fields").fill("items: list, total: number, due: date, shop")
    button(page, "Pick").click()
    expect(page.locator(".picked h3 b")).to_have_text(["tea · milk", "1849.5", "", ""])
    expect(page.locator("mark")).to_have_text(["tea", "milk", "$1,849.50", "03/04/2026"])
    expect(page.get_by_role("region", name="shop")).to_contain_text("Not in the text")
    due = page.get_by_role("region", name="due")
    expect(due).to_contain_text("locale")
    page.get_by_label("locale").fill("en-GB")
    button(page, "Pick").click()
    expect(due.locator("b")).to_have_text("2026-04-03")


def test_a_grounded_reply_names_its_sentence_or_says_that_there_is_none(page, ui):
    button(page, "Context").click()
    page.get_by_role("textbox", name="Context").fill("Grass is green. The sky is blue.")
    page.get_by_label("Grounded").check()
    ask_about_the_sky(page)
    expect(page.locator(".source")).to_have_text("From the context: The sky is blue.")

    ui.model.reply = lambda call: system_one(call.body, noul=lambda question: 0.9)
    ask(page, "How deep is the sea?")
    last = page.get_by_role("article").last
    expect(last).to_contain_text("The context does not say.")
    expect(last.locator(".word, .source")).to_have_count(0)


def test_alternatives_are_numbered_and_the_first_is_kept(page):
    ask(page, "What colour is the sky?", vocab=VOCABULARY, alternatives=2)
    expect(button(page, "Ask again")).to_be_visible()
    exported = json.loads(downloaded(page, "Export").read_text())
    alternatives = exported["turns"][0]["replies"][0]["result"]["alternatives"]
    expect(page.locator(".words")).to_have_text(alternatives)
    expect(page.locator(".caption")).to_contain_text(["Alternative 1kept", "Alternative 2"])


def test_each_line_of_a_list_is_an_entry(page):
    with page.expect_request("**/compose") as asked:
        ask(page, "Hungry?", phrases="I want\n\nice cream\n", max_words=4)
    assert asked.value.post_data_json["settings"]["phrases"] == ["I want", "ice cream"]
    expect(reply(page)).to_contain_text(re.compile("I want|ice cream", re.IGNORECASE))


def test_errors_speak_of_the_page_and_end_with_their_conversation(page):
    ask_about_the_sky(page)
    alert = page.get_by_role("alert")
    ask(page, "Again?", ban="sky", include="sky")
    expect(alert).to_have_text("'sky' is in “include” and also in “ban”.")
    page.get_by_label("seed", exact=True).fill("1.5")
    button(page, "Ask").click()
    expect(alert).to_contain_text("seed must be a whole number, not '1.5'.")
    button(page, "New").click()
    expect(alert).to_have_count(0)

    go_to(page, "trace")
    upload(page, "Open a trace", "shot.png", "\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    expect(alert).to_have_text("shot.png is not a text file, so it cannot be a trace.")


def test_every_download_has_a_name_of_its_own(page):
    names = []
    for _ in range(2):
        ask_about_the_sky(page, "Café / sky?")
        for label in ("Export", "Download trace"):
            with page.expect_download() as download:
                button(page, label).click()
            names.append(download.value.suggested_filename)
        button(page, "New").click()
    assert len(set(names)) == 4
    assert all(re.fullmatch(r"café-sky-\w{8}\.jsonl?", name) for name in names), names
