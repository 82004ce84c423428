"""How long the page takes to draw each step of a 500-step trace, in Chromium.

    python benchmarks/scrubbing.py [TRACE]

The trace's events are repeated until there are 500. With no TRACE, talk on local:small makes one.
A step's time runs from the slider's input to the end of layout; a frame at 60 Hz has 16.7 ms.
"""

import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path
from statistics import quantiles

import decidedly

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from page_browser import chromium, go_to
from page_server import running_ui

STEPS = 500
SCRUB = """async (slider) => {
    const work = [], frames = [];
    for (let step = 1; step <= slider.max; step++) {
        frames.push(await new Promise(requestAnimationFrame));
        const started = performance.now();
        slider.value = step;
        slider.dispatchEvent(new Event("input"));
        await null; // the page draws in a microtask
        document.body.offsetHeight;
        work.push(performance.now() - started);
        const shown = slider.closest("section").textContent;
        if (!shown.startsWith(`Step ${step} of`)) throw new Error(`Step ${step} was not drawn.`);
    }
    return [work, frames.slice(1).map((time, index) => time - frames[index])];
}"""

with tempfile.TemporaryDirectory() as folder:
    source, long = Path(sys.argv[1] if sys.argv[1:] else f"{folder}/run"), Path(folder, "long")
    if not sys.argv[1:]:
        decidedly.talk("What is the capital of France?", model="local:small", trace=source)
    first, *middle, last = source.read_bytes().splitlines(keepends=True)
    long.write_bytes(b"".join([first, *islice(cycle(middle), STEPS - 2), last]))
    with running_ui() as ui, chromium() as browser:
        page = browser.new_page()
        page.goto(ui.url)
        go_to(page, "trace")
        page.locator(".trace-view input[type=file]").set_input_files(long)
        work, frames = page.get_by_role("slider").evaluate(SCRUB)
    print(f"{len(work)} steps, {long.stat().st_size / 1e6:.1f} MB")
    for name, times in (("drawing a step", work), ("between frames", frames)):
        cuts = quantiles(times, n=20)
        print(f"{name}: p50 {cuts[9]:.1f} ms, p95 {cuts[18]:.1f} ms, longest {max(times):.1f} ms")
