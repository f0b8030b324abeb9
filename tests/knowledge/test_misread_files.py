import pytest
from django.core.management import CommandError

from knowledge.models import Knowledge
from tests.helpers import TEXT, command

pytestmark = pytest.mark.any_database

PAGE = "<!DOCTYPE html>\n<title>Steam engine</title>\n<p>Stone bridge, river</p>\n"


@pytest.fixture
def add(db, tmp_path):
    def add(kind, content, name="list.txt"):
        (tmp_path / name).write_text(content)
        command("knowledge", "add", kind, tmp_path / name)
        return Knowledge.objects.first()

    return add


@pytest.mark.parametrize(
    "content",
    [
        "word,frequency,documents\nthe,50000,900\n",
        "the;50000;900\n",
        "the 50000 900\n",
        "1,the,900\n",
        '"the","50000","900"\n',
    ],
)
def test_a_third_column_is_not_taken_for_part_of_a_word(add, content):
    with pytest.raises(CommandError, match="has more than two columns"):
        add("frequencies", content)


@pytest.mark.parametrize(
    ("content", "word"),
    [
        ('"1,000",9', "1,000"),
        ("Apollo 11\t9", "Apollo 11"),
        ("new york 9", "new york"),
        ("a, 9", "a"),
    ],
)
def test_a_word_may_hold_other_separators(add, content, word):
    assert add("frequencies", content).sample == [f"{word}: in 9 documents"]


@pytest.mark.parametrize("kind", ["phrases", "related-tags", "frequencies"])
@pytest.mark.parametrize(
    "content", [PAGE, f"\n\n{PAGE}", '[\n  "steam engine",\n  "stone bridge"\n]']
)
def test_a_page_or_json_is_no_list(add, kind, content):
    with pytest.raises(CommandError, match="is a web page, XML or JSON"):
        add(kind, content)


def test_running_text_is_no_list_of_titles(add):
    with pytest.raises(CommandError, match="is running text"):
        add("phrases", f"Railway journeys\n{TEXT}")


def test_the_page_shows_what_was_read(add, admin):
    add("phrases", "Aachen\nSteam engine\nStone bridge\n")
    page = admin.get("/knowledge/").text
    assert "<li>Steam engine</li><li>Stone bridge</li>" in page
    assert "Aachen" not in page


def test_a_table_of_counts_is_no_list_of_photos(add):
    with pytest.raises(CommandError, match="is a table of numbers"):
        add("related-tags", "word,frequency,documents\nthe,500,9\nof,500,9\n", "words.csv")


@pytest.mark.parametrize("content", ["le;12 000", "le\t12\u202f000", 'le,"12,000"', "le;12'000"])
def test_a_count_may_have_its_digits_grouped(add, content):
    assert add("frequencies", content).sample == ["le: in 12,000 documents"]


@pytest.mark.parametrize("content", ["le;12,000", "le 12 000", "le 12,000"])
def test_a_count_that_may_be_two_columns_is_refused(add, content):
    with pytest.raises(CommandError, match="more than two columns"):
        add("frequencies", content)


@pytest.mark.parametrize(
    "content", ["le;12 000\nde;9 000", "the 900\nof 800", "61 the det 41\n29 of prep 40"]
)
def test_a_frequency_list_is_no_list_of_titles(add, content):
    with pytest.raises(CommandError, match="words with counts"):
        add("phrases", content)


def test_names_with_numbers_are_titles_and_a_row_of_sums_is_no_word(add):
    assert add("phrases", "Apollo 11\nBoeing 747\nRoute 66").summary == "3 phrases"
    assert (
        add("frequencies", "the,90\nof,80\ncat,5\nTotal,175").summary == "3 words in 90 documents"
    )
