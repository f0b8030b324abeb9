"""Downloads of dumps, from a server on loopback that breaks off, fails and hangs."""

import io
import time

import pytest

from knowledge import downloads
from picturable.errors import Refusal
from picturable.formats.knowledge.mediawiki import plain_text
from tests.servers import web_server

pytestmark = pytest.mark.django_db

DUMP = bytes(range(256)) * 1024
HALF = len(DUMP) // 2


@pytest.fixture
def fetch(monkeypatch):
    monkeypatch.setattr(downloads, "PAUSES", (0, 0))
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.5)

    def fetch(*replies):
        waiting, file = list(replies), io.BytesIO()
        with web_server({"/dump": lambda request: waiting.pop(0)(request)}) as server:
            downloads.download(f"{server.url}/dump", file, lambda fraction: None)
        return file.getvalue()

    return fetch


def breaks_off(request):
    return 200, {"ETag": '"1"', "Content-Length": len(DUMP)}, DUMP[:HALF]


def sends_the_rest(request):
    assert (request.headers["Range"], request.headers["If-Range"]) == (f"bytes={HALF}-", '"1"')
    return 206, {"Content-Range": f"bytes {HALF}-{len(DUMP) - 1}/{len(DUMP)}"}, DUMP[HALF:]


def fails(request):
    return 502, {}, ""


def hangs(request):
    time.sleep(1)


def test_a_download_goes_on_where_it_broke_off(fetch):
    assert fetch(fails, breaks_off, hangs, sends_the_rest) == DUMP


def test_a_file_that_has_changed_is_fetched_from_its_start(fetch):
    assert fetch(breaks_off, lambda request: b"new") == b"new"


def test_a_server_that_keeps_failing_is_given_up(fetch):
    with pytest.raises(Refusal, match="answered 502"):
        fetch(fails, fails, fails)


def test_an_articles_words_are_read_without_its_markup():
    wikitext = (
        "{{Box|a={{b}}}}'''Herons''' eat [[fish]]es<ref name=a>Cite</ref> in [[Marsh|marshes]]."
        "<!-- hidden --><ref name=a/> [[File:A.jpg|thumb|Reeds]] [http://example.org Site] &amp;"
    )
    assert plain_text(wikitext).replace("[", "").replace("]", "").split() == [
        *"Herons eat fishes in marshes. Reeds Site &".split()
    ]
