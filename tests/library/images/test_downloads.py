"""Fetching SigLIP from a stand-in for Hugging Face, which serves ranges as RFC 9110 says."""

import hashlib
import re
import threading
from random import Random

import numpy as np
import pytest

import picturable
from picturable.errors import NoModel
from picturable.images import siglip
from picturable.images.siglip import downloads, towers
from picturable.images.siglip.downloads import Part, download
from picturable.images.siglip.models import SIGLIP_2
from picturable.images.siglip.stored_vectors import stored_vector
from tests.helpers import TEXT, picture
from tests.servers import web_server

CONTENT = Random(0).randbytes(5000)
PART = Part("weights.bin", 1000, 4000, hashlib.sha256(CONTENT[1000:4000]).hexdigest())
PATH = "/maker/model/resolve/abc/weights.bin"


def in_range(request):
    first, last = map(int, re.findall(r"\d+", request.headers["Range"]))
    return 206, {}, CONTENT[first : last + 1]


@pytest.fixture
def hub(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(downloads, "CHUNK_BYTES", 300)
    with web_server({PATH: in_range}) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        server.target = tmp_path / "part"
        server.fetch = lambda: download("maker/model", "abc", PART, server.target)
        server.ranges = lambda: [headers["Range"] for _, _, headers in server.calls]
        yield server


def test_it_fetches_only_its_range_once_and_shows_the_size(hub, capsys):
    hub.fetch()
    hub.fetch()
    assert hub.target.read_bytes() == CONTENT[1000:4000]
    assert hub.ranges() == ["bytes=1000-3999"]
    assert "3.00k" in capsys.readouterr().err


def test_a_broken_download_is_resumed(hub):
    hub.routes[PATH] = (206, {"Content-Length": 3000}, CONTENT[1000:2200])
    with pytest.raises(NoModel, match="maker/model could not be downloaded"):
        hub.fetch()
    hub.routes[PATH] = in_range
    hub.fetch()
    assert hub.target.read_bytes() == CONTENT[1000:4000]
    assert hub.ranges()[1] == "bytes=2200-3999"


@pytest.mark.parametrize("done", [0, 700])
def test_a_proxy_may_ignore_the_range(hub, monkeypatch, done):
    hub.routes[PATH] = CONTENT
    hub.target.write_bytes(CONTENT[1000 : 1000 + done])
    monkeypatch.setenv("HF_ENDPOINT", "http://hub.invalid")
    monkeypatch.setenv("http_proxy", hub.url)
    hub.fetch()
    assert hub.target.read_bytes() == CONTENT[1000:4000]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((403, {}, b"Forbidden"), "HTTP 403"),
        ((503, {}, b""), "HTTP 503"),
        ((206, {}, bytes(3000)), "damaged"),
        ((200, {"Content-Type": "text/html"}, b"<p>Sign in to the network.</p>"), "a web page"),
        (lambda request: threading.Event().wait(1), "connection failed"),
    ],
    ids=range(5),
)
def test_a_failure_names_its_cause_and_spoils_no_later_try(hub, monkeypatch, reply, cause):
    monkeypatch.setattr(downloads, "SILENCE_SECONDS", 0.2)
    hub.routes[PATH] = reply
    with pytest.raises(NoModel, match=cause):
        hub.fetch()
    monkeypatch.setattr(downloads, "SILENCE_SECONDS", 60)
    hub.routes[PATH] = in_range
    hub.fetch()
    assert hub.target.read_bytes() == CONTENT[1000:4000]


@pytest.fixture
def no_model(hub, monkeypatch, tmp_path):
    """The language's model is loaded first, as it lies in the real cache."""
    monkeypatch.delenv("XDG_CACHE_HOME")
    picturable.tag(picture(), TEXT)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv(siglip.SWITCH)
    towers.tower_of.cache_clear()
    return hub


def test_without_the_model_tags_come_from_the_text_and_it_is_asked_for_once(no_model):
    for _ in range(2):
        tagged = picturable.tag(picture(), TEXT)
        assert (tagged.system, bool(tagged.tags)) == ("auto", True)
        assert tagged.note.endswith("(HTTP 404). These tags come from auto.")
    assert len(no_model.calls) == 1


def test_a_web_process_answers_while_the_model_downloads(no_model, monkeypatch):
    released = threading.Event()
    path = f"/{SIGLIP_2.repository}/resolve/{SIGLIP_2.revision}/{SIGLIP_2.header.file}"
    no_model.routes[path] = lambda request: released.wait(60) and (503, {}, b"")
    monkeypatch.setattr(towers, "waits_for_downloads", False)
    tagged = picturable.tag(picture(), TEXT)
    released.set()
    assert tagged.system == "auto"
    assert "is being downloaded (up to 1,500 MB)" in tagged.note
    for thread in towers._downloaders.values():
        thread.join()


def test_a_vector_is_computed_once_for_each_encoder_and_content(hub):
    numbers = iter(range(9))
    asked = [("a", b"x"), ("b", b"x"), ("a", b"y"), ("a", b"x")]
    vectors = [stored_vector(*pair, lambda: np.float32([next(numbers)])) for pair in asked]
    assert [vector[0] for vector in vectors] == [0, 1, 2, 0]
