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
from decidedly.web.table.service import TableService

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
    root, name, connection, setup, answers_key
):
    folder = shutil.copytree(SAMPLES / "table-v1", root / TABLE_ID)
    document = json.loads((folder / "work.json").read_text()) | {"model": name}
    (folder / "work.json").write_text(json.dumps(document))
    cells = {"pet_answer": "cat", "pet_probability": 0.75}
    journal = [{"format": "decidedly-journal", "version": 1}, [FIRST_ROW_KEY, cells]]
    (folder / f".answers-{answers_key}.journal").write_text("\n".join(map(json.dumps, journal)))

    snapshot = TableService(PageModels.of([name], connection)).snapshot(TABLE_ID)

    assert snapshot.read_answers() == [cells, None, None]
    assert snapshot.taught_path_for("abc").name == f"taught-{setup}-6cc43f858fbb7633.json"
    assert snapshot.labels_fingerprint == "f69fcc25e627a54e"


def test_only_the_owner_can_read_a_table_its_labels_its_answers_and_what_it_taught(root):
    root.mkdir(parents=True)
    root.chmod(0o755)  # as a restored backup might leave it
    table = b"text,pet\nIt purrs,cat\nIt barks,dog\nIt mews,cat\nIt growls,dog\n"
    questions = b"pet: {type: choice, instructions: Which pet, criteria: [cat, dog]}"
    with scripted_ui() as ui, client_of(ui) as http:
        table_id = http.post("/api/tables?name=pets.csv", content=table).json()["id"]
        address = f"/api/tables/{table_id}"
        for route, content in [
            ("questions", questions),
            ("jobs/teaching", b""),
            ("jobs/answering", b""),
        ]:
            query = {"name": "q.yaml", "setup": http.get(address).json()["setup"]}
            http.post(f"{address}/{route}", params=query, content=content).raise_for_status()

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
