"""A release, as other libraries read it and as Picturable takes it back."""

import json
import zipfile

import pyarrow
import pytest
from django.core.management import CommandError
from pyarrow import parquet

import picturable
from corpus.models import Dataset
from tests.helpers import TEXT, WORDS, command, json_command, picture, row, write_source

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
    for _ in rows:
        voters[0].tag()
    for number in range(len(rows)):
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
    assert "| annotators wanted per item | 2 |" in card
    assert "On the 6 pictures with several answers, pairwise agreement is 11.1%" in card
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


@pytest.mark.any_database
def test_only_items_that_match_take_its_votes_and_an_ablation_keeps_its_settings(study, tmp_path):
    command("run", "tf", "--dataset", study, "--name", "short", "--set", "k=2")
    command("export", "release", folder := tmp_path / "release", "--dataset", study)
    other = write_source(tmp_path / "other", [row(n) for n in range(6)])
    for number in range(6):
        (other.parent / f"images/{number}.png").write_bytes(picture(100 + number))
    command("import", other, "--dataset", "other")
    with pytest.raises(CommandError, match="No row"):
        command("import", folder, "--dataset", "other")
    taken = Dataset.named("other")
    assert (list(map(str, taken.golds.all())), taken.runs.count()) == (["captions@1"], 0)
    assert "left out for 6 of its 6 items" in taken.imports.latest("pk").warnings[0]

    command("export", "release", tmp_path / "bare", "--dataset", study, "--addresses")
    command("import", write_source(tmp_path / "same", [row(n) for n in range(6)]), "--dataset=same")
    for release, name in [(tmp_path / "bare", "other"), (folder, "same")]:
        with pytest.raises(CommandError, match="No row"):
            command("import", release, "--dataset", name)
    assert (taken.runs.count(), Dataset.named("same").golds.get(name="study").size) == (0, 6)

    command("import", folder, "--dataset", "copy")
    board = json_command("leaderboard", "--dataset", "copy")
    assert {one["name"]: one["settings"] for one in board["rows"]}["short"] == "k=2"


@pytest.mark.any_database
def test_its_tables_keep_to_the_limits_of_tag_files(folder):
    damages = [
        ("votes", {"tags": [None] * 5}, "empty value in the column “tags”"),
        ("votes", {"tags": ["x" * 201] * 5}, "more than 200 characters"),
        ("votes", {"tags": ["x"] * 101}, "more than 100 tags"),
        ("votes", {"ends": [10**6] * 5}, "outside the text"),
        ("runs", {"tags": ["x"] * 10_001}, "more than 10,000 tags"),
    ]
    for name, change, message in damages:
        sound = parquet.read_table(path := folder / f"{name}.parquet")
        first, *rest = sound.to_pylist()
        parquet.write_table(pyarrow.Table.from_pylist([first | change, *rest], sound.schema), path)
        with pytest.raises(CommandError, match=message):
            command("import", folder, "--dataset", "copy")
        assert not Dataset.named("copy").golds.filter(name="study").exists()
        parquet.write_table(sound, path)
