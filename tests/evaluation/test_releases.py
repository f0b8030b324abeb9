"""A release, as other libraries read it and as Picturable takes it back."""

import json
import zipfile

import pytest
from django.core.management import CommandError
from pyarrow import parquet

import picturable
from corpus.models import Dataset
from tests.helpers import TEXT, WORDS, command, json_command, row

SPLITS = ["train", "train", "dev", "test", "test", "test"]


@pytest.fixture
def study(make_dataset, person, join_crowd, admin):
    rows = [
        row(
            n,
            split=split,
            caption=f"A zeppelin{split} above.",
            license="CC BY 4.0",
            credit=f"by-{split}",
        )
        for n, split in enumerate(SPLITS)
    ]
    dataset = make_dataset(rows)
    command("campaign", "create", "study", "--dataset", dataset, "--annotators-per-item", 2)
    dataset.campaigns.update(crowd_secret="open", instructions="Pick <b>well</b> | [x](y)")
    voters = person(name="secret-user"), join_crowd(dataset.campaigns.get(), "secret-participant")
    for number in range(len(rows)):
        voters[0].tag()
        voters[1].tag(["steam engine", "snow", "valley", "winter", WORDS[number % 5]])
    command("campaign", "freeze", "study")
    command("run", "tf", "--dataset", dataset)
    command("run", "chance", "--dataset", dataset, "--name", "drawn", "--seeds", 2, "--set", "k=4")
    command(
        "campaign", "create", "judged", "--dataset", dataset, "--judge", "tf", "--pool-depth", 2
    )
    for _ in rows:
        work = admin.next("judged").json()
        marks = zip(sorted(work["pool"]), ["right", "wrong"], strict=True)
        tags = [{"text": text, "mark": mark} for text, mark in marks]
        admin.api(f"assignments/{work['assignment']}/submit", {"tags": tags})
    command("campaign", "freeze", "judged")
    return dataset


@pytest.fixture
def folder(study, tmp_path):
    command("export", "release", tmp_path / "release", "--dataset", study)
    return tmp_path / "release"


def everything_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return " ".join(
        str(parquet.read_table(path).to_pylist()) if path.suffix == ".parquet" else path.read_text()
        for path in files
    )


def figures(dataset):
    board = json_command("leaderboard", "--dataset", dataset)
    fields = ("scores", "intervals", "deviations", "ahead_of")
    return {entry["name"]: [entry[name] for name in fields] for entry in board["rows"]}


def test_it_names_nobody_and_its_table_is_computed_again_from_its_files(folder, study):
    assert "secret-" not in everything_in(folder)
    card = (folder / "README.md").read_text()
    assert r"> Pick \<b>well\</b> \| \[x\](y)" in card
    assert "| annotators per item | 2 |" in card
    assert "On the 6 items with several voters, pairwise agreement is 11.1%" in card
    assert "picturable score FOLDER" in card
    table = command("score", folder)
    assert table in card
    assert f"| tf | {figures(study)['tf'][0]['oot_r']:.2f} |" in table
    assert "±" in table

    votes = parquet.read_table(folder / "votes.parquet").to_pylist()
    assert [vote["voter"] for vote in votes] == ["voter-1", "voter-2"] * 6
    for vote in votes:
        assert [TEXT[a:b] for a, b in zip(vote["starts"], vote["ends"], strict=True)] == vote[
            "tags"
        ]
    release = picturable.load(folder)
    assert (len(release.items), set(release.runs)) == (6, {"tf", "drawn"})
    assert release.gold["item-0"][0] == WORDS
    assert [image.size for _, image in release.split("dev").pictures()] == [(64, 48)]
    with pytest.raises(CommandError, match="exists"):
        command("export", "release", folder, "--dataset", study)


def test_it_imports_back_with_the_same_leaderboard_however_often(study, researcher, tmp_path):
    (file := tmp_path / "release.zip").write_bytes(
        researcher.get("/datasets/sample/release.zip").getvalue()
    )
    for _ in range(2):
        assert json_command("import", file, "--dataset", "copy")["rejected"] == []
    copy = Dataset.named("copy")
    assert (copy.runs.count(), list(map(str, copy.golds.all()))) == (3, ["study@1", "captions@1"])
    assert figures(copy) == figures(study)
    command("export", "release", tmp_path / "again", "--dataset", copy)
    assert command("score", tmp_path / "again") == command("score", file)
    with zipfile.ZipFile(file) as archive:
        assert archive.read("votes.parquet") == (tmp_path / "again/votes.parquet").read_bytes()


def test_a_release_that_was_scored_under_another_key_imports_and_scores(folder, study):
    table, manifest = command("score", folder), folder / "picturable-release.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"key": 1}))
    assert command("score", folder) == table
    command("import", folder, "--dataset", "copy")
    assert figures("copy") == figures(study)


def test_a_hidden_gold_stays_hidden_even_from_an_admins_release(study, tmp_path):
    Dataset.objects.update(hides_test=True)
    folder = tmp_path / "release"
    command("export", "release", folder, "--dataset", study, "--gold", "captions", "--addresses")
    content = everything_in(folder)
    assert "zeppelindev" in content
    assert "zeppelintest" not in content
    assert "by-test" not in content
    command("export", "release", folder := tmp_path / "people", "--dataset", study)
    release = picturable.load(folder)
    assert set(release.gold) == set(release.judgments) == {"item-0", "item-1", "item-2"}
    assert "on the split `dev`" in (folder / "README.md").read_text()
    with pytest.raises(CommandError, match="hidden"):
        command("export", "release", tmp_path / "test", "--dataset", study, "--split", "test")


@pytest.mark.any_database
def test_the_datasets_library_loads_it_and_mlcroissant_validates_it(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_DATASETS_OFFLINE", "1")
    import datasets
    import mlcroissant

    def loaded(*config):
        return datasets.load_dataset(str(folder), *config, cache_dir=str(tmp_path / "cache"))

    items = loaded()
    assert items.num_rows == {"train": 2, "dev": 1, "test": 3}
    assert (items["dev"][0]["image"].size, items["dev"][0]["license"]) == ((64, 48), "CC BY 4.0")
    assert loaded("votes")["unsplit"][0]["tags"] == WORDS
    assert loaded("runs").num_rows == {"unsplit": 18}

    described = mlcroissant.Dataset(folder / "croissant.json")
    assert not described.metadata.issues.errors
    assert next(iter(described.records("items-dev")))["items-dev/image"].size == (64, 48)
    assert next(iter(described.records("votes")))["votes/tags"] == [word.encode() for word in WORDS]


@pytest.mark.any_database
def test_a_damaged_release_is_refused_with_the_file_at_fault(folder):
    (folder / "runs.parquet").write_bytes((folder / "runs.parquet").read_bytes()[:100])
    with pytest.raises(picturable.Refusal, match=r"runs\.parquet is damaged"):
        picturable.load(folder)
    (folder / "picturable-release.json").write_text('{"format": 2}')
    with pytest.raises(CommandError, match="A newer Picturable"):
        command("import", folder, "--dataset", "copy")
    with pytest.raises(picturable.Refusal, match="is not a release"):
        picturable.load(folder / "items")
