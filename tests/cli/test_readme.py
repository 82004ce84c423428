"""The README's examples run as they are written, and show what it says that they show."""

import re
import shlex
from pathlib import Path

import pytest
from paths import ROOT

from decidedly.models.built_in import BUILT_IN

README = (ROOT / "README.md").read_text(encoding="utf-8")
CONSOLE = "".join(re.findall(r"^```console\n(.*?)^```", README, re.DOTALL | re.MULTILINE))
EXAMPLES = [example.split("\n", 1) for example in CONSOLE.split("$ decidedly ")[1:]]
[PROGRAM] = re.findall(r"^```python\n(.*?)^```", README, re.DOTALL | re.MULTILINE)


def words(text):
    """Leave out figures, which another kind of CPU may round differently."""
    return " ".join(word for word in text.split() if not re.search(r"\d", word))


def run_examples(cli, capsys):
    """Yield each command with the lines that the README shows, and what it really printed."""
    Path("examples").symlink_to(ROOT / "examples")
    for command, shown in EXAMPLES:
        outcome = cli(*shlex.split(command))
        assert outcome.status == 0, outcome.err
        yield command, shown.splitlines(), outcome.out + outcome.err
    exec(PROGRAM, {})
    assert capsys.readouterr().out == PROGRAM.rpartition("# ")[2]


def test_every_example_runs_on_the_small_model(cli, capsys, monkeypatch):
    for size in ("medium", "xlarge"):
        monkeypatch.setitem(BUILT_IN, size, BUILT_IN["small"])
    for command, shown, printed in run_examples(cli, capsys):
        needs_no_judge = "taught.json" in command
        for line in shown:
            assert (words(line) if needs_no_judge else line.split()[0]) in words(printed), command


@pytest.mark.slow
def test_every_example_is_right_on_the_default_models(cli, capsys, monkeypatch):
    monkeypatch.delenv("DECIDEDLY_CACHE")
    for command, shown, printed in run_examples(cli, capsys):
        for line in shown:
            assert words(line) in words(printed), command


def test_every_link_in_the_manual_leads_somewhere():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                slugs = [
                    re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings
                ]
                assert anchor in slugs, (page.name, path, anchor)
