"""The folders in which the Table view stores its tables."""

import json
import shutil
import stat

import pytest
from page_server import client_of, scripted_ui
from paths import SAMPLES

from decidedly.models.model import Model
from decidedly.running.store import store_path
from decidedly.web.page_models import PageModels
from decidedly.web.table.changes import SettingsChange, with_settings
from decidedly.web.table.downloads import DOWNLOADS
from decidedly.web.table.forms import QuestionForm
from decidedly.web.table.service import TableService
from decidedly.web.table.view import describe_table

TABLE_ID = "0123456789abcdef"
SERVER = "http://127.0.0.1:9"
# The journal's key for the sample's first row, as version 0.1 wrote it.
FIRST_ROW_KEY = "af6e5c0e2c5b44d11cf2fc40ae8f8fed"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("DECIDEDLY_DATA", str(tmp_path / "data"))
    return tmp_path / "data" / "tables"


@pytest.mark.parametrize(
    ("name", "connection", "setup", "answers_key"),
    [
        ("embed", Model(), "62818c8fa0019a39", "b5dae1639cf30080"),
        ("local:small", Model(), "08fd9c9966513193", "ed5481fc53b71dea"),
        ("local:small", Model(like_jev=True), "9a90bda6b3b13159", "92b1ed321eeb6012"),
        ("systemone:test", Model(base_url=SERVER), "8262b05873febd2e", "c97a81cbe4f5344a"),
        ("jev", Model(), "166511b68e3debc3", "b096149cd50bfc57"),
    ],
)
def test_answers_and_teachings_are_found_under_the_fingerprints_of_version_1(
    root, monkeypatch, name, connection, setup, answers_key
):
    monkeypatch.setenv("TYPESAFE_BASE_URL", SERVER)  # It is part of Jev's fingerprint.
    folder = shutil.copytree(SAMPLES / "table-v1", root / TABLE_ID)
    document = json.loads((folder / "work.json").read_text()) | {"model": name}
    (folder / "work.json").write_text(json.dumps(document))
    cells = {"pet_answer": "cat", "pet_probability": 0.75}
    journal = [{"format": "decidedly-journal", "version": 1}, [FIRST_ROW_KEY, cells]]
    (folder / f".answers-{answers_key}.journal").write_text("\n".join(map(json.dumps, journal)))

    snapshot = TableService(PageModels.of([name], connection)).snapshot(TABLE_ID)

    assert describe_table(snapshot)["answers"] == [
        [{"answer": "cat", "probability": 0.75}],
        None,
        None,
    ]
    assert (snapshot.setup, snapshot.labels_fingerprint) == (setup, "f69fcc25e627a54e")


def test_a_taught_table_of_version_1_opens_whole_and_outlasts_a_renaming(root):
    shutil.copytree(SAMPLES / "table-v1-taught", root / TABLE_ID)
    tables = TableService(PageModels.of(["embed"], Model()))
    opened = tables.snapshot(TABLE_ID)
    pet, loud = (QuestionForm.of(*entry) for entry in opened.document.questions.items())
    # `pet` was once `animal`, and version 1 left a copy of its labels under that name.
    animal = QuestionForm(name="animal", type="choice", instructions="Not?", options="cat, dog")
    change = SettingsChange(questions=[pet.model_copy(update={"name": "kind"}), loud, animal])
    before = describe_table(opened)
    tables.update(TABLE_ID, opened.setup, lambda snapshot: with_settings(snapshot, change)[0])
    after = describe_table(tables.snapshot(TABLE_ID))

    for table in (before, after):
        first, second, *_ = table["questions"]
        assert list(first["labels"].values()) == ["cat", "dog", "cat", "dog", "dog"]
        assert list(second["labels"].values()) == ["no", "yes", "no", "yes"]
        assert table["answers"][6][:2] == [
            {"answer": "dog", "probability": 0.5908},
            {"answer": "yes", "probability": 0.5627},
        ]
        [figures] = first["teachings"][0]["rounds"]
        assert (figures["before"]["correct"], figures["counted_on"]) == (5, "all labels")
        assert (table["taught"], table["relabelled"], figures["worse"]) == (True, False, True)
    assert after["questions"][2]["labels"] == {}
    taught = json.loads(DOWNLOADS["taught"](tables.snapshot(TABLE_ID)).content)
    assert list(taught["questions"]) == ["kind", "loud"]


def test_only_the_owner_can_read_a_table_its_labels_its_answers_and_what_it_taught(root):
    root.mkdir(parents=True)
    root.chmod(0o755)  # as a restored backup might leave it
    table = b"text,pet\nIt purrs,cat\nIt barks,dog\nIt mews,cat\nIt growls,dog\n"
    form = {"name": "pet", "type": "choice", "instructions": "Which pet?", "options": "cat, dog"}
    with scripted_ui() as ui, client_of(ui) as http:
        table_id = http.post("/api/tables?name=pets.csv", content=table).json()["id"]
        address = f"/api/tables/{table_id}"
        for route in ("settings", "jobs/teaching", "jobs/answering"):
            query = {"setup": http.get(address).json()["setup"]}
            body = {"questions": [form]}
            http.post(f"{address}/{route}", params=query, json=body).raise_for_status()

    files = [path for path in (root / table_id).iterdir() if path.stat().st_size]
    assert sorted(path.suffix for path in files) == [".csv", ".json", ".json"]
    files.append(store_path())
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    assert {stat.S_IMODE(path.stat().st_mode) for path in (root, root / table_id)} == {0o700}


@pytest.mark.parametrize(
    ("source", "rows", "column", "second_text"),
    [
        ("id,text\n1,a\n2,b\n3,c\n", 3, "text", "b"),
        ("Feedback\nSlow\nText\nGood\nBad\n\nFine\n", 3, "Text", "Bad"),
        ("Export,,\n,,\nID,Message,Amount\n1,Late,2\n2,Fine,3\n", 3, "Export", "1"),
        ('id\ttext\n1\t"Big\n2\tIt is 15"\n3\tFine\n', 2, "text", "Fine"),
    ],
)
def test_a_table_of_version_1_is_read_as_it_was_when_it_was_labelled(
    root, source, rows, column, second_text
):
    folder = shutil.copytree(SAMPLES / "table-v1", root / TABLE_ID)
    (folder / "source.csv").write_text(source)
    document = json.loads((folder / "work.json").read_text())
    document |= {"rows": rows, "text_columns": [column]}
    (folder / "work.json").write_text(json.dumps(document))

    snapshot = TableService(PageModels.of(["embed"], Model())).snapshot(TABLE_ID)

    assert (len(snapshot.rows), snapshot.texts.of(snapshot.rows[1])) == (rows, second_text)
