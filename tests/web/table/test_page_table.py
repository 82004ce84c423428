"""The Table view in Chromium: on a loopback System One server, and the sample on the encoder."""

import json
import re
import shutil
from pathlib import Path

from page_browser import button, upload
from page_server import client_of, running_ui
from page_table import (
    MARKUP,
    QUESTIONS,
    STORED,
    answered,
    column,
    drop,
    many_rows,
    opened,
    press,
    problem,
    rows_of,
    saved,
    shows,
    tally,
)
from playwright.sync_api import expect


def test_the_sample_is_answered_and_taught_and_the_command_line_takes_its_files(page, cli, model):
    button(page, "Try the sample").dblclick()
    expect(tally(page)).to_contain_text("180 of 180 rows answered by embed")
    button(page, "Teach").dblclick()
    expect(tally(page)).to_contain_text("180 of 180 rows answered by embed, as taught")
    figures = page.get_by_role("region", name="kind", exact=True).inner_text()
    assert "of 90 random rows" in figures
    accuracy, _, untaught, automated = map(int, re.findall(r"(\d+)%", figures))
    assert accuracy > untaught + 10
    assert automated > 50
    assert not model.calls

    table, labels, questions, taught = (
        saved(page, kind) for kind in ("table", "labels", "questions", "taught")
    )
    shown = [row for row in rows_of(table.read_text()) if not row["kind_label"]][:20]
    Path("new.jsonl").write_text("".join(json.dumps({"text": row["text"]}) + "\n" for row in shown))
    asked = cli("ask", "--input", "new.jsonl", "--taught", taught, "--accuracy", "90%")
    for ours, theirs in zip(shown, map(json.loads, asked.out.splitlines()), strict=True):
        for name in ("kind_answer", "kind_sure", "department_answer", "department_sure"):
            assert ours[name] == theirs[name]
    flags = ["--questions", questions, "--cases", labels, "--output", "again.json", "--json"]
    after = cli("teach", "--model", "embed", *flags).json["questions"]["kind"]["after"]
    assert (after["n"], round(100 * after["correct"] / after["n"])) == (90, accuracy)


def test_rows_are_sorted_by_doubt_and_corrected_from_the_keyboard(page):
    answered(page)
    shows(page, "red 90%", "blue 55%", "red 70%", "not asked", "blue 99%")
    expect(page.get_by_role("gridcell", name=MARKUP)).to_be_visible()
    button(page, "Sort by doubt").dblclick()
    shows(page, "blue 55%", "red 70%", "red 90%", "blue 99%", "not asked")
    press(page, "1", "Enter", "2", "Control+z", "ArrowRight", "n", "y", "ArrowUp", "Backspace")
    shows(page, "red label", "red label", "red 90%", "blue 99%", "not asked")
    shows(page, "yes 80%", "yes 80%", "no label", "yes 80%", "not asked", index=1)
    expect(column(page).first.get_by_title("The model says blue.")).to_be_visible()
    button(page, "yes").dblclick()
    shows(page, "yes 80%", "yes 80%", "no label", "yes label", "not asked", index=1)
    expect(page.get_by_role("grid")).to_be_focused()

    rows = rows_of(saved(page, "table").read_text())
    parts = ("id", "colour_label", "colour_answer", "colour_probability", "decidedly_error")
    assert [[row[part] for part in parts] for row in rows[:4]] == [
        ["01", "", "red", "0.9", ""],
        ["02", "red", "red", "", ""],
        ["03", "red", "red", "", ""],
        ["04", "", "", "", "The text is blank."],
    ]


def test_labels_and_answers_survive_a_reload_and_another_server(page, model):
    answered(page)
    column(page).first.click()
    press(page, "2")
    saved(page, "labels")  # it waits its turn behind the label
    page.reload()
    shows(page, "blue label", "blue 55%", "red 70%", "not asked", "blue 99%")
    with running_ui() as restarted:
        page.goto(f"{restarted.url}#table")
        button(page, "colours.csv").click()
        shows(page, "blue label", "", "", "not asked", "")
        expect(page.get_by_text("systemone:test is not available now")).to_be_visible()
    column(page).nth(1).click()
    press(page, "1")
    expect(problem(page)).to_contain_text("The label for row 3 is not saved yet")
    assert len(model.calls) == 4


def test_a_stored_table_of_version_1_opens(page, data):
    shutil.copytree(STORED, data / "tables" / "0123456789abcdef")
    shutil.copytree(STORED, later := data / "tables" / "fedcba9876543210")
    (later / "work.json").write_text('{"format": "decidedly-table", "version": 3}')
    page.reload()
    expect(page.get_by_text("this release reads version 2")).to_be_visible()
    button(page, "pets.csv").click()
    shows(page, "cat label", "dog label", "")


def test_a_stopped_run_keeps_its_answers_and_goes_on_where_it_was(page, model, held):
    opened(page, many_rows(6))
    button(page, "Answer").dblclick()
    shows(page, "red 51%", "red 52%", "red 53%", "", "", "")
    other = page.context.new_page()
    other.goto(page.url)
    button(other, "colours.csv").click()
    expect(tally(other)).to_contain_text("Another tab is answering this table · 3 of 6")
    expect(button(other, "Answer")).to_be_disabled()
    button(page, "Stop").dblclick()
    expect(tally(page)).to_contain_text("Stopped · 3 of 6 rows")
    expect(button(page, "Answer")).to_be_focused()
    held.set()
    model.calls.clear()
    button(page, "Answer").click()
    expect(tally(other)).to_have_text("6 of 6 rows answered by systemone:test")
    assert sorted(call.body["state"].split()[1] for call in model.calls) == ["3", "4", "5"]


def test_answers_and_figures_go_with_the_model_and_questions_that_gave_them(page):
    answered(page)
    other = page.context.new_page()
    other.goto(page.url)
    button(other, "colours.csv").click()
    column(page).first.click()
    press(page, "1", "2", "1", "ArrowDown", "2")
    button(page, "Teach").click()
    expect(tally(other)).to_contain_text("4 of 4 rows answered by systemone:test, as taught")
    expect(other.locator(".gain")).to_have_text(["100%", "0%"])
    column(other).last.click()
    press(other, "Backspace")
    expect(page.get_by_text("The labels have changed since these figures")).to_be_visible()

    models = page.locator(".table-view").get_by_role("combobox", name="Model")
    models.select_option("embed")
    expect(other.get_by_text("embed answers only choices, so not bright")).to_be_visible()
    expect(other.locator(".gain")).to_have_count(0)
    expect(button(other, "Download taught")).to_be_disabled()
    models.select_option("systemone:test")
    shows(other, "yes 80%", "yes 80%", "yes 80%", "not asked", "yes 80%", index=1)

    button(page, "Questions").click()
    page.get_by_role("dialog").get_by_label("Name").first.fill("hue")
    page.get_by_label("Options").fill("red = like a cherry\ngreen\ngrey")
    button(page, "Save").click()
    shows(other, "red label", "", "red label", "not asked", "")
    shows(other, "yes 80%", "yes 80%", "yes 80%", "not asked", "yes 80%", index=1)
    expect(other.get_by_text("“blue” is not an answer to hue")).to_be_visible()
    other.get_by_label("Change blue to").select_option("grey")
    shows(page, "red label", "grey label", "red label", "not asked", "")


def test_a_tab_that_missed_a_change_cannot_label(page, ui):
    opened(page)
    form = {"name": "colour", "type": "choice", "options": "red, blue"}
    changed = {"questions": [form | {"instructions": "Which colour is absent"}]}
    with client_of(ui) as http:
        address = f"/api/tables/{http.get('/api/tables').json()[0]['id']}"
        query = {"setup": http.get(address).json()["setup"]}
        assert http.post(f"{address}/settings", params=query, json=changed).is_success
    page.get_by_role("grid").press("1")
    expect(problem(page)).to_contain_text("was not saved. The question 'colour' was changed")
    expect(page.locator(".dock")).to_contain_text("Which colour is absent")
    shows(page, "", "", "", "not asked", "")


def test_questions_are_written_for_a_table_as_a_spreadsheet_saves_it(page, model):
    saved_by_excel = "\ufeffExport\r\n\r\nref;remark;Shade\r\n7;a red 60;RED\r\n8;a blue 80;\r\n"
    upload(page, "Open a table", "export.csv", saved_by_excel)
    form = page.get_by_role("dialog")
    expect(form.get_by_label("remark")).to_be_checked()
    expect(form.get_by_label("Name")).to_be_focused()
    page.keyboard.type("shade")
    press(page, "Enter")
    expect(problem(page)).to_have_text("'shade' needs at least two options, one to a line.")
    form.get_by_label("Options").fill(
        "\n".join(["red", "blue = of the sky", *"abcdefghij", "mauve"])
    )
    button(page, "Save").dblclick()
    expect(button(page, "Answer")).to_be_visible()
    shows(page, "red label", "")
    column(page).last.click()
    page.keyboard.type("mau")
    press(page, "Enter")
    shows(page, "red label", "mauve label")
    assert saved(page, "labels").read_bytes().decode("utf-8-sig").splitlines() == [
        "text,shade,decidedly_drawn",
        "a red 60,red,random",
        "a blue 80,mauve,random",
    ]
    button(page, "Answer").click()
    expect(tally(page)).to_contain_text("2 of 2")
    assert model.calls[0].body["questions"]["shade"]["criteria"]["blue"] == "of the sky"


def test_faults_are_told_in_the_page_s_own_words(page, model):
    for files, words in [
        ({"photo_png": "\x89PNG\0"}, "photo.png is not a table"),
        ({"bad_csv": "text,n\na,1\nb,2,3\n"}, "bad.csv, row 3: 3 cells under a header of 2"),
        ({"bare_csv": "text\n"}, "bare.csv has no rows"),
        ({"questions_yaml": QUESTIONS}, "Open a table first"),
    ]:
        drop(page, **files)
        expect(problem(page)).to_contain_text(words)
    answered_in_part = "text\nred 60\nrefused 1\n"
    opened(page, answered_in_part)
    button(page, "Answer").click()
    shows(page, "red 60%", "not asked")
    column(page).last.click()
    expect(page.locator(".dock")).to_contain_text("Not this one")
    expect(page.locator(".dock")).to_contain_text("start `decidedly ui` again")
    page.reload()
    assert "Not this one" in rows_of(saved(page, "table").read_text())[1]["decidedly_error"]
    model.reply = lambda call: (401, {"detail": "Who are you?"})
    button(page, "Answer").click()
    expect(problem(page)).to_contain_text("401")
    expect(problem(page)).to_contain_text("--key-env. To set that, start `decidedly ui` again")
    drop(page, questions_yaml="colour: {type: colour}")
    expect(problem(page)).to_contain_text("questions.yaml, question 'colour': its type is")
    shows(page, "red 60%", "not asked")


def test_a_table_deleted_in_one_tab_closes_in_the_other(page, data):
    opened(page)
    other = page.context.new_page()
    other.goto(page.url)
    other.on("dialog", lambda dialog: dialog.accept())
    button(other, "Delete colours.csv").click()
    expect(problem(page)).to_have_text("That table has been deleted.")
    expect(button(other, "Open a table")).to_be_focused()
    assert not list(data.glob("tables/*/*"))


def test_ten_thousand_rows_are_drawn_as_they_come_into_sight_even_on_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    opened(page, many_rows(10_000))
    page.get_by_role("grid").evaluate("(grid) => (grid.scrollTop = grid.scrollHeight / 2)")
    expect(page.get_by_role("gridcell", name="number 5002 ")).to_be_in_viewport()
    press(page, "End", "ArrowRight", "y")
    expect(page.locator("#table-cursor")).to_have_text(re.compile(r"yes\s*label"))
    expect(page.locator("#table-cursor")).to_be_in_viewport(ratio=0.9)
    expect(page.get_by_role("gridcell", name="number 9999 ")).to_be_in_viewport(ratio=0.9)
    assert page.get_by_role("row").count() < 40
    assert page.locator(".workbench").evaluate("(it) => it.scrollWidth <= it.clientWidth")
