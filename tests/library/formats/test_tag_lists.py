import pytest

from picturable.formats.tag_lists import tags_in_json


@pytest.mark.parametrize(
    "value",
    [
        ["grey heron", "marsh"],
        [["grey heron", 0.9], ["marsh", 0.5]],
        [[0.1, "grey heron"], [0.5, "marsh"]],
        [{"tag": "grey heron", "score": 1}, {"text": "marsh"}],
        "[('grey heron', np.float64(0.9)), ('marsh', 0.5)]",
        "['grey heron' 'marsh']",
        "grey heron | marsh",
        "grey heron, marsh,",
        "grey heron; marsh",
    ],
)
def test_tags_as_people_and_libraries_write_them(value):
    assert tags_in_json(value) == ["grey heron", "marsh"]


def test_a_comma_that_parts_nothing():
    assert tags_in_json("1,000 years, heron") == ["1,000 years", "heron"]
    assert tags_in_json("Paris, Texas; heron") == ["Paris, Texas", "heron"]
