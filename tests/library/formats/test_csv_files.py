import pytest
from hypothesis import given
from hypothesis import strategies as st

from picturable.errors import Refusal
from picturable.formats.csv_files import csv_lines, csv_rows


def read(text):
    return list(csv_rows(text, {"id", "tag"}.issubset, "id and tag", own_heading=("id", "tag")))


def test_an_apostrophe_stays_in_a_file_that_is_not_ours():
    assert read("tag,id\n'-ish',1\n") == [(2, {"tag": "'-ish'", "id": "1"})]


def test_text_cannot_become_a_formula_and_numbers_stay_numbers():
    line = "".join(csv_lines([["=1+1", "@cmd", "-x", "plain", -3]]))
    assert line == "'=1+1,'@cmd,'-x,plain,-3\r\n"


@given(st.text(alphabet="='+-@a\",;\n", min_size=1))
def test_a_cell_reads_back_as_it_was_written(cell):
    [(_, values)] = read("".join(csv_lines([["id", "tag"], ["1", cell]])))
    assert values["tag"] == cell


@pytest.mark.parametrize(
    "text",
    [
        "id,tag\n007,NA\n",
        "id;tag\r\n007;NA\r\n",
        "id\ttag\n007\tNA",
        "sep=;\nid;tag\n007;NA\n",
        "Tags, by hand\n\n ID , Tag \n,\n007, NA\n\n",
        "id,tag,,\n007,NA,,\nid,tag,,\n",
    ],
)
def test_sheets_as_people_save_them_read_alike(text):
    assert [(values["id"], values["tag"]) for _, values in read(text)] == [("007", "NA")]


def test_a_row_with_too_many_cells_is_refused_by_its_line():
    [(line, refusal)] = read("id,tag\n\n1,dog,cat\n")
    assert (line, str(refusal)) == (3, "The row has 3 cells under 2 headings.")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name;label\n1;dog\n", "The columns found: name, label"),
        ('id,tag\n1,"dog\n2,cat\n', "Row 2 is not valid CSV"),
        ("id,tag,tag\n1,a,b\n", "the heading “tag” twice"),
    ],
)
def test_an_ambiguous_sheet_is_refused_with_the_cause(text, message):
    with pytest.raises(Refusal, match=message):
        read(text)
