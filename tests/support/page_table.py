"""A scripted model for the Table view, and the things that a user does there."""

import base64
import csv
import io
import re
from pathlib import Path

from loopback import system_one
from page_browser import button
from paths import SAMPLES
from playwright.sync_api import expect

STORED = SAMPLES / "table-v1"
MARKUP = "<img src=x onerror=alert(1)> red 70"
# Each text names its colour, and the probability that the scripted model gives to it.
TABLE = f"id,text\n01,red 90\n02,blue 55\n03,{MARKUP}\n04,\n05,blue 99\n"
QUESTIONS = """
colour: {type: choice, instructions: "Which colour?", criteria: [red, blue]}
bright: {type: noul, instructions: "Is it bright?"}
"""


def by_the_text(call):
    *_, colour, percent = call.body["state"].split()
    if colour == "refused":
        return 400, {"detail": "Not this one"}
    return system_one(
        call.body,
        noul=lambda question: 0.8,
        weight=lambda question, option: int(percent) if option == colour else 100 - int(percent),
    )


def many_rows(count):
    return "text\n" + "".join(f"number {n} red {51 + n % 49}\n" for n in range(count))


def drop(page, **files):
    """Drop texts or bytes as files. An underscore in a name stands for its dot."""
    script = """(target, files) => {
        const dataTransfer = new DataTransfer();
        for (const [name, bytes] of files) {
            const content = Uint8Array.from(atob(bytes), (byte) => byte.charCodeAt(0));
            dataTransfer.items.add(new File([content], name));
        }
        target.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    named = []
    for name, content in files.items():
        as_bytes = content.encode() if isinstance(content, str) else content
        named.append([name.replace("_", "."), base64.b64encode(as_bytes).decode()])
    page.locator(".drop-target").evaluate(script, named)


def opened(page, table=TABLE, questions=QUESTIONS):
    drop(page, colours_csv=table, questions_yaml=questions)
    expect(tally(page)).to_contain_text("answered by")


def answered(page, table=TABLE):
    opened(page, table)
    button(page, "Answer").click()
    expect(tally(page)).to_contain_text(re.compile(r"^(\d+) of \1 rows"))


def tally(page):
    return page.locator(".table-view .tally")


def problem(page):
    return page.locator(".table-view .problem")


def column(page, index=0):
    return page.locator(f".grid [data-column='{index}']")


def shows(page, *cells, index=0):
    """Each cell is an answer with its probability, or a label with the word "label"."""
    patterns = [re.compile("^" + cell.replace(" ", r"\s*") + "$") for cell in cells]
    expect(column(page, index)).to_have_text(patterns)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page, kind):
    with page.expect_download() as download:
        button(page, f"Download {kind}").click()
    download.value.save_as(path := Path(download.value.suggested_filename))
    return path


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def edit_question(page, number=0, **fields):
    """Fill in fields of one question on the open form, by their labels."""
    question = page.get_by_role("group", name=f"Question {number + 1}")
    for label, value in fields.items():
        question.get_by_label(label).fill(value)


def save_questions(page):
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def label(page, row, *keys, index=0):
    column(page, index).nth(row).click()
    press(page, *keys)
