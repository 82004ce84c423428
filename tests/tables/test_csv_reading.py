"""A CSV file with one plain reading gets it. Any other is refused, with the setting to give."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decidedly.errors import InputError
from decidedly.tables.layout import Layout
from decidedly.tables.reading import read_table
from decidedly.tables.table import TableFile

SUPPORT = ["ID", "Message", "Amount"]


def read(text, known=(), name="in.csv", **layout):
    content = text if isinstance(text, bytes) else text.encode()
    return read_table(TableFile(name, content), known, Layout(**layout))


def grid(table):
    return [list(table.columns), *(list(row.cells) for row in table.rows())]


def doubt(text, *known, **layout):
    """Return the first setting that the refusal of a file names."""
    with pytest.raises(InputError) as refused:
        read(text, known, **layout)
    assert "\n" not in str(refused.value)
    return refused.value.settings[0].name


@pytest.mark.parametrize("known", [[], ["message"]], ids=["as the page does", "named"])
@pytest.mark.parametrize(
    "text",
    [
        "\ufeffID;Message;Amount\n1;Late, again;12,50\n2;Close it;3,20\n",
        'Export May,,\n,,\nID,Message,Amount\n1,"Late, again",1\n2,Close it,2\n',
        "Export May\nID\tMessage\tAmount\n1\tLate, again\t1\n2\tClose it\t2\n",
        "Export, May\nID;Message;Amount\n1;Late, again;1\n2;Close it;2\n",
        'Export,\nDate,1 May\n\nID,Message,Amount\n1,"Late, again",1\n2,Close it,2\n',
        'Message\nID,Message,Amount\n1,"Late, again",1\n2,Close it,2\n',
        "sep=^\nID^Message^Amount\n1^Late, again^1\n2^Close it^2\n",
        "```csv\nID|Message|Amount\r\n1|Late, again|1\r\n\r\n2|Close it|2\r\n```",
    ],
)
def test_the_header_and_separator_are_found_with_or_without_a_known_column(text, known):
    table = read(text, known)
    assert table.columns == SUPPORT
    assert [row.values["Message"] for row in table.rows()] == ["Late, again", "Close it"]
    assert grid(read(text, **vars(table.layout))) == grid(table)


@pytest.mark.parametrize(
    "text",
    [
        ",channel,message\n0,text,My parcel is late\n1,email,Refund me\n",
        ",channel\na,text\nb,email\n",
        "channel,message\nemail,Hi\n\ntext,My parcel is late\n",
        "channel,message,\ntext,Hi,a note\nemail,Ho,\n",
        "Feedback\nToo slow\nGreat\nText\nNever again\n",
        "Feedback\nGreat\nCall,text,email\nSlow\nBad\n",
    ],
)
def test_a_cell_that_spells_a_columns_name_is_no_header(text):
    table = read(text)
    assert (table.layout.header_row, table.size) == (
        1,
        len(text.replace("\n\n", "\n").splitlines()) - 1,
    )


def test_comments_above_a_list_are_a_title():
    assert grid(read("# Exported today\n# Source: shop\ntext\nLate\n")) == [["text"], ["Late"]]


def test_a_missing_column_names_the_row_that_may_be_the_header():
    table = read("Exported,today\nid,text\n1,a\n")
    with pytest.raises(InputError, match="If row 2 is the header, give `header_row=2`"):
        table.require("text")
    assert grid(read("Exported,today\nid,text\n1,a\n", header_row=2)) == [
        ["id", "text"],
        ["1", "a"],
    ]


@pytest.mark.parametrize(
    ("text", "setting", "value", "rows"),
    [
        ("a,b;c\n1,2;3\n4,5;6\n", "separator", "semicolon", 2),
        ("What was good, and why?\nFast\nCheap, quick, kind\nNone\n", "separator", "none", 3),
        ("Survey\ntext\nFine\n", "header_row", 2, 1),
        ("Feedback\nSlow\n\nText\nFine\n", "header_row", 1, 3),
        ('id\ttext\n1\t"Great kettle\n2\tLate\n3\tIt is 15"\n4\tFine\n', "quoting", "none", 4),
        ('id,text\n9,"Great kettle\n10,Late\n11,It is 15"\n', "quoting", "none", 3),
        ('text;team\n"Great kettle;sales\nIt is 15";tech\n', "quoting", "none", 2),
        ('id,text\n1,"Codes:\n2,B"\n', "quoting", "csv", 1),
        ('id,text\n1,"Great kettle\n2,Late\n', "quoting", "none", 2),
        ("text\ncafé\n".encode("cp1252"), "encoding", "cp1252", 1),
        ("id\ttext\n1\tcafé\n".encode("utf-16"), "encoding", "utf-16", 1),
        ("text\na\n".encode("utf-16-le"), "encoding", "utf-16-le", 1),
    ],
)
def test_a_doubt_names_the_setting_that_settles_it(text, setting, value, rows):
    assert doubt(text) == setting
    assert read(text, **{setting: value}).size == rows


def test_line_breaks_in_quoted_prose_raise_no_doubt():
    assert read('id,text\n1,"Hello\nWell, I paid twice"\n2,"Hi\nIt was 1,000 dollars"\n').size == 2


def test_what_cannot_be_known_is_noted():
    def noted(text):
        return [part.name for note in read(text).notes for part in note[1::2]]

    assert noted('text\n"Great kettle\nIt is 15"\n') == ["quoting"]
    assert noted("Title\n\ntext\na\n") == ["header_row"]
    assert not read("\n\nid,text\n1,a\n").notes


@pytest.mark.parametrize(
    "layout",
    [
        {"header_row": 0},
        {"header_row": 9},
        {"separator": "::"},
        {"separator": '"'},
        {"encoding": "klingon"},
        {"encoding": "hex"},
        {"encoding": "utf-16"},
        {"quoting": "some"},
        {"sheet": "One"},
    ],
    ids=str,
)
def test_a_bad_setting_is_named(layout):
    assert doubt("id,text\n1,a\n", **layout) in layout


@given(
    st.lists(st.lists(st.text('a1 ,;\t|"\n', max_size=5), min_size=2, max_size=2), max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from([[], [["Title"]], [["Title", "", ""], []]]),
    st.sampled_from([[], ["body"]]),
)
def test_a_written_table_is_read_whole_or_refused_but_never_misread(pairs, separator, title, known):
    rows = [["id", "body", "note"], ["0", "a", "b"]]
    rows += [[str(number), *pair] for number, pair in enumerate(pairs, 1)]
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(title + rows)
    try:
        table = read(file.getvalue(), known)
    except InputError:
        table = read(file.getvalue(), known, separator=separator, quoting="csv")
    assert grid(table) == rows
