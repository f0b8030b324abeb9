"""The sentence on top of a leaderboard, its groups, and the same in a paper's table."""

import pytest

from corpus.models import Dataset
from tests.evaluation.test_one_view import add_row
from tests.helpers import command, row

BOARD = "/datasets/sample/leaderboard/"
RIGHT = ["locomotive", "crosses", "bridge"]


@pytest.fixture
def contest(make_dataset):
    def make(size, **rows):
        dataset = make_dataset([row(number, split="test") for number in range(size)])
        for name, tags in rows.items():
            add_row(dataset, name, tags)
        return dataset

    return make


@pytest.mark.parametrize(
    ("size", "rows", "finding"),
    [
        (1, {"a": RIGHT}, "a scores 100.0 in “F1 at 10” on 1 picture."),
        (2, {"a": ["cow"], "b": []}, "No system scores anything in “F1 at 10” on 2 pictures."),
        (
            2,
            {"a": RIGHT, "b": RIGHT},
            "a and b share the lead in “F1 at 10”, with 100.0 on 2 pictures.",
        ),
        (
            2,
            {"a": RIGHT, "b": ["bridge"]},
            "a leads b by 50.0 points in “F1 at 10”, "
            "but 2 pictures are not enough to tell them apart.",
        ),
        (
            2,
            {"c": ["cow"], "b": ["bridge"], "a": RIGHT},
            "a leads b by 50.0 points in “F1 at 10”, "
            "but 2 pictures are not enough to tell it from b or c.",
        ),
        (
            12,
            {"a": RIGHT, "b": ["bridge"]},
            "a leads b by 50.0 points in “F1 at 10”, and 12 pictures are enough to tell.",
        ),
    ],
)
def test_it_says_who_leads_and_how_surely(contest, researcher, size, rows, finding):
    contest(size, **rows)
    assert finding in researcher.get(BOARD).text
    assert finding in command("leaderboard", "--dataset", "sample")


def test_ties_are_grouped_and_a_paper_gets_one_marked_table(contest, researcher):
    contest(12, a=RIGHT, b=["bridge"], c=["bridge"], d=["cow"])
    page = researcher.get(BOARD)
    groups = [(standing.row.name, standing.group) for standing in page.context["standings"]]
    assert groups == [("a", ""), ("b", "b"), ("c", "b"), ("d", ""), ("text ceiling", "")]
    assert (page.text.count("Too close to tell apart"), page.text.count("fewer than 30")) == (1, 1)

    latex = command("leaderboard", "--dataset", "sample", "--rows", "b", "a", "--format", "latex")
    assert latex.count(r"\begin{tabular}") == 1
    assert r"b & 50.00$^{\ast}$ & \textbf{100.00} & 33.33 & 33.33 \\" in latex
    assert r"a & \textbf{100.00} & \textbf{100.00} &" in latex
    assert r"Signature: \texttt{gold:captions@1\textbar" in latex


def test_the_leaders_tags_stand_beside_the_table_unless_the_gold_is_hidden(contest, researcher):
    contest(4, a=["cow", "bridge"], b=["cow"], c=["cow"])
    cards = researcher.get(BOARD).context["examples"]
    assert [card.item.external_id for card in cards] == ["item-0", "item-1", "item-2"]
    assert [answer.seeds[0].tags for answer in cards[0].answers] == [
        [("cow", False), ("bridge", True)],
        [("cow", False)],
    ]
    Dataset.objects.update(hides_test=True)
    assert 'class="hit"' not in researcher.get(BOARD).text
