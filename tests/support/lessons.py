"""The bundled tickets, and ways to teach on them quickly."""

import csv
from pathlib import Path

import pytest
import yaml
from exams import saved
from paths import EXAMPLES

from decidedly.hub.revisions import DEFAULT_ENCODER

QUESTIONS = yaml.safe_load((EXAMPLES / "tickets.yaml").read_text("utf-8"))
TEAM = {"team": QUESTIONS["team"]}
with (EXAMPLES / "tickets.csv").open(encoding="utf-8", newline="") as file:
    TICKETS = list(csv.DictReader(file))
UNSEEN = {
    "The kettle leaks and I want a refund": ("faults", "yes"),
    "Where has my parcel got to?": ("delivery", "no"),
    "My password is not accepted": ("account", "no"),
    "Please send last month's invoice": ("billing", "no"),
}


@pytest.fixture
def forgetful(tmp_path, monkeypatch):
    """Nothing is remembered from another test, and no large encoder is fetched."""
    monkeypatch.setattr("decidedly.models.versions.LARGE_ENCODER", DEFAULT_ENCODER)
    monkeypatch.setenv("DECIDEDLY_DATA", str(tmp_path / "data"))


def table(rows, name="cases.csv"):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return name


def teaching(rows, questions=TEAM, model=("--model", "embed")):
    files = ["--questions", saved("q.json", questions), "--cases", table(rows)]
    return ["teach", *files, "--output", "taught.json", *model]
