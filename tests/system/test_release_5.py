"""An installation that 50c49bb made opens whole. `tests/releases/5` is never changed.

`installation.zip` is its backup, `exported-model.zip` holds its chosen ranker, and `expected.json`
has what that release answered. Texts, pictures and tags are all scripted. The backup was compressed
again, and the folder of its sources renamed to /data. It has no key, token or password.

The dataset `sample` has 36 items in three splits, and one of them is excluded. Its golds are, from
the oldest, captions@1, study@1, study@2, followup@1 and assisted@1. The annotator a4 withdrew from
`followup` after it was frozen. The judgments are judged@1, and pilot@1, whose campaign is deleted.
There is knowledge of every kind.

| Runs   | Name              | Owner                    | Is                                      |
| 1, 2   | tf                | researcher1, researcher2 | Whole, and then limited to two items    |
| 3, 4   | lead              |                          | The same run twice                      |
| 5      | short             | researcher1              | tfidf with k=3                          |
| 6 to 8 | three-seeds       | researcher2              | chance with three seeds                 |
| 9, 10  | title             | researcher1, researcher2 | Untuned, and then tuned                 |
| 11, 12 | outside           | researcher1              | Two different uploads                   |
| 13     | auto              | researcher1              |                                         |
| 14     | terms-only        |                          | auto, strictly within the vocabulary    |
| 15     | ranker            | researcher1              | Trained on study@2, and chosen          |
| 16     | ranker            | researcher1              | Run 15, applied to the dataset `second` |
| 17     | from-captions     | researcher2              | ranker, trained on captions@1           |
| 18     | combined-linear   |                          | Cross-validated on study@1              |
| 19, 20 | mixlda            |                          | The tagger, and its illustrator         |
| 21     | from-followup     | researcher2              | ranker, trained with a4's answers       |
| 22, 23 | tfidf, txtlda     | researcher1, researcher2 | Queued, on `second` and on `sample`     |

The dataset `photos` has a vocabulary, blocked tags, and suggestions that a ranker learnt from ten
checked pictures. The import of the dataset `waiting` is queued.
"""

import json
import zipfile
from pathlib import Path

import pytest
import requests

import picturable
from benchmarks.installation import wait_for
from tests.helpers import picture
from tests.installations import installation
from tests.system.conftest import sign_in_link

RELEASE = Path(__file__).parents[1] / "releases/5"
EXPECTED = json.loads((RELEASE / "expected.json").read_bytes())
LEARNT_FROM_WITHDRAWN = 21
QUEUED_JOBS = (39, 40, 41)


@pytest.fixture(scope="module")
def site():
    with installation(migrated=False) as restored:
        restored.run("restore", RELEASE / "installation.zip")
        restored.serve("--no-tour")
        yield restored


@pytest.fixture(scope="module")
def admin(site):
    """A session with a token for the API, and a cookie for the downloads that the API lacks."""
    session = requests.Session()
    session.get(sign_in_link(site)).raise_for_status()
    session.headers["Authorization"] = f"Bearer {site.tokens('admin2', role='admin')[0]}"
    return session


@pytest.fixture(scope="module")
def get(site, admin):
    def download(address):
        response = admin.get(site.url + address, allow_redirects=False)
        assert response.status_code == 200, (address, response.text)
        return response

    return download


def runs_of(get, dataset):
    return {run["run"]: run for run in get(f"/api/v1/runs?dataset={dataset}").json()}


def answers_of(get, run):
    return [json.loads(line) for line in get(f"/runs/{run}/tags.jsonl").text.splitlines()]


def assert_leading_part(tags, recorded):
    """A tagger may leave out the tags that it is unsure of, but keeps the order of the others."""
    assert tags
    assert tags == recorded[: len(tags)]


def test_golds_annotations_corrections_and_knowledge_are_kept(site):
    for arguments, output in EXPECTED["outputs"].items():
        assert site.run(*arguments.split()) == output, arguments


def test_the_gold_with_a_withdrawn_persons_answers_is_not_given_out(site):
    with pytest.raises(RuntimeError, match="withdr"):
        site.run("export", "gold", "--dataset=sample", "--gold=followup@1")


def test_every_run_keeps_its_settings_and_answers(get):
    runs = runs_of(get, "sample") | runs_of(get, "second")
    for recorded in EXPECTED["runs"]:
        run = runs[recorded["run"]]
        for field in ("dataset", "system", "task", "state", "gold", "train_gold"):
            assert run[field] == recorded[field], (recorded["run"], field)
        assert run["parameters"].items() >= recorded["parameters"].items()
        if run["run"] != LEARNT_FROM_WITHDRAWN:
            assert answers_of(get, run["run"]) == EXPECTED["answers"][str(run["run"])]


def test_every_row_keeps_its_scores(get):
    """A row is found by its run, because runs that shared a name may get names of their own."""
    runs = runs_of(get, "sample")
    for address, recorded_rows in EXPECTED["leaderboards"].items():
        rows = {row["name"]: row for row in get(address).json()["rows"]}
        assert "from-followup" not in rows
        for recorded in (row for row in recorded_rows if row["run"] != LEARNT_FROM_WITHDRAWN):
            row, where = rows[runs[recorded["run"]]["name"]], (address, recorded["name"])
            for field in ("seeds", "items", "attempted"):
                assert row[field] == recorded[field], where
            # That release gave a judged precision of 0 to a row of which nothing was judged.
            unjudged = {
                measure.replace("_coverage@", "_p@"): 0
                for measure, score in recorded["scores"].items()
                if measure.startswith("judged_coverage@") and score == 0
            }
            for field in ("scores", "deviations"):
                figures = {measure: (unjudged | row[field])[measure] for measure in recorded[field]}
                assert figures == pytest.approx(recorded[field]), where


def test_the_runs_that_others_had_displaced_have_their_rows_back(get):
    names = {run: facts["name"] for run, facts in runs_of(get, "sample").items()}
    assert [names[run] for run in (1, 2, 9, 10)] == ["tf", "tf-2", "title", "title-2"]
    assert (names[3], names[11]) == (names[4], names[12])


def test_the_withdrawn_persons_answers_and_their_model_are_out_of_use(site, admin, get):
    request = {"text": "A bridge.", "system": "from-followup"}
    tagged = admin.post(f"{site.url}/api/v1/tag", request, files={"image": picture()}).json()
    assert (tagged["system"], "has withdrawn" in tagged["note"]) == ("auto", True)
    [sample] = (facts for facts in get("/api/v1/datasets").json() if facts["name"] == "sample")
    assert sample["default_gold"] == "followup@2"


def test_trained_taggers_tag_as_they_did(site, admin):
    for system, tags_by_text in EXPECTED["tags_on_request"].items():
        for text, recorded in tags_by_text.items():
            request = {"text": text, "system": system, "dataset": "sample"}
            tagged = admin.post(f"{site.url}/api/v1/tag", request, files={"image": picture()})
            assert tagged.json().get("note") == "", (system, tagged.text)
            assert_leading_part([tag["text"] for tag in tagged.json()["tags"]], recorded)


def test_the_chosen_ranker_still_tags_by_default(site):
    text, recorded = next(iter(EXPECTED["tags_on_request"]["ranker"].items()))
    (site.folder / "story.txt").write_text(text)
    (site.folder / "picture.png").write_bytes(picture())
    tagged = json.loads(site.run("tag", "picture.png", "--text=story.txt", "--format=json"))
    assert tagged["system"] == "ranker"
    assert_leading_part([tag["text"] for tag in tagged["tags"]], recorded)


def test_the_trained_illustrator_finds_the_same_pictures(site):
    options = ["--dataset=sample", "--system=illustrate-mixlda", "--format=json"]
    for text, recorded in EXPECTED["illustrations"].items():
        (site.folder / "query.txt").write_text(text)
        pictures = json.loads(site.run("illustrate", "query.txt", *options))
        assert [match["id"] for match in pictures] == recorded


def test_the_exported_model_tags_as_it_did(tmp_path):
    zipfile.ZipFile(RELEASE / "exported-model.zip").extractall(tmp_path)
    for text, recorded in EXPECTED["tags_of_the_exported_model"].items():
        tags = picturable.tag(picture(), text, model=tmp_path).tags
        assert_leading_part(
            [[tag.text, pytest.approx(tag.confidence, abs=1e-4)] for tag in tags], recorded
        )


def test_the_queued_jobs_finish(site, get):
    def states():
        return {get(f"/api/v1/jobs/{job}").json()["state"] for job in QUEUED_JOBS}

    wait_for(lambda: states().isdisjoint({"queued", "running"}))
    assert states() == {"done"}
    assert answers_of(get, 22) == EXPECTED["answers"]["22"]
    # A topic model that is trained now need not draw the same topics on every platform.
    tagged = [answer["id"] for answer in answers_of(get, 23) if answer["tags"]]
    assert tagged == [answer["id"] for answer in EXPECTED["answers"]["23"]]
    items = site.export("items", "--dataset=waiting")
    assert [(item["id"], Path(item["image"]).exists()) for item in items] == [
        (f"item-{number}", True) for number in (500, 501, 502)
    ]
