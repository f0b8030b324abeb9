import pytest

from annotation.models import Offer
from corpus.models import Dataset, ItemAnalysis
from picturable.text.analyser import analyse_for_key_1
from tests.helpers import TEXT, command, exported, finish_jobs, row

NOTICE = "An earlier release analysed"


@pytest.fixture
def old_dataset(make_dataset, monkeypatch):
    """A dataset with a campaign, both made with the analysis of an earlier release."""
    with monkeypatch.context() as patch:
        patch.setattr("corpus.analyses.analyse", lambda texts, _: analyse_for_key_1(texts))
        dataset = make_dataset([row(0, text=f"An X-ray. {TEXT}", caption="An X-ray")])
    command("campaign", "create", "study", "--dataset", dataset)
    ItemAnalysis.objects.update(version=1)
    Dataset.objects.update(analysis_version=1)
    return dataset


def test_the_job_adds_a_gold_and_leaves_a_campaign_its_spans(old_dataset, admin, person):
    offered = list(Offer.objects.values())
    assert NOTICE in admin.get("/datasets/sample/").text
    admin.post("/datasets/sample/analyse/")
    assert admin.post("/datasets/sample/analyse/").status_code == 409
    finish_jobs()
    assert NOTICE not in admin.get("/datasets/sample/").text
    assert [gold.entries.get().votes for gold in old_dataset.golds.all()] == [
        [["X-ray"]],
        [["ray"]],
    ]
    assert list(Offer.objects.values()) == offered
    person().tag(["ray", "bridge", "river", "station", "harbour"])
    command("dataset", "analyse", old_dataset)
    assert old_dataset.golds.count() == 2


def test_a_new_run_gives_whole_words_and_warns_of_the_old_gold(old_dataset, capsys):
    command("run", "tf", "--dataset", old_dataset)
    assert NOTICE in capsys.readouterr().err
    assert "X-ray" in exported("run", "tf", "--dataset", old_dataset)[0]["tags"]
    assert old_dataset.golds.count() == 1
