"""`picturable.connect` and the manual's notebook, against a real server."""

import time
from pathlib import Path

import nbclient
import nbformat
import pytest

import picturable
from tests.helpers import row, write_source
from tests.installations import installation
from tests.servers import web_server

NOTEBOOK = Path(__file__).parents[2] / "docs" / "compare.ipynb"

pytestmark = pytest.mark.any_database


@pytest.fixture(scope="module")
def site():
    with installation() as made:
        rows = [row(number, split=split) for number, split in enumerate(["dev", "test"] * 3)]
        made.run("import", write_source(made.folder, rows), "--dataset", "sample")
        made.run("run", "tf", "title", "--dataset", "sample")
        [made.token] = made.tokens("researcher", role="researcher")
        made.serve("--no-worker")
        yield made


def test_the_notebook_tests_a_tagger_and_submits_it(site, monkeypatch):
    monkeypatch.setenv("PICTURABLE_URL", site.url)
    monkeypatch.setenv("PICTURABLE_TOKEN", site.token)
    notebook = nbclient.execute(nbformat.read(NOTEBOOK, as_version=4))
    *_, pairs, board = (
        cell.outputs[0].data["text/plain"] for cell in notebook.cells if cell.get("outputs")
    )
    assert "p_holm" in pairs
    assert "'longest'" in board

    study = picturable.connect(site.url, site.token)
    on_the_server = {entry["name"]: entry["scores"] for entry in study.leaderboard()["rows"]}
    here = study.split("test").evaluate("longest", ["f1@10", "oot_r"]).scores
    assert here == pytest.approx({name: on_the_server["longest"][name] for name in here})
    assert here["f1@10"] > 0


def test_the_pictures_can_be_downloaded(site, tmp_path):
    release = picturable.connect(site.url, site.token).download(tmp_path / "sample.zip")
    assert [image.size for _, image in release.pictures()] == [(64, 48)] * 6


def test_the_servers_refusal_is_passed_on(site):
    with pytest.raises(picturable.Refusal, match="does not know this token"):
        picturable.connect(site.url, "wrong").leaderboard()
    with pytest.raises(picturable.Refusal, match="no item “other”"):
        picturable.connect(site.url, site.token).submit({"other": ["dog"]}, "mine")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((502, {}, "<h1>Bad Gateway</h1>"), "answered 502"),
        ((302, {"Location": "/login"}, ""), "has moved to /login"),
        ("<h1>Another site</h1>", "does not answer as Picturable does"),
        (lambda request: time.sleep(1), "gave no answer"),
    ],
    ids=["fails", "redirects", "is another site", "hangs"],
)
def test_a_faulty_server_gets_a_message(answer, cause, monkeypatch):
    monkeypatch.setattr("picturable.experiments.connections.READ_SECONDS", 0.5)
    with (
        web_server({"/api/v1/datasets": answer}) as server,
        pytest.raises(picturable.Refusal, match=cause),
    ):
        picturable.connect(server.url, "token").leaderboard()
