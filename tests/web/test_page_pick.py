"""The Pick and Choose views show the true value, with its reason, and lose nothing."""

import json

import picking
from loopback import system_one
from page_browser import button, go_to, upload
from playwright.sync_api import expect

pytest_plugins = ["page_fixtures"]


def pick(page, text, fields):
    go_to(page, "pick")
    page.get_by_role("textbox", name="Text").fill(text)
    page.get_by_label("Fields").fill(fields)
    button(page, "Pick").click()


def test_values_keep_their_digits_and_a_null_has_its_reason(page, ui):
    days = ["3 May 2026", "9 June 2026"]
    known = {"serial": "9007199254740993", "days": days, "price": "£2.5"}
    ui.model.reply = picking.knowing(known)
    text = "Lot 9007199254740993 is shown on 3 May 2026 and 9 June 2026, and costs £2.5 million."
    pick(page, text, "serial: integer, days: dates, price: number")
    shown = ["9007199254740993", "2026-05-03 · 2026-06-09", ""]
    expect(page.locator(".picked h3 b")).to_have_text(shown)
    reason = "No value. The words beside it change its meaning: '£2.5 million'."
    expect(page.get_by_role("region", name="price")).to_contain_text(reason)


def test_the_values_of_a_long_text_are_in_view(page, ui):
    ui.model.reply = picking.knowing({"city": "Oslo"})
    pick(page, "Nothing happened.\n" * 80 + "Then we flew to Oslo.", "city")
    expect(page.get_by_role("region", name="city").locator("h3")).to_be_in_viewport(ratio=1)


def test_an_example_does_not_lose_a_pasted_text(page):
    go_to(page, "pick")
    text = page.get_by_role("textbox", name="Text")
    text.fill("My own long letter")
    page.get_by_label("Fields").fill("sender")
    for example in ("An order", "A booking"):
        button(page, example).click()
    page.get_by_label("Fields").fill("origin")
    button(page, "An order").click()
    button(page, "Back to your own").click()
    expect(text).to_have_value("My own long letter")


def test_a_schema_is_loaded_with_its_limits(page, ui):
    ui.model.reply = picking.knowing({"total": "45", "bags": "9"})
    go_to(page, "pick")
    upload(page, "Load a schema", "bad.json", '{"properties": {"a": {"type": "object"}}}')
    expect(page.get_by_role("alert")).to_contain_text("bad.json, field 'a': it is nested")
    fields = {"total": {"type": "number"}, "bags": {"type": "integer", "maximum": 5}}
    upload(page, "Load a schema", "bill.json", json.dumps({"properties": fields}))
    read = page.get_by_role("list", name="Read as").get_by_role("listitem")
    expect(read).to_have_text(["total a number", "bags a whole number"])
    page.get_by_role("textbox", name="Text").fill("Paid 45 for 9 bags")
    button(page, "Pick").click()
    expect(page.locator(".picked h3 b")).to_have_text(["45", ""])
    expect(page.get_by_role("region", name="bags")).to_contain_text("less than or equal to 5")
    button(page, "Type them instead").click()
    expect(page.get_by_label("Fields")).to_have_value("origin, destination, date: date")


def test_a_value_that_a_rule_forced_has_its_bar_and_the_rule(page, ui):
    ui.model.reply = lambda call: system_one(call.body)
    songs = {"values": ["jig", "reel", "lullaby"], "shortlist": 2}
    rule = {"if": {"mode": "sleep"}, "then": {"song": "lullaby"}}
    menu = {"fields": {"mode": ["sleep"], "song": songs}, "constraints": [rule]}
    go_to(page, "choose")
    upload(page, "Load options", "menu.json", json.dumps(menu))
    expect(page.get_by_text("those of menu.json")).to_be_visible()
    page.get_by_label("Intent").fill("Play a jig")
    button(page, "Choose").click()
    song = page.get_by_role("region", name="song")
    expect(song.locator(".chosen")).to_contain_text("lullaby")
    expect(song).to_contain_text("if mode is sleep, then song is lullaby")
    assert not any("lullaby" in json.dumps(call.body) for call in ui.model.calls)
