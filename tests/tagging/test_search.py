"""One search over a collection's tags, keywords and texts."""

import pytest

from corpus.models import Dataset
from tagging.corrections import search
from tagging.corrections.rows import replay
from tagging.models import ItemTags
from tests.helpers import command, json_command
from tests.photos import jpeg, listed, write_files, xmp

TAB = "/datasets/photos/"


@pytest.fixture
def photos(db, tmp_path):
    files = {
        "a-story.jpg": jpeg(1),
        "a-story.txt": "A heron stands on the jetty. It likes to bridge the gap, in Berlin's rain.",
        "b-seen.jpg": jpeg(2),
        "c-own.jpg": jpeg(3, xmp=xmp(listed("subject", "Brücken", "Berlin Cathedral", "Bridges"))),
        "d-cat.jpg": jpeg(4),
        "d-cat.txt": "A cat sleeps on a wall.",
    }
    command("import", write_files(tmp_path, files), "--dataset", "photos")
    found("anything")
    row = ItemTags.objects.get(item__external_id="b-seen")
    row.seen = {"bridge": 4.0, "river": 2.8}
    replay(Dataset.named("photos"), [row])


def found(query):
    return {hit["id"]: hit["why"] for hit in json_command("search", query, "--dataset", "photos")}


def test_each_source_is_found_in_order_and_says_why(photos, monkeypatch):
    monkeypatch.setattr(search, "IDS_PER_LOOKUP", 1)
    assert list(found("bridges").items()) == [
        ("c-own", "your keyword “Bridges”"),
        ("b-seen", "“bridge”, seen in the picture"),
        ("a-story", "the text “…on the jetty. It likes to bridge the gap, in Berlin's rain.”"),
    ]
    assert found("berlin")["c-own"] == "your keyword “Berlin Cathedral”"
    assert list(found("BRUCKEN")) == ["c-own"]
    assert list(found("cat")) == ["d-cat"]
    assert found("river") == {"b-seen": "“river”, perhaps seen in the picture"}
    assert list(found("river seen")) == ["b-seen"]


@pytest.mark.parametrize("query", ['"', "* OR (", "heron' & !", "x" * 5000, "橋梁"], ids=range(5))
def test_a_query_is_only_words(photos, query):
    assert set(found(query)) <= {"a-story"}


def test_the_tab_shows_and_finds_a_pictures_own_keywords(photos, researcher):
    assert "Berlin Cathedral" in researcher.get(TAB).text
    page = researcher.get(TAB, {"q": "cathedrals"})
    assert [item.external_id for item in page.context["page"]] == ["c-own"]
    assert "Found by your keyword “Berlin Cathedral”" in page.text

    form = {"tag": "viaduct", "scope": "all"}
    assert "to 3 pictures" in researcher.post(f"{TAB}tags/change/?q=bridge", form, follow=True).text
    assert set(found("viaducts").values()) == {"the tag “viaduct”"}
    form = {"tag": "Bridges", "scope": "all", "remove": ""}
    assert "is your own keyword" in researcher.post(f"{TAB}tags/change/", form, follow=True).text
