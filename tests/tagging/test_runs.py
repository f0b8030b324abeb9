import re
import shlex

import pytest
from django.core.management import CommandError

from picturable.systems.baselines.tfidf import TfIdf
from picturable.systems.catalogue import catalogue
from tagging.models import Run
from tagging.runs.model_storage import models_folder
from tests.helpers import TEXT, command, exported, finish_jobs, row

NEED_VISION = {"auto-vision", "ranker-vision", "siglip", "illustrate-vision", "illustrate-fused"}
PASSED_OVER = NEED_VISION | {"keybert", "llm"}


@pytest.fixture
def training_set(monkeypatch):
    """For each model that tags: the titles that it was taught, and asked."""
    seen = []

    def fit(self, training):
        self.taught = {
            example.document.title.text: example.votes for example in training.examples()
        }

    def tag(self, documents):
        if not seen or seen[-1][0] != self.taught:
            seen.append((self.taught, []))
        seen[-1][1].extend(document.title.text for document in documents)
        return [["tag"] for _ in documents]

    monkeypatch.setattr(TfIdf, "fit", fit)
    monkeypatch.setattr(TfIdf, "tag", tag)
    return seen


def test_run_all_tags_every_item_with_every_system(dataset):
    command("run", "all", "--dataset", dataset)
    assert {run.system for run in Run.objects.finished()} == catalogue().keys() - PASSED_OVER
    rows = exported("run", "lead", "--dataset", dataset)
    assert [output["id"] for output in rows] == ["item-0", "item-1", "item-2"]
    assert rows[0]["tags"][:2] == ["steam", "engine"]


def test_a_runs_own_command_repeats_it(dataset):
    command("run", "random", "--dataset", dataset, "--set", "seed=7", "--set", "k=6")
    first = exported("run", "random", "--dataset", dataset)
    repeat = shlex.split(Run.objects.get().command)[1:]
    command("run", "random", "--dataset", dataset, "--set", "k=6", "--replace")
    assert exported("run", "random", "--dataset", dataset) != first
    command(*repeat, "--replace")
    assert exported("run", "random", "--dataset", dataset) == first


def test_with_splits_a_system_learns_from_train_alone(make_dataset, training_set):
    splits = ["train", "dev", "test"]
    dataset = make_dataset([row(n, title=split, split=split) for n, split in enumerate(splits)])
    command("run", "tfidf", "--dataset", dataset, "--set", "idf=training")
    assert training_set == [({"train": [["locomotive", "crosses", "bridge"]]}, ["dev", "test"])]


def test_without_splits_ten_folds_keep_a_picture_on_one_side(make_dataset, training_set):
    rows = [row(n, title=f"picture {n % 12}", image=f"images/{n % 12}.png") for n in range(24)]
    dataset = make_dataset(rows)
    command("run", "tfidf", "--dataset", dataset, "--set", "idf=training")
    assert len(training_set) == 10
    for taught, asked in training_set:
        assert taught.keys().isdisjoint(asked)
        assert len(taught) + len(set(asked)) == 12
    assert Run.objects.get().outputs.count() == 24


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tf", "magic"], "no system named “magic”. Choose from: auto"),
        (["all", "--set", "colour=5"], "no parameter “colour”"),
        (["tf", "--knowledge", "concepts=9"], "no source of concepts named “9”"),
        (["tf", "--gold", "absent"], "Choose from: captions@1"),
    ],
)
def test_a_bad_request_starts_nothing(dataset, arguments, message):
    with pytest.raises(CommandError, match=message):
        command("run", *arguments, "--dataset", dataset)
    assert not Run.objects.exists()


def test_the_page_starts_each_ticked_system_with_its_own_parameters(dataset, researcher):
    form = {"systems": ["tf", "tfidf"], "gold": "captions@1", "k": "5", "idf": "training"}
    researcher.post("/datasets/sample/runs/", form)
    assert "Queued" in researcher.get("/datasets/sample/runs/").text
    finish_jobs()
    parameters = {run.system: run.parameters for run in Run.objects.finished()}
    assert parameters == {
        "tf": {"k": 5, "seed": 0},
        "tfidf": {"k": 5, "seed": 0, "idf": "training"},
    }


def test_with_no_knowledge_added_a_run_says_that_it_used_starters(dataset, researcher):
    assert "starter knowledge: the training items' texts" in command(
        "run", "wikipedia", "--dataset", dataset
    )
    page = researcher.get("/datasets/sample/leaderboard/").text
    assert "the training items&#x27; texts" in page.partition("starter knowledge that it used")[2]


def test_a_run_records_its_knowledge_and_can_be_repeated_with_it(dataset, tmp_path):
    def first_tag(*arguments):
        command(*arguments, "--replace")
        return exported("run", "tfidf", "--dataset", dataset)[0]["tags"][0]

    def add_list(rare):
        common = (f"{word}\t900\n" for word in re.findall(r"\w+", TEXT) if word != rare)
        (tmp_path / f"{rare}.tsv").write_text("".join(common))
        command("knowledge", "add", "frequencies", tmp_path / f"{rare}.tsv")

    add_list("river")
    assert first_tag("run", "tfidf", "--dataset", dataset) == "river"
    run = Run.objects.get()
    assert (run.knowledge["frequencies"]["name"], run.starter_sources) == ("river.tsv", [])
    add_list("valley")
    assert first_tag("run", "tfidf", "--dataset", dataset) == "valley"
    assert first_tag(*shlex.split(run.command)[1:]) == "river"


def test_combiners_and_later_runs_reuse_models_and_rankings(make_dataset, monkeypatch):
    splits = ["train", "train", "test"]
    dataset = make_dataset([row(n, split=split) for n, split in enumerate(splits)])
    command("run", "wikipedia", "pam", "--dataset", dataset)
    first = exported("run", "pam", "--dataset", dataset)
    for costly in (
        "topic_models.pachinko.train",
        "topic_models.pachinko.Pachinko.pairs_of",
        "leong.wikipedia.pagerank",
    ):
        monkeypatch.setattr(f"picturable.systems.{costly}", None)
    command("run", "pam", "combined-linear", "--dataset", dataset)
    assert exported("run", "pam", "--dataset", dataset) == first
    # A run that reuses a model is charged for it, so that times can be compared.
    for seconds in models_folder(dataset).glob("pam-*/seconds"):
        seconds.write_text("1000")
    command("run", "pam", "--dataset", dataset)
    assert 1000 < Run.objects.first().seconds < 2000
    models = set(models_folder(dataset).glob("*/"))
    with pytest.raises(CommandError, match="Training failed"):
        command("run", "pam", "--dataset", dataset, "--set", "seed=1")
    assert set(models_folder(dataset).glob("*/")) == models


def test_without_a_gold_or_a_second_picture_all_that_can_run_does(make_dataset):
    dataset = make_dataset([row(0, caption="")])
    command("run", "all", "--dataset", dataset)
    unable = set(catalogue()) - {run.system for run in Run.objects.finished()}
    need_gold = {"combined-linear", "combined-svr", "lavrenko", "extmodel", "plsa", "corrlda"}
    read_captions = {"illustrate-overlap", "illustrate-vectorspace", "illustrate-txtlda"}
    assert unable == need_gold | read_captions | PASSED_OVER | {"ranker"}


def test_the_api_queues_a_job(dataset, researcher):
    response = researcher.api("datasets/sample/runs", {"system": "tf"})
    assert response.status_code == 202
    address = f"/api/v1/jobs/{response.json()['job']}"
    assert researcher.get(address).json()["state"] == "queued"
    finish_jobs()
    assert researcher.get(address).json() == {"state": "done", "progress": 100, "error": None}
    assert researcher.api("datasets/sample/runs", {}).json() == {"detail": "system is missing."}
