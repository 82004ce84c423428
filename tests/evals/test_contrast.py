import re

import pytest
from exams import saved
from paths import SAMPLES


def test_the_published_palette_has_a_minimum_of_10_85(cli, shared):
    notes = " ".join(shared("README.md").read_text().split())
    found = re.search(r"For (classic.*?) the inks are (.*?) and the grounds (.*?)\.", notes)
    names, inks, grounds = found[1].split(", "), found[2].split(), found[3].split()
    themes = {n: {"ink": i, "ground": g} for n, i, g in zip(names, inks, grounds, strict=True)}
    outcome = cli("contrast", saved("palette.json", themes))
    assert outcome.status == 0
    assert "Lowest: 10.85, amethyst on jade." in outcome.out


def test_the_gate_fails_below_seven_unless_lowered(cli):
    outcome = cli("contrast", SAMPLES / "palette-v1.json", "--json")
    assert outcome.status == 1
    assert outcome.json["ratios"]["white"]["black"] == pytest.approx(21)
    assert outcome.json["minimum"] == pytest.approx(4.62, abs=0.005)
    assert cli("contrast", SAMPLES / "palette-v1.json", "--min", 4.5).status == 0


def test_a_failing_ratio_is_marked_and_not_rounded_up(cli):
    palette = saved("p.json", {"inks": ["#777"], "grounds": ["#fff"]})  # 4.478
    assert "4.47 ✗" in cli("contrast", palette, "--min", 4.48).out


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("inks: {a: red}\ngrounds: {b: '#000'}", "'red'"),
        ("inks:\n  a: #fff\ngrounds: {b: '#000'}", "quotes"),
        ("inks: {a: '#fff'}", "grounds"),
        ("[]", "not a palette"),
    ],
)
def test_a_bad_palette_gets_one_line(cli, text, words):
    assert cli("contrast", saved("p.yaml", text)).refuses("p.yaml", words)
