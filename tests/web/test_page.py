"""The page in Chromium: on a scripted model, and the main flows on the small one."""

import json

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
from page_server import VOCABULARY, client_of, running_ui
from paths import SAMPLES
from playwright.sync_api import expect

import decidedly

pytest_plugins = ["page_fixtures"]

SAMPLE = SAMPLES / "conversation-v1.json"
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


def test_the_small_model_answers_and_is_steered(page):
    page.get_by_role("combobox", name="Model").select_option("local:small")
    ask(page, "What is the capital of France?", tries=1, max_words=8)
    expect(button(page, "Ask again")).to_be_visible()
    expect(reply(page)).to_contain_text("Paris")
    reply(page).get_by_role("button", name="Paris").click()
    rival = page.locator(".rivals button .bar-text").first
    chosen = rival.inner_text()
    rival.click()
    expect(reply(page).locator(".turned")).to_have_text(chosen, ignore_case=True)


def test_the_small_model_chooses_and_picks(page):
    go_to(page, "choose")
    page.get_by_role("combobox", name="Model").select_option("local:small")
    upload(page, "Load options", "menu.json", '{"sound": ["rain", "drums"]}')
    expect(page.get_by_text("rain, drums")).to_be_visible()
    page.get_by_label("Intent").fill("Play the sound of rain")
    button(page, "Choose").click()
    expect(page.get_by_role("region", name="sound").locator(".chosen")).to_contain_text("rain")

    go_to(page, "pick")
    page.get_by_role("combobox", name="Model").select_option("local:small")
    page.get_by_label("Fields").fill("destination")
    button(page, "Pick").click()
    expect(page.locator(".marked")).to_contain_text("Book a flight from Lisbon")
    expect(page.locator(".pick-view").get_by_role("status").last).to_contain_text("local:small")


def test_a_first_load_shows_progress_and_can_be_stopped(browser, monkeypatch, tmp_path):
    monkeypatch.setenv("DECIDEDLY_CACHE", str(tmp_path))
    with running_ui("--model", "local:small") as ui, browser.new_page() as page:
        page.goto(ui.url)
        button(page, "Why do cats purr?").click()
        expect(page.get_by_role("progressbar", name="Building")).to_be_visible()
        button(page, "Stop").click()
        expect(page.get_by_text("Stopped before it was finished.")).to_be_visible()


def test_a_rival_is_chosen_by_keyboard_and_the_first_reply_is_kept(page):
    ask_about_the_sky(page)
    reply(page).get_by_role("button").first.focus()
    for key in ("ArrowRight", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(reply(page)).to_have_text("The green is blue.")
    expect(page.get_by_role("article")).to_be_focused()
    button(page, "Earlier reply").click()
    expect(reply(page)).to_have_text("The sky is blue.")


def test_pause_step_and_stop_keep_the_text_so_far(page, ui):
    button(page, "Pause").click()
    ask(page, "What colour is the sky?", vocab=VOCABULARY)
    for text in ("The", "The sky"):
        button(page, "Step").click()
        expect(reply(page)).to_have_text(text)
    button(page, "Stop").click()
    expect(page.get_by_text("Stopped. This is the text so far.")).to_be_visible()
    expect(reply(page)).to_have_text("The sky")
    assert len(ui.model.calls) == 3  # two words, and which words the model leans to


def test_a_paused_reply_resumes(page):
    button(page, "Pause").click()
    ask(page, "What colour is the sky?", vocab=VOCABULARY)
    expect(page.get_by_text("Paused.", exact=True)).to_be_visible()
    button(page, "Resume").click()
    expect(reply(page)).to_have_text("The sky is blue.")


def test_a_reload_cancels_the_run_and_keeps_its_text(page, ui):
    button(page, "Pause").click()
    with page.expect_response("**/compose") as composing:
        ask(page, "What colour is the sky?", vocab=VOCABULARY)
    button(page, "Step").click()
    expect(reply(page)).to_have_text("The")
    stored(page, "conversations")  # waits its turn behind the page's own write
    page.reload()
    expect(page.get_by_text("Stopped before it was finished.")).to_be_visible()
    expect(reply(page)).to_have_text("The")
    run = composing.value.headers["x-run"]
    with client_of(ui) as http:
        assert http.post(f"/api/runs/{run}/resume").status_code == 404


def test_a_conversation_is_remembered_exported_and_deleted(page, ui):
    ask_about_the_sky(page, "First?")
    ask(page, "Second?")
    expect(button(page, "Ask again")).to_have_count(2)
    told = [message["content"] for message in ui.model.calls[-2].body["state"]["messages"]]
    assert told == ["First?", "The sky is blue.", "Second?"]

    page.reload()
    expect(page.locator(".question")).to_have_text(["First?", "Second?"])
    expect(page.get_by_text("Step 15 of 15")).to_be_visible()
    exported = json.loads(downloaded(page, "Export").read_text())
    assert [turn["replies"][0].pop("follows") for turn in exported["turns"]] == [[], [0]]
    assert shape(exported) == shape(json.loads(SAMPLE.read_text()))

    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "Delete").click()
    expect(page.locator(".turn")).to_have_count(0)
    assert stored(page, "conversations") == stored(page, "traces") == 0


def test_two_tabs_add_to_one_conversation(page):
    ask_about_the_sky(page, "First?")
    ask_about_the_sky(second_tab(page, "First?"), "Second?")
    expect(page.locator(".question")).to_have_text(["First?", "Second?"])


def shape(conversation):
    turn = conversation["turns"][0]
    [answer] = turn["replies"]
    parts = (conversation, turn, answer, answer["recipe"], answer["tries"][0])
    return conversation["format"], conversation["version"], [sorted(part) for part in parts]


def test_a_stored_conversation_of_version_1_opens_and_a_newer_one_is_left_alone(page):
    sample = json.loads(SAMPLE.read_text())
    stored(page, "conversations", sample)
    stored(page, "conversations", {**sample, "id": "newer", "version": 2})
    page.reload()
    page.get_by_role("combobox", name="Conversation").select_option(sample["id"])
    expect(reply(page)).to_have_text("The sky is blue.")
    expect(page.get_by_role("alert")).to_contain_text("1 newer conversation")
    assert stored(page, "conversations") == 2


def test_a_downloaded_trace_replays_and_scrubs_with_no_model(page, ui):
    ask_about_the_sky(page, MARKUP)
    trace = downloaded(page, "Download trace")
    assert decidedly.replay(trace).text == "The sky is blue."
    ui.model.calls.clear()

    go_to(page, "trace")
    upload(page, "Open a trace", "run.jsonl", trace.read_text())
    page.get_by_role("slider").fill("6")
    expect(reply(page)).to_have_text("The sky")
    inspector = page.get_by_role("complementary")
    expect(inspector.locator("dd").first).to_have_text("3")
    for bars in ("Frontier", "Probabilities"):
        expect(inspector.get_by_role("list", name=bars)).to_contain_text("sky63%green32%")
    inspector.get_by_text("Raw request").click()
    expect(inspector.locator("pre")).to_contain_text(MARKUP)
    expect(page.locator(".question")).to_have_text([MARKUP, MARKUP])
    assert not ui.model.calls


def drafted(move, text, words, **more):
    return {"type": "drafted", "attempt": 0, "move": move, "text": text, "words": words, **more}


def open_trace(page, composer, *events):
    """Opens a trace of these events, wound to the last of them."""
    started = {"type": "started", "format": "decidedly-trace", "version": 1, "composer": composer}
    started |= {"model": "m", "messages": [], "seed": 0, "settings": {}}
    go_to(page, "trace")
    upload(page, "Open a trace", "run.jsonl", "\n".join(map(json.dumps, [started, *events])))
    button(page, "Previous step").click()


def test_talk_shows_what_it_took_back_and_every_try_with_its_grade(page):
    open_trace(
        page,
        "talk",
        drafted("add a cat", "A cat", [{"text": "A"}, {"text": "cat"}]),
        drafted("take back cat", "A", [{"text": "A"}]),
        drafted("finish", "Dogs", [{"text": "Dogs"}], attempt=1, stop="complete"),
        {"type": "graded", "attempt": 1, "grade": 3.25},
    )
    expect(page.locator(".words del")).to_have_text("cat")
    expect(page.locator(".try")).to_contain_text(["Try 1", "Try 2graded 3.3 of 4"])
    button(page, "Next step").click()
    expect(page.locator(".try")).to_contain_text(["Try 2best", "Took backcat"])


def test_diffuse_shows_the_favourites_of_its_blanks(page):
    canvas = [{"text": "Cats"}, {"text": "purr", "blank": True, "probability": 0.4}]
    open_trace(page, "diffuse", drafted("propose", "Cats", canvas))
    expect(button(page, "blank, leaning to purr, 40%")).to_have_css("border-top-style", "dashed")


def test_spell_shows_its_beam_and_backtracks(page):
    def spelt(move, text, **more):
        return drafted(move, text, [{"text": c, "lead": ""} for c in text], **more)

    beam = [{"text": "Par", "probability": 0.6}, {"text": "Pa ", "probability": 0.3}]
    open_trace(page, "spell", spelt("add", "Paxq"), spelt("backtrack", "Par", frontier=beam))
    expect(page.get_by_role("list", name="The beam")).to_have_text("Par60%Pa␣30%")
    expect(page.locator(".withdrawn")).to_have_text("Backtracked fromxq")


def test_errors_appear_in_place_and_lose_nothing(page):
    ask(page, "refuse me", tries="many")
    expect(page.get_by_role("alert")).to_contain_text("tries must be a whole number, not 'many'")
    expect(page.get_by_label("Question", exact=True)).to_have_value("refuse me")
    page.get_by_label("tries", exact=True).fill("")
    button(page, "Ask").click()
    expect(page.locator(".turn").get_by_role("alert")).to_contain_text("answered 400")


def test_the_passage_takes_on_the_choice(page):
    go_to(page, "choose")
    button(page, "Calm, by the sea").click()
    passage = page.locator(".passage > p")
    expect(passage).to_have_css("background-color", "rgb(243, 231, 207)")
    expect(passage).to_have_css("font-size", "34px")
    expect(page.get_by_role("region", name="theme")).to_contain_text("sepia93%")
    expect(page.get_by_text("Contrast")).to_have_text("Contrast 9.5:1")
    button(page, "Read at 600 words a minute").click()
    expect(passage.locator("u")).to_have_count(1)


def test_an_options_file_loads_as_windows_saves_it_and_its_markup_is_text(page):
    go_to(page, "choose")
    upload(page, "Load options", "menu.yaml", "size: [small")
    expect(page.get_by_role("alert")).to_contain_text("menu.yaml, line 1")
    upload(page, "Load options", "menu.yaml", "\ufeffsize:\r\n  - small\r\n  - <b>large</b>\r\n")
    expect(page.get_by_role("region", name="size")).to_be_visible()
    page.get_by_label("Intent").fill("Big")
    page.keyboard.press("Enter")
    expect(page.locator(".chosen .bar-text")).to_have_text("<b>large</b>")


def test_picked_spans_are_highlighted_by_code_point(page):
    go_to(page, "pick")
    page.get_by_role("textbox", name="Text").fill("🧳🧳 Fly to New York soon")
    page.get_by_label("Fields").fill("destination=where to, in the end")
    button(page, "Pick").click()
    expect(page.locator("mark")).to_have_text("New York")
    expect(page.locator(".marked small")).to_have_text("destination")
