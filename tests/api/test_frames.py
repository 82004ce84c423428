"""A DataFrame comes back as the same kind of DataFrame, with answers in the right rows."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from tickets import ADDED, QUESTIONS, reader

import decidedly
from decidedly.tables.frames import as_frame, with_columns


@pytest.fixture
def server(serve):
    return serve(reader)


@pytest.fixture
def ask_many(server):
    model = decidedly.Model("systemone:test", server.url, requests_per_second=5000)
    return lambda rows, **more: decidedly.ask_many(rows, QUESTIONS, model=model, **more)


@pytest.mark.parametrize(
    "index",
    [[30, 10, 20], [7, 7, 7], pd.MultiIndex.from_tuples([("b", 1), ("a", 2), ("a", 1)])],
    ids=["shuffled", "repeated", "two levels"],
)
def test_pandas_keeps_its_index_and_its_types(ask_many, server, index):
    columns = {
        "text": pd.array(["tech!", pd.NA, "sales"], "string"),
        "count": pd.array([1, None, 3], "Int8"),
        "kind": pd.Categorical(["a", "b", "a"]),
        2026: pd.to_datetime(["2026-05-01", None, "2026-05-03"], utc=True),
    }
    frame = pd.DataFrame(columns, index=index)
    before = frame.copy()

    answered = ask_many(frame)

    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(answered[list(columns)], before)
    assert list(answered) == [*columns, *ADDED, "decidedly_error"]
    frame["team"] = answered["team_answer"]
    assert frame["team"].fillna("none").tolist() == ["tech", "none", "sales"]
    assert answered["decidedly_error"].isna().tolist() == [True, False, True]
    assert sorted(call.body["state"] for call in server.calls) == ["sales", "tech!"]


def test_polars_keeps_its_types(ask_many):
    frame = pl.DataFrame(
        {"body": ["tech!", None], "day": [datetime.date(2026, 5, 1), None], "n": [1, 2]},
        schema_overrides={"n": pl.UInt8},
    )
    answered = ask_many(frame, text_column="body")
    assert answered.select(frame.columns).equals(frame)
    assert answered.select(frame.columns).schema == frame.schema
    assert answered.select("team_answer", "urgent_yes").rows() == [("tech", 0.9), (None, None)]


def test_pick_many_gives_a_dataframe_too(server):
    model = decidedly.Model("systemone:test", server.url, requests_per_second=5000)
    frame = pd.DataFrame({"text": ["Paris", None]}, index=["b", "a"])
    picked = decidedly.pick_many(frame, ["city"], model=model)
    assert picked["city_probability"].isna().to_dict() == {"b": False, "a": True}


def test_a_series_gives_a_dataframe_with_its_index(ask_many):
    answered = ask_many(pd.Series(["sales", "tech"], index=[5, 2], name="body"))
    assert answered["team_answer"].to_dict() == {5: "sales", 2: "tech"}
    assert ask_many(pl.Series(["tech"])).row(0)[:2] == ("tech", "tech")


@pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])
def test_the_added_columns_have_the_same_types_where_no_row_is_answered(ask_many, library):
    frame = library.DataFrame({"text": ["tech", " "]})
    parts = [ask_many(part, probabilities=True) for part in (frame[:1], frame[1:], frame[:0])]
    assert list(parts[0].dtypes) == list(parts[1].dtypes) == list(parts[2].dtypes)


def test_an_earlier_error_column_is_added_to(ask_many):
    frame = pd.DataFrame({"text": ["tech", "sales", ""], "decidedly_error": [np.nan, "Old.", None]})
    errors = ask_many(frame)["decidedly_error"]
    assert errors.fillna("").tolist() == ["", "Old.", "The text is blank."]


def test_a_missing_value_is_never_asked_about(ask_many, server):
    rows = ask_many([pd.NA, pd.NaT, np.float32("nan"), None])
    assert {row["decidedly_error"] for row in rows} == {"The text is blank."}
    assert rows[0]["text"] is pd.NA
    assert not server.calls


def test_a_gap_costs_a_long_number_no_digits():
    frame = as_frame(pd.DataFrame({"text": ["a", "b"]}))
    assert with_columns(frame, {"id_answer": [2**60 + 1, None]})["id_answer"][0] == 2**60 + 1


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (pl.LazyFrame({"text": ["a"]}), "Collect it"),
        (pd.DataFrame([["a", "b"]], columns=["text", "text"]), "two columns"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), "`text_column`"),
        (pl.DataFrame({"text": ["a"], "team_answer": ["b"]}), "already has"),
    ],
)
def test_a_frame_that_cannot_be_answered_is_refused(ask_many, rows, words):
    with pytest.raises(decidedly.InputError, match=words):
        ask_many(rows)
