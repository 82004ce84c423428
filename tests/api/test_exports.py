"""The package exports what the manual says, and nothing that it does not."""

import re

from paths import ROOT

import decidedly


def test_every_export_exists_and_is_in_the_manual():
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"`(\w+)[`(]", page))
    for name in decidedly.__all__:
        assert getattr(decidedly, name).__doc__, name
        assert name.removesuffix("_async") in documented


def test_every_name_that_the_manual_calls_is_exported():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        called = re.findall(r"\bdecidedly\.(\w+)\(", page.read_text(encoding="utf-8"))
        assert set(called) <= set(decidedly.__all__), page.name
