"""Visual features in the database."""

from corpus.models import PictureFeatures
from corpus.pictures import features
from picturable.images.features import Feature
from tests.helpers import command, row


def test_features_are_computed_once_for_each_picture_and_only_when_wanted(
    make_dataset, monkeypatch
):
    dataset = make_dataset([row(0), row(1), row(2, image="images/0.png")])
    command("run", "tf", "txtlda", "--dataset", dataset)
    assert not PictureFeatures.objects.exists()
    assert list(map(len, features.pictures_lacking(dataset.items.all(), [Feature.GRID]))) == [2]
    command("run", "lavrenko", "--dataset", dataset)
    assert list(PictureFeatures.objects.values_list("kind", flat=True)) == ["grid", "grid"]
    monkeypatch.setattr("picturable.images.grid.regions", None)
    assert "tagged 3 items" in command("run", "corrlda", "--dataset", dataset)
