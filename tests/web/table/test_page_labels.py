"""The Table view keeps what people label: through edits, new files, downloads and outages."""

import io
import json
import re

import openpyxl
from exams import made_up_word
from loopback import system_one
from page_browser import button, upload
from page_table import (
    QUESTIONS,
    TABLE,
    answered,
    drop,
    edit_question,
    label,
    many_rows,
    opened,
    press,
    problem,
    rows_of,
    save_questions,
    saved,
    shows,
    tally,
)
from playwright.sync_api import expect
from tickets import TAGS, tagger

COLOUR = QUESTIONS.splitlines()[1]


def notice(page):
    return page.locator(".table-view .news")


def test_a_longer_file_takes_over_the_questions_labels_and_answers(page, model):
    answered(page, "text,colour\nred 90,\nblue 55,red\nred 70,red\n")
    label(page, 0, "2", "2", "2")
    drop(page, longer_csv="text,colour\nblue 60,\nred 70,red\nblue 55,blue\nred 90,\nred 51,\n")
    expect(notice(page)).to_contain_text("2 labels were carried over from the earlier colours.csv")
    shows(page, "", "blue label", "blue label", "blue label", "")
    model.calls.clear()
    button(page, "Answer").click()
    expect(tally(page)).to_contain_text("5 of 5")
    assert sorted(call.body["state"] for call in model.calls) == ["blue 60", "red 51"]
    drop(page, other_csv="text\nred 90\nall\nelse\ndiffers\n")
    expect(page.get_by_role("dialog").get_by_label("Name")).to_have_value("")


def test_the_downloads_can_be_dropped_back_in_once_the_table_is_gone(page):
    page.on("dialog", lambda dialog: dialog.accept())
    answered(page)
    label(page, 0, "1", "2", "1", "ArrowDown", "2")
    button(page, "Teach").click()
    expect(tally(page)).to_contain_text("as taught")
    labels, taught = (saved(page, kind).read_text() for kind in ("labels", "taught"))
    label(page, 0, "2", "Backspace")
    drop(page, mine_csv=labels)
    expect(notice(page)).to_contain_text("Took 1 new label from mine.csv. Replaced 1 label.")
    shows(page, "red label", "blue label", "red label", "not asked", "blue label")

    page.get_by_role("button", name="Tables").click()
    button(page, "Delete colours.csv").click()
    expect(button(page, "colours.csv")).to_have_count(0)
    drop(page, colours_csv=TABLE, labels_csv=labels, taught_json=taught)
    shows(page, "red label", "blue label", "red label", "not asked", "blue label")
    expect(notice(page)).to_contain_text("now answers as taught.json was taught")
    assert saved(page, "taught").read_text() == taught
    drop(page, taught_json=taught.replace("Which", "What"))
    expect(problem(page)).to_contain_text("taught.json is damaged")


def test_a_workbook_is_read_as_the_user_says_and_comes_back_with_its_own_columns(page):
    workbook = openpyxl.Workbook()
    workbook.active.append(["text"])
    workbook.active.append(["red 60"])
    sheet = workbook.create_sheet("Tickets")
    for row in (["Colour", "text", "bright_yes"], ["RED", "blue 80", 7], [None, "red 90", 8]):
        sheet.append(row)
    workbook.save(content := io.BytesIO())
    drop(page, book_xlsx=content.getvalue(), questions_yaml=QUESTIONS)
    expect(problem(page)).to_contain_text("Choose one with “sheet”")
    page.get_by_role("dialog").get_by_label("sheet").select_option("Tickets")
    button(page, "Read").click()
    shows(page, "red label", "")
    label(page, 0, "2")

    downloaded = openpyxl.load_workbook(saved(page, "table"))
    header, first, _ = downloaded["Tickets"].values
    assert (header[:3], first[:3]) == (("Colour", "text", "bright_yes"), ("RED", "blue 80", 7))
    assert (first[header.index("colour_label")], len(downloaded.sheetnames)) == ("blue", 2)

    for title, cells in (("Sheet", [""]), ("Tickets", ["blue label", ""])):
        page.get_by_title("Change how the file is read").click()
        page.get_by_role("dialog").get_by_label("sheet").select_option(title)
        button(page, "Read").click()
        expect(button(page, f"sheet {title}, header in row 1")).to_be_visible()
        shows(page, *cells)


def test_a_misread_file_is_read_again_before_any_question_is_written(page):
    upload(page, "Open a table", "notes.csv", "one;two\nname;text\nAda;red 60\n")
    button(page, "Read it another way").click()
    reading = page.get_by_role("dialog", name="Reading")
    expect(reading.get_by_label("separator")).to_have_value("semicolon")
    reading.get_by_label("separator").select_option("none")
    reading.get_by_label("header row").fill("2")
    button(page, "Read").click()
    expect(page.get_by_text("Read as 1 row: one column, header in row 2")).to_be_visible()
    button(page, "Cancel").click()
    page.get_by_role("button", name="Tables").click()
    expect(button(page, "notes.csv")).to_have_count(1)


def test_labels_and_answers_follow_a_question_and_an_option_that_are_renamed(page, model):
    answered(page, "text,bright\nred 90,no\nblue 55,\n")
    label(page, 0, "1", "2")
    button(page, "Questions").click()
    edit_question(page, 0, Name="hue")
    edit_question(page, 1, Name="light")
    button(page, "Add a question").click()
    edit_question(page, 2, Name="bright", Asks="Is it clever?")
    page.get_by_label("Kind").last.select_option("Yes or no")
    save_questions(page)
    shows(page, "red label", "blue label")
    shows(page, "no label", "yes 80%", index=1)
    shows(page, "", "", index=2)
    model.calls.clear()
    button(page, "Answer").click()
    shows(page, "yes 80%", "yes 80%", index=2)
    assert {name for call in model.calls for name in call.body["questions"]} == {"bright"}

    button(page, "Questions").click()
    edit_question(page, 0, Options="Red\n<=100")
    save_questions(page)
    shows(page, "Red label", "<=100 label")
    expect(notice(page)).to_contain_text("that said 'blue' now say '<=100'")


def test_neither_a_file_of_questions_nor_escape_loses_what_is_on_the_form(page):
    opened(page)
    button(page, "Questions").click()
    edit_question(page, 0, Asks="Which hue?")
    press(page, "Escape", "Escape")
    expect(problem(page)).to_contain_text("not saved")
    upload(page, "Load a file", "more.yaml", "dark: {type: noul, instructions: Is it dark}")
    expect(page.get_by_text("From the file.")).to_be_visible()
    save_questions(page)
    expect(page.get_by_role("columnheader")).to_have_text(
        ["Row", "text", "colour", "bright", "dark"]
    )
    expect(page.locator(".dock")).to_contain_text("Which hue?")
    drop(page, questions_yaml=COLOUR)
    expect(page.get_by_text("It replaces colour")).to_be_visible()
    button(page, "Cancel").click()
    expect(page.locator(".dock")).to_contain_text("Which hue?")


def test_labels_that_fail_to_save_are_all_named_kept_and_sent_again(page):
    opened(page)
    page.route("**/label", lambda route: route.abort())
    label(page, 0, "2", "1", "2")
    expect(problem(page)).to_contain_text("rows 2, 3 and 4 are not saved yet")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    shows(page, "blue label", "red label", "blue label", "not asked", "")
    page.unroute("**/label")
    expect(problem(page)).to_have_count(0)
    labels = rows_of(saved(page, "labels").read_text())
    assert [row["colour"] for row in labels] == ["blue", "red", "blue"]


def test_accuracy_rests_on_the_random_rows_and_teaching_pays_for_no_answer_again(page, model):
    table = many_rows(200).replace("0 red", "0 blue")
    answered(page, re.sub(r"number (\d+)", lambda found: made_up_word(found[1]), table))
    button(page, "Sort by doubt").click()
    expect(page.locator(".grid [aria-rowindex='3'] .number")).to_contain_text("random")
    press(page, *["Enter"] * 40)
    heading = page.get_by_role("region", name="colour").get_by_role("heading")
    labels = rows_of(saved(page, "labels").read_text())
    random = sum(row["decidedly_drawn"] == "random" for row in labels)
    assert (len(labels), 20 <= random <= 26) == (40, True)
    expect(heading).to_contain_text(f"40 labels, {random} random")
    model.calls.clear()
    button(page, "Teach").click()
    expect(tally(page)).to_contain_text("200 of 200 rows answered by systemone:test, as taught")
    expect(tally(page)).not_to_contain_text("before this teaching")
    assert {call.body["state"] for call in model.calls} <= {row["text"] for row in labels}
    expect(page.locator(".gains")).to_contain_text(re.compile(rf"\d+ of {random} random rows"))


def test_a_teaching_that_is_worse_than_none_is_used_only_at_the_user_s_word(page, data):
    answered(page)
    label(page, 0, "1", "2", "1", "ArrowDown", "2")
    button(page, "Teach").click()
    expect(tally(page)).to_contain_text("as taught")
    [path] = data.glob("tables/*/work.json")
    document = json.loads(path.read_text())
    worse = {"evidence": ["probabilities"], "after": {"n": 4, "correct": 1}, "in_use": False}
    document["rounds"][0]["questions"]["colour"] |= worse
    path.write_text(json.dumps(document))
    page.reload()
    expect(page.get_by_text("did worse than the untaught model")).to_contain_text("not used")
    expect(tally(page)).to_have_text(re.compile(r"^4 of 4 rows answered by systemone:test ·"))
    button(page, "Use it anyway").click()
    expect(tally(page)).to_contain_text("as taught")


def test_ten_is_typed_as_one_label_and_so_is_one(page):
    scale = f"mark: {{type: score, instructions: How good, criteria: {list(range(1, 11))}}}"
    opened(page, many_rows(4), scale)
    label(page, 0, "1", "0", "7", "1", "Enter")
    shows(page, "10 label", "7 label", "1 label", "")


def test_among_77_options_the_digits_offer_the_likeliest_and_arrows_move(page, model):
    options = [f"a_card_payment_that_was_not_known_{chr(97 + n // 9)}{n % 9}" for n in range(77)]
    favourites = {options[70]: 500, options[40]: 300}
    model.reply = lambda call: system_one(
        call.body, weight=lambda question, option: favourites.get(option, 1)
    )
    opened(page, many_rows(3), json.dumps({"intent": {"type": "choice", "criteria": options}}))
    button(page, "Answer").click()
    expect(tally(page)).to_contain_text("3 of 3")
    label(page, 0, "2")
    page.keyboard.type("known c")
    press(page, "ArrowDown", "ArrowDown", "ArrowUp", "Enter")
    shows(page, f"{options[40]} label", f"{options[19]} label", f"{options[70]} 57%")
    overflows = "(cells) => cells.map((cell) => cell.scrollWidth - cell.clientWidth)"
    assert page.locator(".grid .value").evaluate_all(overflows) == [0, 0, 0]


def test_tags_are_answered_toggled_and_evaluated_from_both_downloads(page, model, cli):
    model.reply = tagger
    opened(page, "text\nlate and rude\nbroken\nfine\n", json.dumps(TAGS))
    button(page, "Answer").click()
    shows(page, "late, rude 80%", "broken 80%", "no tags 80%")
    label(page, 0, "1", "2", "Enter", "Enter")
    shows(page, "broken, rude label", "broken label", "no tags 80%")
    questions = saved(page, "questions")
    for cases in (saved(page, "table"), saved(page, "labels")):
        files = ["--questions", questions, "--cases", cases]
        figures = cli("eval", "questions", *files, *model.flags, "--json").json["overall"]
        assert (figures["n"], figures["correct"]) == (2, 1)
    button(page, "Questions").click()
    edit_question(page, **{"Tags, one to a line": "late\ndamaged\nrude"})
    save_questions(page)
    shows(page, "damaged, rude label", "damaged label", "")
