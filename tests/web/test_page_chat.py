"""The Chat view keeps a context with its conversation, and shows what is being composed."""

from loopback import system_one
from page_browser import ask, ask_about_the_sky, button, reply
from page_server import VOCABULARY
from playwright.sync_api import expect

pytest_plugins = ["page_fixtures"]

NOTICE = "The sky is blue over the harbour."


def give_context(page, text):
    button(page, "Context").click()
    page.get_by_role("textbox", name="Context").fill(text)


def test_grounded_takes_the_judging_model_and_says_its_size_first(page):
    def with_large_judge(route):
        config = route.fetch().json()
        config["default_models"] |= {"compose": "local:medium", "ground": "local:xlarge"}
        for model in config["models"]:
            model["download_mb"] = 6167 if model["name"] == "local:xlarge" else None
        route.fulfill(json=config)

    page.route("**/api/config", with_large_judge)
    page.reload()
    model = page.locator(".chat-view").get_by_label("Model")
    give_context(page, NOTICE)
    expect(model).to_have_value("local:medium")
    page.get_by_label("Grounded").check()
    expect(model).to_have_value("local:xlarge")
    expect(page.get_by_text("Asking first downloads it: 6,167 MB")).to_be_visible()
    page.get_by_label("Grounded").uncheck()
    expect(model).to_have_value("local:medium")


def test_a_context_can_be_read_and_stays_with_its_conversation(page):
    give_context(page, NOTICE)
    ask_about_the_sky(page)
    page.get_by_text("Its context").click()
    expect(page.locator(".given p")).to_have_text(NOTICE)
    button(page, "New").click()
    expect(button(page, "Context")).to_be_visible()
    page.get_by_role("combobox", name="Conversation").select_option(label="What colour is the sky?")
    expect(button(page, "Context ✓")).to_be_visible()


def test_an_alternative_that_is_chosen_is_what_the_next_question_sees(page, ui):
    ui.model.reply = lambda call: system_one(call.body)
    ask(page, "Which?", vocab=VOCABULARY, alternatives=3, max_words=1)
    third = page.locator(".try", has=button(page, "Use alternative 3"))
    text = third.locator(".words").inner_text()
    button(page, "Use alternative 3").click()
    expect(reply(page)).to_have_text(text)
    page.reload()
    expect(reply(page)).to_have_text(text)
    ask(page, "And then?")
    expect(page.locator(".turn footer")).to_have_count(2)
    assert {"role": "assistant", "content": text} in ui.model.calls[-1].body["state"]["messages"]


def test_the_reply_to_a_long_question_is_in_view(page):
    ask_about_the_sky(page, "Think of the weather.\n" * 80 + "What colour is the sky?")
    expect(reply(page)).to_be_in_viewport()


def test_the_inspector_follows_a_switch_of_conversation_and_keeps_step_in_view(page):
    ask_about_the_sky(page, "First?")
    ask_about_the_sky(page, "Second?")
    button(page, "New").click()
    ask_about_the_sky(page, "Another?")
    page.get_by_role("combobox", name="Conversation").select_option(label="First?")
    expect(button(page, "Inspect").last).to_have_attribute("aria-pressed", "true")
    expect(button(page, "Inspect")).to_have_count(2)

    page.set_viewport_size({"width": 1100, "height": 520})
    inspector = page.get_by_role("complementary", name="Inspector")
    expect(inspector.get_by_label("Frontier")).to_be_attached()
    assert inspector.evaluate("panel => { panel.scrollTop = 1e6; return panel.scrollTop }") > 0
    expect(button(page, "Step")).to_be_in_viewport(ratio=1)
