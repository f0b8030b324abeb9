import pytest
from django.core.management import CommandError

from evaluation.models import Search
from picturable.systems.feng_lapata.extmodel import ExtModel
from tagging.models import Run
from tests.helpers import command, finish_jobs, row

pytestmark = pytest.mark.any_database


@pytest.fixture
def split_dataset(make_dataset):
    """On dev the text's words are right, and on test the training captions' are."""
    return make_dataset(
        [
            row(0, split="train", title="", text="Cats sleep.", caption="A zebra."),
            row(1, split="train", title="", text="Owls hunt.", caption="A zebra."),
            row(2, split="dev", title="", text="The dog and the dog.", caption="A dog."),
            row(3, split="test", title="", text="The mouse and the mouse.", caption="A zebra."),
        ]
    )


def test_the_run_takes_what_is_best_on_dev_and_no_trial_sees_test(split_dataset, monkeypatch):
    asked, rank = [], ExtModel.rank
    monkeypatch.setattr(
        ExtModel, "rank", lambda self, given: asked.append(given.text.text) or rank(self, given)
    )
    search = ["--tune", "caption_weight=1, 0.1,0.10", "--set", "k=1", "--set", "topical_words=0"]
    output = command("run", "extmodel", "--dataset", split_dataset, *search)
    trials = Search.objects.get().trials.values_list("settings", "score")
    assert list(trials) == [([["caption_weight", 1]], 0), ([["caption_weight", 0.1]], 100)]
    assert ["mouse" in text for text in asked] == [False, False, False, True]
    assert "--set caption_weight=0.1" in Run.objects.finished().get().command
    assert "100.00" in output


def test_the_page_searches_in_parallel_steps_and_draws_the_result(split_dataset, researcher):
    form = {"gold": "captions@1", "topics": "2, 3", "visual_terms": "2,4", "image_weight": "0"}
    address = researcher.post("/datasets/sample/runs/tuning/?system=mixlda", form)["Location"]
    assert "Queued" in researcher.get(address).text
    finish_jobs()
    page = researcher.get(address).text
    assert page.count('class="plot"') == 2
    assert "chosen" in page
    assert Search.objects.get().trials.exclude(score=None).count() == 4


def test_a_bad_value_comes_back_at_its_field(split_dataset, researcher):
    form = {"gold": "captions@1", "topics": "2", "image_weight": "0, much"}
    page = researcher.post("/datasets/sample/runs/tuning/?system=mixlda", form)
    errors = page.context["form"].errors
    assert errors == {"image_weight": ["“much” will not do: image_weight must be a number."]}


def test_the_api_tunes_an_illustrator(split_dataset, researcher):
    wanted = {"system": "illustrate-txtlda", "grid": {"topics": [2, 3]}, "measure": "mrr"}
    job = researcher.api("datasets/sample/searches", wanted).json()["job"]
    assert Run.objects.get().job.steps.count() == 2
    finish_jobs()
    assert researcher.get(f"/api/v1/jobs/{job}").json()["state"] == "done"
    assert Run.objects.get().illustrations.count() == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mixlda", "--tune", "topics=5,many"], "topics=many does not suit"),
        (["mixlda", "--tune", "topics="], "at least one parameter"),
        (["mixlda", "--tune", "topics=2", "--tune-for", "top1"], "no measure named"),
        (["mixlda", "plsa", "--tune", "topics=2"], "takes one system"),
        (["tf", "--tune", f"k={','.join(map(str, range(1, 202)))}"], "201 combinations"),
        (["tfidf", "--tune", "idf=general,training"], "what the system learns from"),
    ],
)
def test_a_bad_search_starts_nothing(split_dataset, arguments, message):
    with pytest.raises(CommandError, match=message):
        command("run", *arguments, "--dataset", split_dataset)
    assert not Run.objects.exists()


def test_without_a_dev_split_nothing_is_tuned(make_dataset):
    dataset = make_dataset([row(0, split="train"), row(1, split="test")])
    with pytest.raises(CommandError, match="has no dev"):
        command("run", "mixlda", "--dataset", dataset, "--tune", "topics=2,3")
