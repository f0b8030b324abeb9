"""A row is the same on every page and in every file, under the choices on screen."""

import csv
import json
import re
import zipfile
from html import unescape

import pytest
from django.utils import timezone

import picturable
from corpus.golds.contents import voter_with
from corpus.golds.defaults import set_default_gold
from corpus.golds.judgments import make_judgment_set
from corpus.golds.versions import make_gold
from corpus.models import Dataset, Gold
from picturable.measures.judged import Judgment
from picturable.text.profiles import Profile
from tagging.models import Output, Run
from tests.helpers import body, command, json_command, row

pytestmark = pytest.mark.any_database

BOARD = "/datasets/sample/leaderboard/"
VOTES = [["steam engine", "bridge"], ["bridge", "river"]]


@pytest.fixture
def dataset(make_dataset):
    dataset = make_dataset([row(n, split=split) for n, split in enumerate(["dev", "test", "test"])])
    set_default_gold(add_gold(dataset, "study", dataset.items.all()))
    return dataset


def add_gold(dataset, name, items, **options):
    votes = {item.pk: VOTES for item in items}
    return make_gold(dataset, name, votes, Gold.Origin.PEOPLE, Profile.NOUNS_AND_PHRASES, **options)


def add_row(dataset, name, *seeds, splits=("dev", "test")):
    """Each seed gives the same tags for every item."""
    for seed, tags in enumerate(seeds):
        run = dataset.runs.create(
            system=name,
            training=Run.Training.UPLOAD,
            series=name if len(seeds) > 1 else "",
            seed_count=len(seeds),
            parameters={"seed": seed},
            finished_at=timezone.now(),
        )
        for item in dataset.items.filter(split__in=splits):
            Output.of(run, item.pk, tags, item.key).save()
    return run


def link(page, text):
    address = unescape(re.search(rf'href="([^"]*)"[^>]*>{re.escape(text)}<', page.text)[1])
    return page.request["PATH_INFO"] + address if address.startswith("?") else address


def tag_lists(page):
    lists = re.findall(r'<ol class="tags">(.*?)</ol>', page.text)
    return [re.findall(r'<li(?: class="(\w+)")?>([^<]+)', tags) for tags in lists]


def test_a_row_of_seeds_is_the_same_on_the_leaderboard_its_page_and_an_item(dataset, researcher):
    last_seed = add_row(dataset, "three", ["bridge", "river"], ["river", "cow"], ["cow"])
    rival = add_row(dataset, "rival", ["cow"])
    board = researcher.get(BOARD)
    figure = board.context["board"].rows[0].figure("oot_r")
    assert str(figure) == "33.33 ± 38.19"
    seeds = [
        [("seed", "seed 0"), ("hit", "bridge"), ("hit", "river")],
        [("seed", "seed 1"), ("hit", "river"), ("", "cow")],
        [("seed", "seed 2"), ("", "cow")],
    ]
    for address in (link(board, "three"), last_seed.get_absolute_url()):
        page = researcher.get(address)
        assert page.context["figures"][0] == ("oot_r", figure)
        assert tag_lists(page)[:3] == seeds
        assert dict(page.context["diagnosis"]["wrong"]) == {"cow": pytest.approx(4 / 3)}
        assert page.context["diagnosis"]["by_length"][0][2] == pytest.approx(figure.score)
        table = body(researcher.get(link(page, "Each picture’s scores (CSV)")))
        assert float(next(csv.DictReader(table.splitlines()))["oot_r"]) == pytest.approx(100 / 3)
    comparison = researcher.get(f"/runs/{last_seed.pk}/against/{rival.pk}/")
    assert comparison.context["figures"][0] == ("three", figure)
    assert tag_lists(comparison)[:3] == seeds
    item = researcher.get(dataset.items.last().get_absolute_url())
    assert tag_lists(item) == [*seeds, [("", "cow")]]


def test_an_item_shows_only_the_runs_that_have_its_splits_row(dataset, researcher):
    add_row(dataset, "mine", ["bridge"])
    add_row(dataset, "mine", ["cow"], splits=["dev"])
    dev, test, _ = (researcher.get(item.get_absolute_url()) for item in dataset.items.all())
    assert (tag_lists(dev), tag_lists(test)) == ([[("", "cow")]], [[("hit", "bridge")]])


def test_an_item_shows_the_runs_of_a_dataset_that_has_no_gold(make_dataset, researcher):
    dataset = make_dataset([row(0, caption="")])
    add_row(dataset, "mine", ["bridge"], splits=[""])
    assert tag_lists(researcher.get(dataset.items.get().get_absolute_url())) == [[("", "bridge")]]


@pytest.mark.parametrize(
    ("match", "mark", "wrong", "missed", "precision"),
    [
        ("exact", "", {"engine", "cow"}, {"steam engine", "bridge", "river"}, 0),
        ("partial", "hit", {"cow"}, {"bridge", "river"}, 25),
    ],
)
def test_hits_and_errors_follow_the_matching(
    dataset, researcher, match, mark, wrong, missed, precision
):
    add_row(dataset, "mine", ["engine", "cow"])
    page = researcher.get(link(researcher.get(f"{BOARD}?match={match}"), "mine"))
    diagnosis = page.context["diagnosis"]
    assert f"by {match} matching" in page.text
    assert tag_lists(page)[0] == [(mark, "engine"), ("", "cow")]
    assert (set(dict(diagnosis["wrong"])), set(dict(diagnosis["missed"]))) == (wrong, missed)
    given = [(count, share) for _, _, count, share, _ in diagnosis["by_part_of_speech"] if count]
    assert sum(count * share for count, share in given) / 4 == precision
    assert dict(page.context["figures"])["p@10"].score == precision


def test_the_best_pictures_follow_the_headline(dataset, researcher):
    address = add_row(dataset, "mine", ["river"]).get_absolute_url()
    pages = (researcher.get(address + query) for query in ("", "?k=10", ""))
    assert [page.context["diagnosis"]["extremes"][0][0][1] for page in pages] == [25, 50, 25]


@pytest.mark.parametrize("more", ["", "&k=1&averaging=word&mark=shows"])
def test_a_release_has_the_table_on_screen(dataset, researcher, tmp_path, more):
    voters = [voter_with(name, [(None, None)] * 2, ["shows", "about"]) for name in "ab"]
    items = dataset.items.all()
    add_gold(dataset, "marked", items, voters={item.pk: voters for item in items})
    add_row(dataset, "mine", ["engine", "river"])
    add_row(dataset, "other", ["cow"])
    page = researcher.get(f"{BOARD}?gold=marked&split=dev&match=partial&rows=mine{more}")
    file = tmp_path / "release.zip"
    file.write_bytes(researcher.get(link(page, "Release, without the pictures")).getvalue())
    release, [shown] = picturable.load(file), page.context["board"].rows
    assert (list(release.runs), release.manifest.split) == (["mine"], "dev")
    [scored] = json_command("score", file)["rows"]
    measures = page.context["scope"].main_measures
    assert scored["scores"] == pytest.approx({name: shown.scores[name] for name in measures})
    card = zipfile.ZipFile(file).read("README.md").decode()
    assert "with partial matching" in card
    assert command("score", file) in card


def test_a_release_from_the_hidden_split_says_that_it_has_another(dataset, researcher):
    add_row(dataset, "mine", ["river"], splits=["test"])
    Dataset.objects.update(hides_test=True)
    page = researcher.get(f"{BOARD}?split=test&rows=mine")
    assert "so a release has the rows of dev or train" in page.text
    assert researcher.get(link(page, "Release, with the pictures")).status_code == 200


def test_nothing_judged_is_no_score_in_any_format(dataset, researcher):
    judgments = {item.pk: [Judgment("river", 1, 1)] for item in dataset.items.all()}
    make_judgment_set(dataset, "judged", judgments, by_model=True)
    add_row(dataset, "judged", ["river"], ["cow"])
    add_row(dataset, "twin", ["river"])
    add_row(dataset, "blank", ["cow"])
    page = researcher.get(f"{BOARD}?judged=judged&sort=judged_p@10")
    standings = [(row.name, row.place, figure) for row, figure, *_ in page.context["standings"]]
    assert [(name, place, str(figure)) for name, place, figure in standings] == [
        ("judged", 1, "50.00"),
        ("twin", 1, "50.00"),
        ("blank", None, "None"),
    ]
    table = csv.DictReader(body(researcher.get(link(page, "CSV"))).splitlines())
    cells = {line["name"]: (line["judged_p@10"], line["judged_p@10_low"]) for line in table}
    assert (cells["twin"], cells["blank"]) == (("50.00", "50.00"), ("", ""))
    latex = body(researcher.get(link(page, "LaTeX")))
    assert r"blank & - & 0.00 & 0.00 & 0.00 \\" in latex
    data = json.loads(body(researcher.get(link(page, "JSON"))))
    assert "judged_p@10" not in data["rows"][2]["scores"]
    assert [test["systems"] for test in data["comparisons"]] == [["judged", "twin"]]
    assert dict(researcher.get(link(page, "blank")).context["figures"])["judged_p@10"] is None


def test_changing_the_gold_keeps_the_split_and_the_matching(dataset, researcher):
    add_gold(dataset, "test-only", dataset.items.filter(split="test"))
    set_default_gold(dataset.golds.get(name="study"))
    page = researcher.get(f"{BOARD}?split=dev&match=partial")
    scope = researcher.get(link(page, "captions@1")).context["scope"]
    assert (str(scope.gold), scope.split, scope.scoring.match) == ("captions@1", "dev", "partial")
    page = researcher.get(link(page, "test-only@1"))
    assert "test-only@1 has nothing to score in dev, so this is the split “test”." in page.text
    assert researcher.get(link(page, "study@1 (default)")).context["scope"].split == "dev"


def test_changing_the_split_keeps_the_chosen_rows_that_it_has(dataset, researcher):
    add_row(dataset, "both", ["river"])
    add_row(dataset, "other", ["river"])
    add_row(dataset, "tested", ["river"], splits=["test"])
    page = researcher.get(link(researcher.get(f"{BOARD}?rows=tested&rows=both"), "dev"))
    assert "tested has no row on this gold and split." in page.text
    table = json.loads(body(researcher.get(link(page, "JSON"))))
    assert [entry["name"] for entry in table["rows"]] == ["both"]
    back = researcher.get(link(page, "test")).context["board"]
    assert [entry.name for entry in back.rows] == ["tested", "both"]
    assert "so every row is shown" in researcher.get(f"{BOARD}?rows=tested&split=dev").text


def test_pages_open_on_the_default_gold_and_not_the_newest(dataset, researcher):
    run = add_row(dataset, "mine", ["river"])
    default = dataset.golds.get(name="study")
    add_gold(dataset, "newer", dataset.items.all())
    set_default_gold(default)
    for address in (BOARD, run.get_absolute_url()):
        assert researcher.get(address).context["scope"].gold == default
    Dataset.objects.update(default_gold=None)
    assert "sample has no default gold" in researcher.get(BOARD).text
