"""Parquet and JSON tables keep their types, and a layout that is not rows is refused."""

import datetime
import io
import json
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tickets import asking, reader

from decidedly.tables.output import TableOutput
from decidedly.tables.reading import read_table
from decidedly.tables.table import TableFile

TYPED = pa.table(
    {
        "id": pa.array([7, None], pa.int16()),
        "text": ["tech!", "sales"],
        "code": pa.array(["007", "08"]).dictionary_encode(),
        "at": pa.array([1, 2], pa.timestamp("ns", "UTC")),
        "day": [datetime.date(2026, 5, 1), None],
        "price": [Decimal("1.50"), Decimal("0.25")],
        "ratio": [float("nan"), 0.5],
        "about": [{"tags": ["a"]}, None],
    },
    metadata={"made by": "someone"},
)
ASK = ["ask", "--input", "in.parquet", "--yes-no", "urgent=So?"]


def parquet_of(table, **options):
    file = io.BytesIO()
    pq.write_table(table, file, **options)
    return file.getvalue()


def test_a_parquet_files_own_columns_come_back_exactly(cli, serve):
    Path("in.parquet").write_bytes(parquet_of(TYPED))
    assert cli(*ASK, "--output", "out.parquet", *serve(reader).flags).status == 0
    output = pq.read_table("out.parquet")
    own = output.select(TYPED.column_names)
    assert own.schema.equals(pq.read_schema("in.parquet"), check_metadata=True)
    assert own.drop_columns("ratio").equals(TYPED.drop_columns("ratio"))
    assert output["urgent_answer"].to_pylist() == ["yes", "no"]
    assert output["urgent_probability"].to_pylist() == [0.9, 0.8]
    assert output["decidedly_error"].type == pa.string()


def test_json_gets_text_for_the_types_that_it_lacks(cli, serve):
    Path("in.parquet").write_bytes(parquet_of(TYPED))
    cli(*ASK, "--output", "out.json", *serve(reader).flags)
    first, second = json.loads(Path("out.json").read_text())
    kept = [first[name] for name in ("id", "code", "day", "price", "ratio", "about")]
    assert kept == [7, "007", "2026-05-01", "1.50", None, {"tags": ["a"]}]
    assert second["urgent_answer"] == "no"


@pytest.mark.parametrize("step", [1, 7, 1500])
def test_answers_stay_with_their_rows_across_batches_and_gaps(step):
    content = parquet_of(pa.table({"n": range(9000)}), row_group_size=700)
    table = read_table(TableFile("upload.parquet", content))
    rows = list(table.rows())[::step]
    output = TableOutput(table, ["same"], Path("out.parquet"))
    written = output.content((row, {"same": row.values["n"]}) for row in rows)
    columns = pq.read_table(io.BytesIO(written)).to_pydict()
    assert columns["n"] == columns["same"] == list(range(0, 9000, step))


def test_a_columns_type_is_one_that_holds_all_its_values():
    rows = [{"text": "a", "late": None, "number": 1, "mixed": 1, "tags": []}] * 1100
    rows += [{"text": "b", "late": 2, "number": 0.5, "mixed": "x", "tags": ["t"], "o": {"k": 1}}]
    table = read_table(TableFile("upload.json", json.dumps(rows).encode()))
    output = TableOutput(table, [], Path("out.parquet"), errors=False)
    written = output.content((row, {}) for row in table.rows())
    first, *_, last = pq.read_table(io.BytesIO(written)).to_pylist()
    assert first == rows[0] | {"mixed": "1", "o": None}
    assert last == rows[-1] | {"o": '{"k": 1}'}


@pytest.mark.parametrize(
    "content",
    [
        {"text": {"0": "tech", "1": "sales"}, "id": {"0": 1, "1": 2}},
        {"0": {"text": "tech"}, "1": {"text": "sales"}},
        {"text": ["tech", "sales"]},
        {"columns": ["text"], "index": [0], "data": [["tech"]]},
        {"count": 1, "data": [{"text": "tech"}]},
    ],
    ids=json.dumps,
)
@pytest.mark.parametrize("indent", [None, 2])
def test_a_table_in_one_object_is_not_taken_for_a_row(cli, serve, content, indent):
    command = asking(json.dumps(content, indent=indent), "in.json")
    assert cli(*command, *serve(reader).flags).refuses("in.json", 'orient="records"')


def test_a_state_among_other_columns_is_not_taken_for_the_text(cli, serve):
    flags = serve(reader).flags
    address = asking('{"id": 1, "state": "CA", "body": "tech"}', "in.jsonl")
    assert cli(*address, *flags).refuses("no column 'text'", "--text-column")
    assert cli(*asking('{"id": 1, "state": "tech"}', "in.jsonl"), *flags).status == 0


def test_a_damaged_parquet_file_is_named(cli, serve):
    Path("in.parquet").write_bytes(parquet_of(TYPED)[:-20])
    assert cli(*ASK, *serve(reader).flags).refuses("in.parquet cannot be read as Parquet")
