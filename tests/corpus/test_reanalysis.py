import pytest

from annotation.models import Offer
from corpus.models import Dataset, Gold, GoldEntry, ItemAnalysis
from jobs.models import Job
from picturable.text.analyser import analyse
from tests.annotation.migrating import migrate_rows
from tests.helpers import TEXT, command, exported, finish_jobs, row


@pytest.fixture
def old_dataset(make_dataset, monkeypatch):
    """A dataset with a campaign, both made with an analysis that split words at hyphens."""

    def split_at_hyphens(texts, language):
        return analyse([text.replace("-", " ") for text in texts], language)

    with monkeypatch.context() as patch:
        patch.setattr("corpus.analyses.analyse", split_at_hyphens)
        dataset = make_dataset([row(0, text=f"An X-ray. {TEXT}", caption="An X-ray")])
    command("campaign", "create", "study", "--dataset", dataset)
    GoldEntry.objects.update(votes=[["ray"]])
    ItemAnalysis.objects.update(version=1)
    Dataset.objects.update(analysis_version=1)
    migrate_rows("corpus", "0029_queue_analysis_3")
    return dataset


def test_the_upgrade_adds_a_gold_and_leaves_a_campaign_its_spans(old_dataset, admin, person):
    offered = list(Offer.objects.values())
    assert "Analyse sample after the upgrade" in admin.get("/datasets/sample/").text
    finish_jobs()
    assert "after the upgrade" not in admin.get("/datasets/sample/").text
    assert [gold.entries.get().votes for gold in Gold.objects.all()] == [[["X-ray"]], [["ray"]]]
    assert str(Dataset.objects.get().default_gold) == "captions@2"
    assert list(Offer.objects.values()) == offered
    person().tag(["ray", "bridge", "river", "station", "harbour"])


def test_a_command_needs_no_worker_for_it(old_dataset):
    command("dataset", "statistics", old_dataset)
    assert not Job.objects.active().exists()
    assert exported("gold", "--dataset", old_dataset)[0]["tags"][0]["text"] == "X-ray"


def test_a_dataset_with_todays_analysis_gets_no_job(dataset):
    command("dataset", "exclude", dataset, "item-0")
    migrate_rows("corpus", "0029_queue_analysis_3")
    assert not Job.objects.active().exists()
