"""How the Table view copes with 10,000 answered rows of three questions, in Chromium.

    python benchmarks/scrolling.py

The answers are made up and stored beforehand, so no model runs. Each frame scrolls by a wheel's
notch, or jumps so far that every row in sight is new. Drawing runs from the scroll event to the
end of layout; a frame at 60 Hz has 16.7 ms.
"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import quantiles

from decidedly.models.model import Model
from decidedly.tables.table import TableFile
from decidedly.tasks.ask.answering import Answered
from decidedly.tasks.ask.question_set import parse_questions
from decidedly.web.page_models import PageModels
from decidedly.web.table.answers import TableAnswers
from decidedly.web.table.changes import new_document
from decidedly.web.table.snapshot import EMBED, TableSnapshot
from decidedly.web.table.storage import store_table

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from page_browser import button, chromium
from page_server import running_ui

ROWS, FRAMES = 10_000, 200
WORDS = ["parcel", "late", "refund", "please", "charged", "twice", "broken", "my", "the", "order"]
QUESTIONS = {
    name: {"type": "choice", "instructions": name, "criteria": WORDS[:6]} for name in "abc"
}
SCROLL = """async (grid, [stride, count]) => {
    const work = [], frames = [];
    for (let frame = 1; frame <= count; frame++) {
        frames.push(await new Promise(requestAnimationFrame));
        const started = performance.now();
        grid.scrollTop = frame * stride;
        grid.dispatchEvent(new Event("scroll"));
        await null; // the page draws in a microtask
        const { left, bottom } = grid.getBoundingClientRect();
        work.push(performance.now() - started);
        const lowest = document.elementFromPoint(left + 80, bottom - 20);
        if (!lowest.closest("[data-row]")) throw new Error(`Frame ${frame} has a gap.`);
    }
    return [work, frames.slice(1).map((time, index) => time - frames[index])];
}"""


def store_answered_table():
    """Store a table of random texts, with a random answer to each question."""
    chance = random.Random(0)
    texts = (f"{n} {' '.join(chance.choices(WORDS, k=chance.randint(5, 60)))}" for n in range(ROWS))
    content, asked = "\n".join(["text", *texts]).encode(), parse_questions(QUESTIONS)
    file = TableFile("rows.csv", content)
    folder, _ = store_table(file, None, lambda table: new_document(table, EMBED, asked))
    snapshot = TableSnapshot(
        folder, folder.read_document(), PageModels.of(["local:small"], Model())
    )

    def any_answer():
        probability = round(chance.random(), 4)
        return Answered(value=chance.choice(WORDS[:6]), probability=probability, probabilities={})

    with TableAnswers.open(snapshot) as answers:
        for name in asked:
            answers.put(name, None, {key: any_answer() for key in snapshot.text_keys})


def spread(times):
    """Return the median and the 95th percentile of some times in milliseconds."""
    cuts = quantiles(times, n=20)
    return f"p50 {cuts[9]:.1f} ms, p95 {cuts[18]:.1f} ms"


with tempfile.TemporaryDirectory() as data:
    os.environ["DECIDEDLY_DATA"] = data
    store_answered_table()
    with running_ui() as ui, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(f"{ui.url}#table")
        button(page, "rows.csv").wait_for()
        started = time.perf_counter()
        button(page, "rows.csv").click()
        page.get_by_text(f"{ROWS:,} of {ROWS:,} rows").wait_for()
        print(f"opening {ROWS:,} rows: {time.perf_counter() - started:.1f} s")
        button(page, "Sort by doubt").click()
        for name, stride in (("wheel", 100), ("jumps", 2000)):
            work, frames = page.get_by_role("grid").evaluate(SCROLL, [stride, FRAMES])
            print(f"{name}: drawing {spread(work)}; between frames {spread(frames)}")
