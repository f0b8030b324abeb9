"""What each release stored still opens. A folder of `tests/releases` is never changed.

Each of the first three installations has a campaign with two golds and some runs, a run that is
half done, and an upload that waits to be imported.
All texts are made up, and all tags are scripted.

| Folder | Made with | Holds                                                                      |
| 1      | 0f6250f   | A home folder                                                              |
| 2      | 6f22dd6   | A backup, with knowledge and a model of every system                       |
| 3      | c4a5d48   | The same as a home folder and as a backup, an exported model and a plug-in |
| 4      | 0aa34d8   | A backup with packed analyses, open tagging, consent, seeds and judging    |

Folders 5 and 6 are described in `test_release_5.py` and `test_release_6.py`.
"""

import json
import os
import shutil
import sqlite3
import zipfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import requests
from pyarrow import parquet

import picturable
from benchmarks.installation import wait_for
from tests.helpers import TEXT, picture
from tests.installations import installation

RELEASES = Path(__file__).parents[1] / "releases"
INSTALLATIONS = sorted([*RELEASES.glob("*/home.zip"), *RELEASES.glob("*/backup.zip")])
MAX_JOB_ID = 50
FINISHED_STUDIES = {"3"}
RULES = ("spans", "own_words", "asks_marks", "allows_fewer")


def name_of(archive):
    return f"{archive.parent.name}-{archive.stem}"


def expected_of(archive):
    return json.loads(archive.with_name("expected.json").read_bytes())


def unpack(archive, site):
    home = site.folder / "home"
    zipfile.ZipFile(archive).extractall(home)
    with closing(sqlite3.connect(home / "picturable.sqlite3")) as database:
        database.executescript((home / "database.sql").read_text("utf-8"))


def scores_of(site, gold):
    options = ["--dataset=sample", f"--gold={gold}", "--format=json"]
    rows = json.loads(site.run("leaderboard", *options))["rows"]
    return {row["system"]: row["scores"] for row in rows}


def assert_like(system, tags, recorded):
    """A ranker of key 1 now sees today's phrases, and leaves out its unlikely tags."""
    texts = [tag["text"] for tag in tags]
    if system == "ranker":
        assert texts[:3] == recorded[:3]
        assert len(set(texts) - set(recorded)) <= 1
    else:
        assert texts == recorded, system


@pytest.fixture
def plugin(tmp_path):
    """The plug-in of c4a5d48, after the changelog's step for plug-ins."""
    folder = shutil.copytree(RELEASES / "3/plugin", tmp_path / "plugin")
    code = folder / "nearby.py"
    code.write_text(code.read_text().replace("Offer", "PoolImage"))
    return {"PYTHONPATH": str(folder)}


@pytest.fixture(scope="module")
def restore(tmp_path_factory):
    """Restores a backup. On SQLite, the tests after the first get a copy of the restored home."""
    homes = {}

    def restore(archive, site):
        if archive in homes:
            shutil.copytree(homes[archive], site.folder / "home")
            return
        site.run("restore", archive)
        if "DATABASE_URL" not in os.environ:
            homes[archive] = tmp_path_factory.mktemp("restored") / "home"
            shutil.copytree(site.folder / "home", homes[archive])

    return restore


@pytest.fixture
def site(archive, plugin, restore):
    """A home is opened where it lies or, on PostgreSQL, moved there from SQLite."""
    with ExitStack() as stack:
        site = stack.enter_context(installation(plugin, migrated=False))
        if archive.name == "backup.zip":
            restore(archive, site)
        elif "DATABASE_URL" in os.environ:
            laptop = stack.enter_context(installation({"DATABASE_URL": ""}, migrated=False))
            unpack(archive, laptop)
            laptop.run("backup", site.folder / "moved.zip")
            # The server's tables are then newer than the backup's.
            site.run("migrate")
            site.run("restore", site.folder / "moved.zip")
        else:
            unpack(archive, site)
        yield site


def with_mark(archive):
    """A home that is also kept as a backup reaches PostgreSQL as that backup."""
    is_repeat = archive.name == "home.zip" and archive.with_name("backup.zip").exists()
    return pytest.param(archive, marks=[pytest.mark.any_database] if is_repeat else [])


@pytest.mark.parametrize("archive", list(map(with_mark, INSTALLATIONS)), ids=name_of)
def test_an_earlier_installation_opens_whole_and_its_jobs_go_on(archive, site):
    expected = expected_of(archive)
    for arguments, output in expected["exports"].items():
        exported = site.run(*arguments.split(), "--dataset", "sample")
        assert exported.replace(', "language": "en"', "") == output
    for gold, scores in expected["scores"].items():
        assert scores_of(site, gold) == scores

    site.run("export", "release", "release", "--dataset=sample")
    votes = parquet.read_table(site.folder / "release/votes.parquet").to_pylist()
    assert all(vote["voter"] and max(vote["starts"]) >= 0 for vote in votes)

    site.serve("--no-tour")
    api, root = requests.Session(), f"{site.url}/api/v1"
    token = expected.get("token") or site.tokens("someone", role="admin")[0]
    api.headers["Authorization"] = f"Bearer {token}"
    claimed = api.post(f"{root}/campaigns/study/next")
    if archive.parent.name in FINISHED_STUDIES:
        assert claimed.headers["Picturable-Reason"] == "finished"
    else:
        work = claimed.json()
        assert [work[rule] for rule in RULES] == ["offered", False, False, False]
        words = {word["group"]: word for word in work["words"]}.values()
        answer = {"tags": [*words][: work["min_tags"]]}
        assert api.post(f"{root}/assignments/{work['assignment']}/submit", json=answer).ok
    for system in expected.get("taggers", ()):
        request = {"text": TEXT, "title": "A bridge", "system": system, "dataset": "sample"}
        tagged = api.post(f"{root}/tag", request, files={"image": picture()}).json()
        assert tagged.get("tags"), (system, tagged)
        if "tags_on_request" in expected:
            assert (tagged["system"], tagged["note"]) == (system, "")
            assert_like(system, tagged["tags"], expected["tags_on_request"][system])
    (site.folder / "story.txt").write_text("A falcon flew over the bridge.")
    for system in expected.get("illustrators", ()):
        found = site.run("illustrate", "story.txt", "--dataset=sample", f"--system={system}")
        assert "5. item-" in found

    for job in range(1, MAX_JOB_ID):
        address = f"{root}/jobs/{job}"
        wait_for(lambda url=address: api.get(url).json().get("state") not in ("queued", "running"))
        assert api.get(address).json().get("state") != "failed"
    tagged = site.export("run", "tfidf", "--dataset", "sample")
    assert len(tagged) == expected.get("items_of_the_waiting_run", 2)
    items = site.export("items", "--dataset", "waiting")
    assert [(item["note"], Path(item["image"]).exists()) for item in items] == [
        (number, True) for number in range(4)
    ]


@pytest.mark.any_database
@pytest.mark.parametrize("archive", [RELEASES / "3/backup.zip"], ids=name_of)
def test_an_earlier_plugin_trains_and_answers_as_it_did(archive, site):
    exports = expected_of(archive)["exports"]
    # Another seed makes it train again, and changes nothing else.
    site.run("run", "nearby", "shared-words", "--dataset=sample", "--set=seed=1", "--replace")
    for system in ("nearby", "shared-words"):
        exported = site.run("export", "run", system, "--dataset=sample")
        assert exported == exports[f"export run {system}"]


@pytest.mark.parametrize("archive", [RELEASES / "3/backup.zip"], ids=name_of)
def test_an_earlier_dataset_is_analysed_again_with_no_loss(archive, site):
    expected = expected_of(archive)
    site.run("dataset", "statistics", "sample")
    for gold, scores in expected["scores"].items():
        assert scores_of(site, gold) == scores
    for arguments, output in expected["exports"].items():
        if arguments.startswith(("export annotations", "export run")):
            assert site.run(*arguments.split(), "--dataset", "sample") == output
    (site.folder / "story.txt").write_text(TEXT)
    (site.folder / "picture.png").write_bytes(picture())
    request = ["picture.png", "--text=story.txt", "--title=A bridge", "--format=json"]
    tags = json.loads(site.run("tag", *request, "--system=ranker"))["tags"]
    assert_like("ranker", tags, expected["tags_on_request"]["ranker"])


@pytest.mark.any_database
@pytest.mark.parametrize("archive", sorted(RELEASES.glob("*/model.zip")), ids=name_of)
def test_an_earlier_exported_model_gives_the_same_tags(archive, tmp_path):
    zipfile.ZipFile(archive).extractall(tmp_path / "model")
    (tmp_path / "picture.png").write_bytes(picture())
    tags = picturable.tag(tmp_path / "picture.png", TEXT, model=tmp_path / "model").tags
    recorded = expected_of(archive)["tags_of_the_exported_model"]
    assert [[tag.text, pytest.approx(tag.confidence, abs=0.05)] for tag in tags[:5]] == recorded[:5]


@pytest.mark.parametrize("folder", [RELEASES / "4"], ids=lambda folder: folder.name)
def test_a_study_with_open_tagging_consent_and_judging_goes_on(folder):
    with installation() as site:
        site.run("restore", folder / "study.zip")
        for arguments, output in json.loads((folder / "outputs.json").read_bytes()).items():
            assert site.run(*arguments.split(), "--dataset", "sample") == output
        headers = {"Authorization": f"Bearer {site.tokens('newcomer')[0]}"}
        site.serve("--no-tour", "--no-worker")
        tagging, asking, judging = (
            requests.post(f"{site.url}/api/v1/campaigns/{name}/next", headers=headers).json()
            for name in ("study", "asking", "judged")
        )
    assert (tagging["own_words"], tagging["words"][0]["end"] > 0) == (True, True)
    assert "/consent/" in asking["detail"]
    assert "stone bridge" in judging["pool"]
