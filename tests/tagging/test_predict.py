import json
import shutil
import subprocess
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

import picturable
from annotation.models import Campaign
from corpus.golds.versions import make_gold
from corpus.models import Gold
from picturable.formats.safe_paths import safe_path
from picturable.text.profiles import Profile
from tagging.models import Run
from tagging.runs.model_storage import models_folder
from tests.helpers import (
    TEXT,
    command,
    exported,
    finish_jobs,
    json_command,
    picture,
    require,
    row,
    write_source,
)
from tests.pages import article, figure
from tests.servers import web_server

pytestmark = pytest.mark.any_database


@pytest.fixture
def trained(make_dataset):
    rows = [row(n, split="test" if n == 0 else "train", caption="A harbour.") for n in range(12)]
    dataset = make_dataset(rows)
    command("run", "ranker", "--dataset", dataset)
    return dataset


@pytest.fixture
def files(tmp_path):
    (tmp_path / "a.png").write_bytes(picture())
    (tmp_path / "a.txt").write_text(TEXT)
    return [tmp_path / "a.png", "--text", tmp_path / "a.txt"]


def test_with_nothing_trained_the_command_and_python_use_auto(db, files):
    found = json_command("tag", *files)
    assert (found["system"], found["note"]) == ("auto", "")
    assert "steam engine" in [tag["text"] for tag in found["tags"]]
    assert picturable.tag(files[0], TEXT).to_json() == found
    assert picturable.tag(files[0], TEXT, system="tf").tags[0].text == "Trains"
    with pytest.raises(CommandError, match="ranker must first be run"):
        command("tag", *files, "--system", "ranker")
    with pytest.raises(picturable.Refusal, match="ranker must first be run"):
        picturable.tag(files[0], TEXT, system="ranker")


def test_a_picture_alone_needs_sight(db, files):
    files[2].unlink()
    with pytest.raises(
        CommandError, match="Only auto-vision tags a picture alone, and it needs sight"
    ):
        command("tag", files[0])


def test_auto_stands_in_if_the_vision_model_cannot_be_loaded(db, files, offline):
    for found in (json_command("tag", *files), picturable.tag(files[0], TEXT).to_json()):
        assert found["system"] == "auto"
        assert "could not be loaded. These tags come from auto." in found["note"]


def test_without_a_gold_auto_gives_phrases_and_the_baselines_words(holiday):
    command("run", "auto", "tf", "--dataset", "holiday")
    profiles = dict(Run.objects.values_list("system", "profile"))
    assert profiles == {"auto": Profile.NOUNS_AND_PHRASES, "tf": Profile.CONTENT_WORDS}


def test_a_model_still_answers_after_its_dataset_has_changed(trained, files):
    command("dataset", "exclude", trained, "item-5")
    assert json_command("tag", *files, "--dataset", trained)["tags"][0]["text"] == "harbour"


def test_the_page_marks_each_systems_tags_and_keeps_the_picture(db, researcher):
    form = {"text": "Trains pass <b>.[picture] A train stops.", "systems": ["tf", "lead"]}
    page = researcher.post("/try/", form | {"image": SimpleUploadedFile("a.png", picture())})
    assert (
        page.text.count("<mark>Trains</mark> <mark>pass</mark> &lt;b&gt;. A <mark>train</mark>")
        == 2
    )
    assert page.context["document"].image_offset == 16
    assert "<mark>" in researcher.post("/try/", form | {"kept": page.context["kept"]}).text
    assert "Choose a picture" in researcher.post("/try/", form).text


def test_a_pages_address_is_enough(db, researcher, settings):
    with web_server({"/": article(figure("a.png")), "/a.png": picture(0, (200, 200))}) as site:
        assert "private or loopback" in researcher.post("/api/v1/tag", {"url": site.url}).text
        settings.PRIVATE_HOSTS = [site.host]
        assert json_command("tag", site.url)["tags"][0]["text"] == "lighthouse"


@pytest.fixture
def holiday(db, tmp_path):
    texts = ["We sailed out of the harbour at dawn.", "Snow fell on the <hut> & the café."]
    rows = [row(n, text=text, caption="", title="") for n, text in enumerate(texts)]
    listing = write_source(tmp_path / "holiday", rows)
    for number in range(2):
        (tmp_path / f"holiday/images/{number}.png").write_bytes(picture(50 + number))
    command("import", listing, "--dataset", "holiday")


def test_a_trained_system_tags_another_dataset_which_can_then_be_searched(
    trained, holiday, researcher
):
    models = set(models_folder(trained).iterdir())
    address = researcher.post(f"/runs/{Run.objects.get().pk}/apply/", {"dataset": "holiday"})[
        "Location"
    ]
    finish_jobs()
    assert set(models_folder(trained).iterdir()) == models
    assert exported("run", "ranker", "--dataset", "holiday")[0]["tags"][0] == "harbour"
    found = researcher.get(address, {"tag": "Cafés"}).context["page"]
    assert [output.item.external_id for output in found] == ["item-1"]
    assert not researcher.get(address, {"tag": "caf"}).context["page"]
    assert Run.objects.first().command.startswith("picturable apply ranker")


def test_it_is_not_scored_on_a_dataset_that_shares_its_training_items(trained, make_dataset):
    make_dataset([row(0)], "copy")
    command("apply", "ranker", "--trained-on", trained, "--dataset", "copy")
    assert json_command("leaderboard", "--dataset", "copy")["rows"] == []


@pytest.fixture
def tagged_on_test_only(make_dataset):
    dataset = make_dataset([row(n, split="test" if n < 10 else "train") for n in range(12)])
    votes = {item.pk: [["harbour"]] for item in dataset.items.filter(split="test")}
    make_gold(dataset, "study", votes, Gold.Origin.MODEL, Profile.CONTENT_WORDS)
    return dataset


@pytest.mark.parametrize("system", ["ranker", "combined-linear"])
def test_what_learnt_in_folds_from_a_gold_of_test_items_can_be_applied(
    system, tagged_on_test_only, holiday, make_dataset
):
    command("run", system, "--dataset", tagged_on_test_only, "--gold", "study", "--folds")
    command("apply", system, "--trained-on", tagged_on_test_only, "--dataset", "holiday")
    assert "harbour" in exported("run", system, "--dataset", "holiday")[0]["tags"]
    assert Run.objects.first().training == Run.Training.OTHER

    make_dataset([row(0, text="Only its picture is that of a test item.")], "copy")
    command("apply", system, "--trained-on", tagged_on_test_only, "--dataset", "copy")
    assert Run.objects.first().training == Run.Training.OVERLAP


def test_what_learnt_in_folds_from_a_gold_of_test_items_can_be_exported(
    tagged_on_test_only, files, tmp_path
):
    command("run", "ranker", "--dataset", tagged_on_test_only, "--gold", "study", "--folds")
    command("export", "model", "ranker", tmp_path / "model", "--dataset", tagged_on_test_only)
    assert picturable.tag(files[0], TEXT, model=tmp_path / "model").tags[0].text == "harbour"


def test_exiftool_reads_the_sidecars(holiday, tmp_path):
    exiftool = require(shutil.which("exiftool"), "exiftool")
    tags = ["a & <b>", "café", "=1+1"]
    (tmp_path / "mine.jsonl").write_text(json.dumps({"id": "item-1", "tags": tags}))
    command("submit", tmp_path / "mine.jsonl", "--dataset", "holiday", "--name", "mine")
    command("export", "run", "mine", "--dataset", "holiday", "--xmp", tmp_path / "out.zip")
    archive = zipfile.ZipFile(tmp_path / "out.zip")
    assert archive.read("holiday-from-picturable/images/1.png") == picture(51)
    sidecar = archive.extract("holiday-from-picturable/images/1.png.xmp", tmp_path)
    [read] = json.loads(
        subprocess.check_output([exiftool, "-json", "-validate", "-subject", sidecar])
    )
    assert (read["Subject"], read["Validate"]) == (tags, "OK")
    csv = command("export", "run", "mine", "--dataset", "holiday", "--format", "csv")
    assert csv.splitlines()[-1] == "item-1,3,'=1+1"


def test_a_sidecars_path_stays_inside_and_is_never_shared():
    taken = set()
    wanted = ["../../a.JPG", "C:\\b\\a.png", "/A.png", "..", "https://e.org/x?y"]
    assert [safe_path(path, "jpeg", taken) for path in wanted] == [
        "a.JPG",
        "C_/b/a.png",
        "A-2.png",
        "picture.jpeg",
        "https_/e.org/x_y.jpeg",
    ]


def test_a_campaign_takes_first_what_systems_disagree_on_and_says_so(
    make_dataset, person, researcher
):
    titles = ["Dogs chase cats", "Winter journey", "Dogs bark"]
    dataset = make_dataset(
        [row(n, title=title, text="Dogs chase cats.") for n, title in enumerate(titles)]
    )
    create = ["campaign", "create", "study", "--dataset", dataset, "--order", "disagreement"]
    with pytest.raises(CommandError, match="Two systems must have tagged"):
        command(*create)
    command("run", "tf", "title", "--dataset", dataset)
    command(*create, "--limit", 2, "--min-tags", 1)
    tasks = Campaign.objects.get().tasks.order_by("position")
    assert [task.item.title for task in tasks] == ["Winter journey", "Dogs bark"]
    assert person().tag(["Dogs"])["title"] == "Winter journey"
    command("campaign", "freeze", "study")
    for address in ("/campaigns/study/", "/datasets/sample/leaderboard/"):
        assert "not random" in researcher.get(address).text
