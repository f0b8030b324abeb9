"""What was excluded comes back as if it had never been away."""

import pytest

from corpus.models import Gold, GoldEntry, Item
from tests.annotation.migrating import migrate_rows
from tests.helpers import command, exported, json_command, row


def exclude(*numbers):
    command("dataset", "exclude", "sample", *(f"item-{number}" for number in numbers))


def restore(*numbers):
    command("dataset", "restore", "sample", *(f"item-{number}" for number in numbers))


def test_an_item_that_was_excluded_during_an_import_is_in_the_gold(dataset, make_dataset):
    exclude(0)
    make_dataset([row(number) for number in range(4)])
    restore(0)
    assert len(exported("gold", "--dataset", "sample")) == 4
    assert dataset.golds.count() == 2


def test_the_upgrade_mends_a_gold_that_lacks_an_excluded_item(dataset):
    exclude(0)
    GoldEntry.objects.filter(item__is_excluded=True).delete()
    Gold.objects.update(digest="as an earlier release made it")
    migrate_rows("corpus", "0021_queue_analysis")
    restore(0)
    assert len(exported("gold", "--dataset", "sample")) == 3


def test_excluded_items_get_a_split_and_follow_their_near_duplicates(make_dataset):
    twins = [row(20 + number, image=f"images/{number}.png") for number in range(8)]
    dataset = make_dataset([*map(row, range(10)), *twins])
    exclude(9, *range(20, 28))
    command("dataset", "split", "sample", "--shares", 1, 1, 1)
    split_of = dict(dataset.all_items.values_list("external_id", "split"))
    assert all(split_of.values())
    assert [split_of[f"item-{n}"] for n in range(8)] == [split_of[twin["id"]] for twin in twins]


def test_the_gallery_warns_of_items_without_a_split(make_dataset, admin):
    make_dataset([row(0, split="test"), row(1)])
    assert "1 picture has no split" in admin.get("/datasets/sample/").text


def test_a_campaign_follows_the_dataset_but_keeps_its_own_withdrawals(campaign, admin):
    first, second, _ = campaign.tasks.all()
    admin.post(f"/campaigns/study/items/{second.pk}/", {"withdraw": ""})
    exclude(0, 1)
    refused = admin.post(f"/campaigns/study/items/{first.pk}/", {"restore": ""})
    assert "sample excludes this picture" in refused.text
    assert "Bring back" not in admin.get("/campaigns/study/items/").text
    restore(0, 1)
    assert [task.is_withdrawn for task in campaign.tasks.all()] == [False, True, False]


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("/datasets/sample/", "Every picture is excluded"),
        ("/datasets/sample/delete/", "Its 3 pictures"),
        ("/datasets/sample/leaderboard/", "Every picture of captions@1 is excluded"),
        ("/datasets/sample/leaderboard/?task=illustration", "There is nothing to score"),
        ("/runs/{run}/", "This run cannot be scored"),
    ],
)
def test_pages_tell_the_truth_when_all_is_excluded(dataset, admin, page, message):
    command("run", "tf", "--dataset", "sample")
    admin.post("/datasets/sample/exclude/", {"scope": "all"})
    response = admin.get(page.format(run=dataset.runs.get().pk))
    assert response.status_code == 200
    assert message in response.text


def test_an_illustrator_keeps_its_row_while_its_pool_is_the_same(make_dataset, admin):
    splits = ["train", "train", "dev", "test", "test"]
    make_dataset([row(number, split=split) for number, split in enumerate(splits)])
    command("run", "illustrate-overlap", "--dataset", "sample")

    def has_row():
        return bool(json_command("leaderboard", "--dataset=sample", "--task=illustration")["rows"])

    exclude(0, 2)
    assert has_row()
    exclude(3)
    assert not has_row()
    page = admin.get("/datasets/sample/leaderboard/?task=illustration").text
    assert "have changed since the illustrators ran" in page
    assert [entry["id"] for entry in exported("run", "illustrate-overlap", "--dataset=sample")] == [
        Item.included.get(split="test").external_id
    ]
    restore(3)
    assert has_row()
