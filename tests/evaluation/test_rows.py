"""A row is replaced only by someone who owns it and means to."""

import pytest
from django.core.management import CommandError

from accounts.models import Role
from corpus.models import Dataset
from tagging.models import Run
from tests.evaluation.test_named_runs import SPLITS, rows, run, story, upload
from tests.helpers import command, finish_jobs


@pytest.fixture
def dataset(make_dataset):
    return make_dataset([story(number, split=split) for number, split in enumerate(SPLITS)])


def start(who, **fields):
    response = who.api("datasets/sample/runs", {"system": "tf"} | fields)
    finish_jobs()
    return response


def test_a_different_run_gets_a_row_of_its_own(dataset, researcher):
    run("tf")
    whole = rows()["tf"]["scores"]
    run("tf", "--split", "test", "--limit", 2)
    assert start(researcher).json()["name"] == "tf-3"
    run("tf", "--split", "test", "--limit", 2)
    assert {name: row["attempted"] for name, row in rows().items()} == {
        "tf": 4,
        "tf-2": 2,
        "tf-3": 4,
    }
    assert rows()["tf"]["scores"] == whole
    assert start(researcher, replace=True).status_code == 409
    run("tf", "--set", "k=1", "--replace")
    assert rows()["tf"]["scores"] != whole


def test_a_replaced_run_ranks_on_no_split(dataset):
    run("tf")
    run("tf", "--split", "dev", "--set", "k=1", "--replace")
    assert (list(rows()), list(rows("--split", "dev"))) == ([], ["tf"])


def test_a_repeated_run_refreshes_its_row(dataset, admin):
    run("chance", "--seeds", 2)
    assert start(admin, system="chance", seeds=2).json()["name"] == "chance"
    assert (list(rows()), rows()["chance"]["seeds"], Run.objects.count()) == (["chance"], 2, 4)


def test_tuning_leaves_the_untuned_row(dataset):
    run("tfidf")
    run("tfidf", "--tune", "k=20,1")
    run("tfidf", "--tune", "k=20,2")
    assert set(rows()) == {"tfidf", "tfidf-tuned", "tfidf-tuned-2"}


def test_a_name_is_replaced_only_on_request(dataset, researcher, admin):
    start(researcher, name="mine")
    refused = start(researcher, name="mine", parameters={"k": 1})
    assert (refused.status_code, refused.json()["field"]) == (409, "replace")
    assert upload(researcher, "mine").status_code == 409
    assert upload(admin, "mine", replace=True).status_code == 409
    assert rows()["mine"]["system"] == "tf"
    assert upload(researcher, "mine", replace=True).status_code == 201
    assert rows()["mine"]["system"] == "mine"


def test_an_upload_for_another_split_joins_its_row(dataset, researcher):
    codes = [upload(researcher, "mine", split).status_code for split in ("dev", "test", "dev")]
    assert codes == [201, 201, 409]
    assert list(rows()) == list(rows("--split", "dev")) == ["mine"]


def test_a_failed_run_does_not_hold_its_name(dataset, researcher):
    job = researcher.api("datasets/sample/runs", {"system": "tf", "name": "mine"}).json()["job"]
    researcher.api(f"jobs/{job}/cancel")
    assert start(researcher, name="mine", parameters={"k": 1}).status_code == 202


def test_rename_and_remove_act_on_the_whole_row(dataset):
    run("tf")
    run("tf", "--set", "k=1", "--seeds", 2, "--replace")
    run("tf", "--set", "k=2")
    with pytest.raises(CommandError, match="Another row"):
        command("runs", "rename", "tf-2", "tf", "--dataset", dataset)
    command("runs", "rename", "tf", "old", "--dataset", dataset)
    assert set(rows()) == {"old", "tf-2"}
    assert "Removed old, with its 3 runs." in command("runs", "remove", "old", "--dataset", dataset)
    command("runs", "rename", "tf-2", "tf", "--dataset", dataset)
    assert list(rows()) == ["tf"]


def test_a_bad_new_name_comes_back_in_its_form(dataset, admin):
    run("tf")
    page = admin.post(f"/runs/{Run.objects.get().pk}/rename/", {"name": "TFIDF"})
    assert "looks like “tfidf”" in page.context["form"].errors["name"][0]
    assert 'value="TFIDF"' in page.text


class TestUnderAHiddenGold:
    @pytest.fixture(autouse=True)
    def hidden(self, dataset):
        Dataset.objects.update(hides_test=True, daily_submissions=2)

    @pytest.mark.parametrize("part", [{"split": "test", "limit": 1}, {"limit": 9}])
    def test_a_run_for_a_few_hidden_items_is_refused(self, researcher, part):
        assert "at least half of its 4 items" in start(researcher, **part).json()["detail"]
        assert start(researcher, split="test", limit=2).status_code == 202

    def test_a_run_that_ends_with_tags_for_a_few_is_not_scored(self, researcher, tmp_path):
        (tmp_path / "terms.txt").write_text("bison")
        command("knowledge", "add", "vocabulary", tmp_path / "terms.txt")
        form = {"systems": "tf", "gold": "captions@1", "is_strict": "on"}
        vocabulary = researcher.get("/datasets/sample/runs/").context["form"].fields["vocabulary"]
        researcher.post(
            "/datasets/sample/runs/", form | {"vocabulary": vocabulary.queryset.get().pk}
        )
        finish_jobs()
        assert (rows(), "at least half" in Run.objects.get().job.error) == ({}, True)

    def test_runs_and_uploads_share_the_quota(self, researcher, person):
        form = {"systems": ["tf", "lead", "title"], "gold": "captions@1"}
        assert "title is over that" in researcher.post("/datasets/sample/runs/", form).text
        assert not Run.objects.exists()
        assert start(researcher, system="chance", seeds=3).status_code == 202
        assert upload(researcher, "mine").status_code == 201
        assert start(researcher).status_code == 429
        assert start(researcher, split="dev").status_code == 202
        assert start(person(Role.ADMIN), split="test", limit=1).status_code == 202
