import pytest

from corpus.models import Item, ItemWords
from tests.helpers import command, row

TEXTS = {
    "fig_12-b": "L’École de Łódź, Straße 5.",
    "empire": "The dynasty that ruled the Songhai.",
    "tower": "東京タワーは港区にある。",
    "arabic": "المَدْرَسَة قديمة",
}


@pytest.fixture
def search(make_dataset, researcher):
    items = enumerate(TEXTS.items())
    make_dataset([row(n, id=name, text=text, title="", language="sw") for n, (name, text) in items])

    def found(query):
        page = researcher.get("/datasets/sample/", {"q": query}).context["page"]
        return [item.external_id for item in page]

    return found


def test_all_words_are_found_in_any_order_whatever_their_case_and_accents(search):
    expected = {
        "fig_12-b": ["ecole", "ÉCOLE lodz", "strasse", "g_12", "fig école"],
        "empire": ["Songhai dynasty", "dynas", '"songhai"'],
        "tower": ["東京", "タワー 港区", "京"],
        "arabic": ["المدرسة"],
    }
    for name, queries in expected.items():
        assert {query: search(query) for query in queries} == {query: [name] for query in queries}
    for query in ("Songhai école", "ngha", "京都", "'", "%", "dynasty OR école", "a:* | b"):
        assert search(query) == []


def test_the_index_forgets_deleted_items(search, make_dataset):
    command("dataset", "undo-import", "sample")
    assert not ItemWords.objects.exists()
    make_dataset([row(0, id="empire")])
    assert (search("Songhai"), search("harbour")) == ([], [Item.objects.get().external_id])
