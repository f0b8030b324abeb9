import pytest

from tagging.models import Run
from tests.helpers import command, row


@pytest.fixture
def runs(make_dataset):
    texts = {
        "Dogs chase cats.": "Dogs and a ball.",
        "Red foxes chase the quick brown hares.": "Hares and a ball.",
        "Owls hunt.": "A ball.",
    }
    dataset = make_dataset([row(n, text=text, caption=texts[text]) for n, text in enumerate(texts)])
    command("run", "lead", "--dataset", dataset)
    command("run", "lead", "--dataset", dataset, "--set", "k=1")
    return list(Run.objects.order_by("pk"))


def test_a_run_shows_where_it_goes_wrong(runs, researcher):
    researcher.get(runs[0].get_absolute_url())
    page = researcher.get(runs[0].get_absolute_url())
    found = page.context["diagnosis"]
    assert (found["missed"], found["wrong"][0]) == ([["ball", 3]], ["chase", 2])
    assert found["by_length"] == [["2–2", 1, 0], ["3–3", 1, 40], ["7–7", 1, 25]]
    parts = {name: (gold, recall) for name, gold, _, _, recall in found["by_part_of_speech"]}
    assert parts.pop("not in the text") == (3, 0)
    assert {recall for gold, recall in parts.values() if gold} == {100}
    [(_, best), _] = page.context["galleries"]
    assert best[0].answers[0].seeds[0].tags == [("Dogs", True), ("chase", False), ("cats", False)]


def test_two_runs_win_tie_and_lose_by_picture(runs, researcher):
    page = researcher.get(f"/runs/{runs[0].pk}/against/{runs[1].pk}/")
    assert [page.context[name] for name in ("wins", "ties", "losses")] == [1, 1, 1]
    ahead, behind = (
        [card.item.external_id for card in cards] for _, cards in page.context["galleries"]
    )
    assert (ahead, behind) == (["item-1"], ["item-0"])
    assert "not significant" in page.text
    assert researcher.get(f"/runs/{runs[0].pk}/against/{runs[0].pk}/").status_code == 422


def test_an_item_shows_each_rows_tags_with_hits_marked(runs, researcher):
    page = researcher.get(runs[0].dataset.items.first().get_absolute_url()).text
    assert '<li class="hit">Dogs' in page
    assert (page.count('<li class="hit">Dogs'), page.count("<li>chase")) == (2, 1)
