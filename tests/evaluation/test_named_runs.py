"""Runs as the rows of an ablation: names, seeds, parts of a dataset, and changing them later."""

import csv
from statistics import fmean, stdev

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from accounts.models import Role
from corpus.models import Dataset
from picturable.errors import Refusal
from tagging.models import Run
from tagging.runs.rows import check_label
from tests.helpers import body, command, finish_jobs, json_command, picture, row

ANIMALS = "otter heron badger falcon beaver salmon weasel raven marten stork lynx bison".split()
SPLITS = ["train"] * 6 + ["dev"] * 2 + ["test"] * 4


def story(number, **fields):
    animal = ANIMALS[number]
    text = f"A farmer saw the {animal} by the river. The {animal} left the meadow for the forest."
    return row(number, **{"text": text, "caption": f"The {animal} on a river.", **fields})


@pytest.fixture
def dataset(make_dataset):
    return make_dataset([story(number, split=split) for number, split in enumerate(SPLITS)])


def run(*arguments):
    return command("run", *arguments, "--dataset", "sample")


def leaderboard(*options):
    return json_command("leaderboard", "--dataset", "sample", *options)


def rows(*options):
    return {entry["name"]: entry for entry in leaderboard(*options)["rows"]}


def reasons(*options):
    return {entry["name"]: entry["reason"] for entry in leaderboard(*options)["without_row"]}


def test_each_name_has_a_row_with_what_sets_it_apart(dataset, researcher):
    run("lead")
    run("lead", "--name", "one", "--set", "k=1")
    run("lead", "--name", "two", "--set", "k=5")
    run("lead", "--name", "two", "--set", "k=2", "--replace")
    found = {name: (entry["system"], entry["settings"]) for name, entry in rows().items()}
    assert found == {"lead": ("lead", "k=20"), "one": ("lead", "k=1"), "two": ("lead", "k=2")}
    assert reasons() == {"two": "A newer run has its place in the row."}
    latex = command(
        "leaderboard", "--dataset", dataset, "--rows", "two", "one", "--format", "latex"
    )
    assert latex.index("two & k=2 &") < latex.index("one & k=1 &")
    assert "lead &" not in latex
    assert body(researcher.get("/datasets/sample/leaderboard.tex?rows=two&rows=one")) == latex

    newer, older = Run.objects.filter(name="two")
    page = researcher.get(f"/runs/{older.pk}/against/{newer.pk}/").text
    assert f"two (run {older.pk}) against two (run {newer.pk})" in page
    assert "<dd>k=5</dd>" in page


@pytest.mark.parametrize("query", ["k=7", "sort=f1@7", "rows=lead"])
def test_a_visitor_cannot_have_new_tables_computed(dataset, client, query):
    run("lead")
    Dataset.objects.update(leaderboard_is_public=True)
    assert client.get("/datasets/sample/leaderboard.csv?sort=f1@15").status_code == 200
    assert client.get(f"/datasets/sample/leaderboard.csv?{query}").status_code == 403


def test_seeds_share_a_row_with_their_mean_and_deviation(dataset, researcher):
    for seed in (3, 4, 5):
        run("chance", "--name", f"s{seed}", "--set", f"seed={seed}", "--set", "k=2")
    form = {"systems": "chance", "gold": "captions@1", "seed": 3, "k": 2}
    researcher.post("/datasets/sample/runs/", form | {"run_name": "three", "run_seeds": 3})
    finish_jobs()
    found = rows()
    singles = [found[name]["scores"]["f1@10"] for name in ("s3", "s4", "s5")]
    assert stdev(singles) > 0
    assert found["three"]["seeds"] == 3
    assert found["three"]["scores"]["f1@10"] == pytest.approx(fmean(singles))
    assert found["three"]["deviations"]["f1@10"] == pytest.approx(stdev(singles))
    assert reasons() == {}
    latex = body(researcher.get("/datasets/sample/leaderboard.tex"))
    assert rf"{fmean(singles):.2f} $\pm$ {stdev(singles):.2f}" in latex
    assert "3 seeds" in researcher.get("/datasets/sample/leaderboard/").text

    command("runs", "remove", "three", "--dataset", dataset)
    assert Run.objects.count() == 3


def test_a_split_and_a_limit_tag_only_those_items(dataset):
    assert "tagged 2 items" in run("tf", "--split", "dev")
    assert "tagged 3 items" in run(
        "tfidf", "--set", "idf=training", "--split", "test", "--limit", 3
    )
    assert "tagged 1 items" in run("ranker", "--folds", "--limit", 1)
    assert (set(rows("--split", "dev")), rows()["tfidf"]["attempted"]) == ({"tf"}, 3)
    assert reasons()["tf"] == "It has no answers for the split “test”."
    with pytest.raises(CommandError, match="does not answer for the train split"):
        run("ranker", "--split", "train")


def test_two_runs_are_compared_on_a_split_that_both_answer_in_either_order(dataset, researcher):
    run("lead")
    run("tf", "--split", "dev")
    whole, partial = Run.objects.values_list("pk", flat=True)
    for one, other in [(whole, partial), (partial, whole)]:
        assert researcher.get(f"/runs/{one}/against/{other}/").context["scope"].split == "dev"
    assert researcher.get(f"/runs/{whole}/against/{partial}/?split=test").status_code == 422


def test_a_system_learns_from_captions_and_is_tested_on_peoples_tags(dataset, person, researcher):
    command("campaign", "create", "study", "--dataset", dataset, "--split", "test", "--min-tags", 1)
    person().tag(["farmer", "river"])
    command("campaign", "freeze", "study")
    run("ranker", "--gold", "captions")
    assert "Its tags are not nouns and phrases" in reasons()["ranker"]
    assert "Its tags are not" in researcher.get(Run.objects.get().get_absolute_url()).text

    run("ranker", "--train-gold", "captions")
    # Every caption has the river, and none has the farmer.
    assert rows()["ranker"]["scores"]["r@10"] == 50
    assert "--gold study@1" in Run.objects.first().command
    assert "--train-gold captions@1" in Run.objects.first().command


@pytest.mark.parametrize(
    "name", ["tf", "TF", "ranker_vision", "r\N{CYRILLIC SMALL LETTER A}nker", "IIm", "Text-ceiling"]
)
@pytest.mark.any_database
def test_no_name_passes_for_a_built_in_systems(db, name):
    with pytest.raises(Refusal, match="built-in system"):
        check_label(Dataset.objects.create(name="empty"), name, None)


def upload(who, name, split="test", **fields):
    lines = [
        f'{{"id": "item-{n}", "tags": ["river"]}}' for n, its in enumerate(SPLITS) if its == split
    ]
    file = SimpleUploadedFile("tags.jsonl", "\n".join(lines).encode())
    return who.post("/api/v1/datasets/sample/submissions", {"system": name, "file": file, **fields})


def test_only_its_owner_or_an_admin_changes_an_upload_and_no_quota_comes_back(dataset, person):
    Dataset.objects.update(hides_test=True, daily_submissions=1)
    owner, other = person(Role.RESEARCHER), person(Role.RESEARCHER)
    address = f"runs/{upload(owner, 'mine').json()['run']}"
    upload(other, "theirs", "dev")
    assert other.api(f"{address}/rename", {"name": "stolen"}).status_code == 403
    assert other.api(f"{address}/remove").status_code == 403
    assert other.api("datasets/sample/runs", {"system": "tf", "name": "mine"}).status_code == 409
    assert owner.api(f"{address}/rename", {"name": "theirs"}).status_code == 409
    assert owner.api(f"{address}/rename", {"name": "ranker"}).status_code == 422
    assert owner.api(f"{address}/rename", {"name": "better"}).status_code == 200
    assert set(rows()) == {"better"}
    assert person(Role.ADMIN).post(f"/{address}/remove/").status_code == 302
    assert rows() == {}
    assert upload(owner, "again").status_code == 429


def test_a_run_is_not_removed_while_it_runs(dataset, researcher):
    researcher.api("datasets/sample/runs", {"system": "tf"})
    [listed] = researcher.get("/api/v1/runs?dataset=sample").json()
    assert listed["state"] == "queued"
    assert researcher.api(f"runs/{listed['run']}/remove").status_code == 409
    finish_jobs()
    assert researcher.api(f"runs/{listed['run']}/remove").status_code == 204


def test_a_named_run_tags_on_request_only_if_it_is_asked_for(dataset, make_dataset, tmp_path):
    (photo := tmp_path / "photo.png").write_bytes(picture())
    photo.with_suffix(".txt").write_text(story(0)["text"])

    def tagged(*options):
        answer = json_command("tag", photo, *options)
        return answer["system"], len(answer["tags"]) > 0

    run("ranker", "--name", "silent", "--set", "threshold=1")
    assert tagged() == ("auto", True)
    assert tagged("--system", "silent") == tagged("--system", "ranker") == ("ranker", False)
    run("ranker")
    run("ranker", "--name", "later", "--set", "threshold=1")
    assert (tagged(), tagged("--system", "ranker")) == (("auto", True), ("ranker", True))
    command("runs", "choose", "silent", "--dataset", dataset)
    assert tagged() == ("ranker", False)

    other = make_dataset([row(0, text="Wolves cross a frozen lake.")], "other")
    command("apply", "silent", "--trained-on", dataset, "--dataset", other, "--name", "moved")
    assert other.runs.values_list("name", "parameters__threshold").get() == ("moved", 1)
    command("runs", "choose", "silent", "--dataset", dataset, "--undo")
    assert tagged() == ("auto", True)


@pytest.mark.parametrize(
    "shared",
    [
        lambda pair: {"text": f"The {ANIMALS[pair]} swims. "},
        lambda pair: {"source_url": f"https://example.org/{pair}"},
        lambda pair: {"Group": pair},
        lambda pair: {"image": f"images/{pair}.png"},
    ],
    ids=["text", "page", "group", "picture"],
)
def test_folds_and_new_splits_keep_related_items_together(make_dataset, shared):
    dataset = make_dataset([story(number, **shared(number % 6)) for number in range(12)])
    run("tfidf", "--set", "idf=training")
    folds = list(
        Run.objects.get().outputs.order_by("item__position").values_list("fold", flat=True)
    )
    assert folds[:6] == folds[6:]
    assert len(set(folds)) == 6
    command("dataset", "split", dataset, "--shares", 1, 1, 1)
    splits = list(dataset.items.values_list("split", flat=True))
    assert splits[:6] == splits[6:]
    assert len(set(splits)) == 3


def test_each_items_scores_are_exported_unless_they_are_hidden(dataset, researcher):
    run("lead", "--set", "k=3")
    address = f"/runs/{Run.objects.get().pk}/scores.csv?k=3"
    table = body(researcher.get(address))
    assert table == command(
        "export", "scores", "lead", "--dataset", dataset, "--k", 3, "--format", "csv"
    )
    found = [
        (line["id"], line["r@3"], line["best_mode_p"])
        for line in csv.DictReader(table.splitlines())
    ]
    assert found == [(f"item-{number}", "50.0", "") for number in range(8, 12)]
    Dataset.objects.update(hides_test=True)
    assert researcher.get(address).status_code == 403
    assert researcher.get(address + "&split=dev").status_code == 200
