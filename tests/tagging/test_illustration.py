import shutil

import pytest
from django.core.management import CommandError

from picturable.systems.catalogue import ILLUSTRATORS
from picturable.systems.illustrators.mixlda import IllustrateMixLda
from picturable.systems.illustrators.overlap import Overlap
from tagging.models import Run
from tagging.runs.model_storage import models_folder
from tests.helpers import board_rows, command, exported, json_command, row

pytestmark = pytest.mark.any_database

ANIMALS = ["zebra", "walrus", "badger", "falcon", "salmon", "donkey", "beetle"]


def animal(number, split="test", **fields):
    name = ANIMALS[number]
    told = {"text": f"We watched the {name} for a week.", "caption": f"A {name} at dawn."}
    return row(number, split=split, **told | fields)


@pytest.fixture
def zoo(make_dataset):
    splits = ["train", "train", "dev", "dev", "test", "test", "test"]
    credit = {"credit": "Field Survey", "license": "CC0"}
    return make_dataset([animal(n, split, **credit) for n, split in enumerate(splits)])


def test_each_text_is_scored_in_the_pool_of_its_own_split(zoo, researcher):
    command("run", "tf", *(kind.name for kind in ILLUSTRATORS), "--dataset", zoo)
    rows = board_rows()
    assert rows["illustrate-vectorspace"]["scores"] == {"top1": 100, "top5": 100, "mrr": 100}
    assert (rows["illustrate-overlap"]["pool"], rows["illustrate-overlap"]["items"]) == (3, 3)
    assert [rows[kind.name]["sees"] for kind in ILLUSTRATORS] == ["captions"] * 3 + ["pixels"]
    assert "top1" not in rows["tf"]["scores"]
    assert "tf" not in board_rows("--task", "illustration")
    assert board_rows("--split", "dev")["illustrate-overlap"]["pool"] == 2
    assert exported("run", "illustrate-overlap", "--dataset", zoo)[0] == {
        "id": "item-2",
        "pictures": ["item-2", "item-3"],
    }
    assert "sees pixels" in researcher.get("/datasets/sample/leaderboard/?task=illustration").text
    run = Run.objects.get(system="illustrate-overlap")
    assert "1st of 3" in researcher.get(f"/runs/{run.pk}/answers/").text
    assert "its own picture came 1st" in researcher.get(f"/runs/{run.pk}/").text


def test_a_run_leaves_the_leaderboard_when_its_pool_grows(make_dataset):
    command("run", "illustrate-overlap", "--dataset", make_dataset([animal(0)]))
    make_dataset([animal(0), animal(1)])
    assert board_rows() == {}


def test_a_tie_never_favours_the_right_picture(make_dataset):
    dataset = make_dataset([animal(n, caption="A week.") for n in range(6)])
    command("run", "illustrate-overlap", "--dataset", dataset)
    scores = board_rows()["illustrate-overlap"]["scores"]
    assert scores == pytest.approx({"top1": 0, "top5": 0, "mrr": 100 / 6})


def test_the_same_picture_under_another_caption_is_right_too(make_dataset):
    twin = animal(1, image="images/0.png", text="We watched the zebra.")
    command("run", "illustrate-overlap", "--dataset", make_dataset([animal(0), twin, animal(2)]))
    assert board_rows()["illustrate-overlap"]["scores"]["top1"] == 100


@pytest.mark.parametrize(
    ("kind", "shown"), [(Overlap, (True, False)), (IllustrateMixLda, (False, True))]
)
def test_an_illustrator_is_shown_only_what_it_declares(zoo, monkeypatch, kind, shown):
    offers, index = [], kind.index
    monkeypatch.setattr(kind, "index", lambda self, pool: index(self, [*map(noted, pool)]))

    def noted(offer):
        offers.append((bool(offer.caption.text), bool(offer.features)))
        return offer

    command("run", kind.name, "--dataset", zoo)
    assert offers == [shown] * 5


def test_a_pasted_text_gets_pictures_with_their_credit(zoo, researcher, tmp_path):
    (tmp_path / "story.txt").write_text("\ufeffTwo badgers dug under the fence.\r\n", "utf-8")
    [found] = json_command("illustrate", tmp_path / "story.txt", "--dataset", zoo)
    assert (found["id"], found["credit"], found["license"]) == ("item-2", "Field Survey", "CC0")
    page = researcher.illustrate("A falcon dives.").text
    assert "A falcon at dawn." in page
    assert "Field Survey · CC0" in page
    assert "no nouns" in researcher.illustrate("It is.").text


def test_a_request_never_trains_a_model(zoo, tmp_path):
    (tmp_path / "story.txt").write_text("We watched the zebra.")
    asking = [
        "illustrate",
        tmp_path / "story.txt",
        "--dataset",
        zoo,
        "--system",
        "illustrate-txtlda",
    ]
    with pytest.raises(CommandError, match="must first be run on"):
        command(*asking)
    command("run", "illustrate-txtlda", "--dataset", zoo)
    assert len(json_command(*asking, "--top", 2)) == 2
    command("run", "illustrate-txtlda", "--dataset", zoo)
    found = json_command(*asking)
    shutil.rmtree(models_folder(zoo))
    assert json_command(*asking) == found


def test_topics_can_be_browsed_by_word_and_from_an_item(zoo, researcher):
    command("run", "txtlda", "--dataset", zoo)
    run, item = Run.objects.get(), zoo.items.first()
    assert run.topics.count() == 2
    assert sum(share.share for share in item.topic_shares.all()) == pytest.approx(1, abs=0.02)
    assert "2 topics" in researcher.get(f"/runs/{run.pk}/topics/?q=Zebras").text
    assert "No topic has" in researcher.get(f"/runs/{run.pk}/topics/?q=falcon").text
    topic = item.topic_shares.order_by("share").last().topic
    assert topic.get_absolute_url() in researcher.get(item.get_absolute_url()).text
    assert item.picture.thumbnail_url in researcher.get(topic.get_absolute_url()).text
