import pytest
from django.core.management import CommandError

from annotation.api.campaigns import CampaignRequest
from annotation.campaigns.preparation import start_campaign
from annotation.campaigns.settings import SETTINGS
from annotation.models import Campaign
from jobs import lifecycle
from tests.helpers import command, finish_jobs, row, write_source, zipped


def test_a_campaign_may_take_the_first_items_of_one_split(make_dataset):
    dataset = make_dataset([row(n, split="test" if n else "train") for n in range(4)])
    command("campaign", "create", "study", "--dataset", dataset, "--split", "test", "--limit", 2)
    assert [task.item.external_id for task in Campaign.objects.get().tasks.all()] == [
        "item-1",
        "item-2",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["study"], "already exists"),
        (["captions"], "a gold that Picturable makes"),
        (["assisted"], "a gold that Picturable makes"),
        (["new", "--lease-minutes", "nan"], "Enter a number.*--lease-minutes"),
        (["new", "--min-tags", "0"], "greater than or equal to 1.*--min-tags"),
        (["new", "--split", "dev"], "no dev split"),
    ],
)
def test_a_bad_request_makes_nothing(campaign, arguments, message):
    with pytest.raises(CommandError, match=message):
        command("campaign", "create", *arguments, "--dataset", "sample")
    assert Campaign.objects.get() == campaign


@pytest.mark.parametrize(
    ("field", "value"), [("name", "a b"), ("name", "captions"), ("name", "study"), ("split", "dev")]
)
def test_a_bad_value_comes_back_at_its_field(campaign, admin, field, value):
    address = "/datasets/sample/campaigns/new/"
    shown = {field.name: field.value() for field in admin.get(address).context["form"]}
    sent = {name: value for name, value in shown.items() if value not in (None, False)}
    form = admin.post(address, sent | {"name": "new", field: value}).context["form"]
    assert (list(form.errors), form[field].value()) == ([field], value)


def test_it_waits_for_an_import_that_is_still_adding_items(dataset, admin, tmp_path):
    write_source(tmp_path / "more", [row(number) for number in range(5)])
    admin.post("/api/v1/datasets/sample/imports", {"file": zipped(tmp_path / "more")})
    with pytest.raises(CommandError, match="still being added"):
        command("campaign", "create", "study", "--dataset", dataset)
    finish_jobs()
    assert "with 5 items" in command("campaign", "create", "study", "--dataset", dataset)


def test_an_interrupted_creation_can_be_repeated(dataset):
    lifecycle.cancel(start_campaign(Campaign(name="study", dataset=dataset)).pk)
    assert "with 3 items" in command("campaign", "create", "study", "--dataset", dataset)


def test_the_api_takes_every_setting(dataset, admin):
    assert set(SETTINGS) <= set(CampaignRequest.model_fields)
    admin.api("datasets/sample/campaigns", {"name": "closed", "open_to_all": False})
    assert not Campaign.named("closed").open_to_all


def test_the_form_says_truly_how_many_pictures_have_no_words_to_pick(make_dataset, admin):
    dataset = make_dataset([row(0), row(1, title="", text="")])
    address = "/datasets/sample/campaigns/new/"
    assert "1 picture has no text" in admin.get(address).text
    assert "no text to pick" not in admin.get(address + "?preset=open").text
    assert "with 1 item" in command("campaign", "create", "study", "--dataset", dataset)
