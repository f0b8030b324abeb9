import bz2
import gzip
import json
import math
import threading
import time
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from hypothesis import given
from hypothesis import strategies as st

from common import storage
from knowledge import builds, flickr_cache
from knowledge.models import FlickrReply, Knowledge
from knowledge.stored import open_knowledge
from picturable.errors import Refusal
from picturable.text.indexes.concepts import Concepts
from picturable.text.indexes.related_tags import TagAssociations
from picturable.text.keys import Key
from tagging.models import Run
from tests.helpers import SHARED, command, exported, finish_jobs, needs_shared
from tests.knowledge.test_phrases import DUMP
from tests.samples import build_concepts

WORDS = ["cat", "dog", "sun", "fox", "owl"]


@pytest.fixture
def add(db, tmp_path):
    def add(kind, name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        command("knowledge", "add", kind, tmp_path / name)
        return open_knowledge(Knowledge.default(kind))

    return add


@pytest.fixture
def server():
    """On loopback. `answer` takes a request's path and gives a status and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            made.paths.append(self.path)
            status, content = made.answer(self.path)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(content)

    with HTTPServer(("127.0.0.1", 0), Handler) as made:
        made.paths, made.url = [], f"http://127.0.0.1:{made.server_port}"
        threading.Thread(target=made.serve_forever, args=[0.01], daemon=True).start()
        yield made
        made.shutdown()


def test_a_source_keeps_the_spellings_that_a_new_key_will_need(add):
    counts = add("frequencies", "list.txt", "Dogs\t30\ndog\t20\nmice\t10\n")
    knowledge = Knowledge.objects.get()
    folder = storage.local_copy(knowledge.folder, knowledge.ready_at.timestamp())
    spellings = json.loads(gzip.decompress((folder / builds.SPELLINGS_FILE).read_bytes()))
    assert spellings == {"dog": ["Dogs", "dog"], "mouse": ["mice"]}
    assert spellings.keys() == counts.containing.keys()


class TestFrequencies:
    @pytest.mark.parametrize(
        "content",
        [
            "900 !!WHOLE_CORPUS !!ANY 100\n9 dog nn1 30\n8 dog vvb 5\n7 dogs nn2 20\n6 amp cjc 50",
            "the\t900\t900\t0\t100\namp\t70\t70\t0\t50\ndog\t9\t9\t0\t30\ndogs\t7\t7\t0\t20\n",
            '\ufeffword;documents\r\n"the";100\r\n\r\nDogs; 30\r\n',
        ],
    )
    def test_overlapping_counts_are_not_summed_and_debris_is_dropped(self, add, content):
        counts = add("frequencies", "list.txt", content)
        assert counts.idf("Dogs") == pytest.approx(math.log(101 / 30.5))
        assert counts.idf("amp") == counts.idf("unseen")

    def test_a_bad_line_is_named(self, add):
        with pytest.raises(CommandError, match="line 3 is not a word with its document count"):
            add("frequencies", "list.txt", "the\t9\ndog\t3\ncat\tmany\n")

    @needs_shared
    @pytest.mark.django_db
    @pytest.mark.any_database
    def test_a_real_list(self):
        command("knowledge", "add", "frequencies", SHARED / "knowledge/bnc-sharoff.num.gz")
        counts = open_knowledge(Knowledge.default("frequencies"))
        assert counts.total == 4054
        assert counts.idf("people") < 0.5 < counts.idf("harbour") < 5 < counts.idf("ocelot")


class TestRelatedTags:
    def test_a_tag_that_is_on_everything_is_related_to_nothing(self):
        pairs = [("Cats", "kitten"), ("sea", "beach"), ("car", "road")]
        photos = [[*pair, "nikon", f"photo{n}x{pair[0]}"] for pair in pairs for n in range(20)]
        associations = TagAssociations.of(map(Key().distinct, photos))
        assert associations.related("cat") == {"kitten"}
        assert associations.related("nikon") == associations.related("unknown") == set()

    @pytest.mark.parametrize(
        ("name", "line"),
        [("photos.tsv", "\t".join), ("photos.jsonl", lambda tags: json.dumps({"tags": tags}))],
    )
    def test_from_a_file(self, add, name, line):
        photos = [["New York", "taxi"], ["new york", "taxi", "rain"], ["sea"], ["fox"], ["owl"]]
        associations = add("related-tags", name, "\n".join(map(line, photos)))
        assert associations.related("taxis") == {"new york"}


class TestFlickr:
    @pytest.fixture
    def flickr(self, server, settings, monkeypatch, db):
        def answer(path):
            query = parse_qs(urlsplit(path).query)
            assert query["method"] == ["flickr.tags.getRelated"]
            if query["api_key"] != ["good-key"]:
                return 200, b'<rsp stat="fail"><err code="100" msg="Invalid API Key"/></rsp>'
            if query["tag"][0] in ("flower", "river", "snow"):
                return 200, b'<rsp stat="ok"><tags><tag>rivers</tag></tags></rsp>'
            return 200, b'<rsp stat="fail"><err code="1" msg="Tag not found"/></rsp>'

        server.answer = answer
        settings.FLICKR_API_URL, settings.FLICKR_API_KEY = server.url, "good-key"
        monkeypatch.setattr(flickr_cache, "PAUSE", timedelta(0))
        return server

    def test_a_run_asks_for_each_word_once(self, flickr, dataset):
        command("knowledge", "add", "related-tags", "flickr")
        for _ in range(2):
            command("run", "flickr", "--dataset", dataset)
        assert exported("run", "flickr", "--dataset", dataset)[0]["tags"] == ["river", "snow"]
        assert len(flickr.paths) == len(set(flickr.paths)) == FlickrReply.objects.count()

    def test_calls_keep_their_distance_across_workers(self, flickr, monkeypatch):
        monkeypatch.setattr(flickr_cache, "PAUSE", timedelta(hours=1))
        waits = []
        monkeypatch.setattr(time, "sleep", waits.append)
        for word in WORDS:
            flickr_cache.LiveFlickr(lambda: None).related(word)
        hours = [round((later - earlier) / 3600) for earlier, later in pairwise(waits)]
        assert hours == [1, 1, 1, 1]

    def test_a_bad_key_is_an_error(self, flickr, settings):
        settings.FLICKR_API_KEY = "bad-key"
        with pytest.raises(CommandError, match="error 100: Invalid API Key"):
            command("knowledge", "add", "related-tags", "flickr")
        assert Knowledge.default("related-tags") is None

    @pytest.mark.parametrize(
        "outage",
        [
            (200, b'<rsp stat="fail"><err code="105" msg="Service currently unavailable"/></rsp>'),
            (502, b"<html>Bad gateway"),
            (200, b""),
        ],
    )
    def test_an_outage_fails_the_run_and_is_not_cached(self, flickr, dataset, outage):
        command("knowledge", "add", "related-tags", "flickr")
        flickr.answer = lambda path: outage
        with pytest.raises(CommandError, match="Flickr") as failure:
            command("run", "flickr", "--dataset", dataset)
        assert "good-key" not in str(failure.value)
        assert (FlickrReply.objects.count(), Run.objects.finished().count()) == (1, 0)

    @needs_shared
    def test_a_real_reply(self, flickr):
        reply = (SHARED / "knowledge/flickr-getRelated-flower.xml").read_bytes()
        flickr.answer = lambda path: (200, reply)
        assert {"macro", "garden"} <= flickr_cache.LiveFlickr(lambda: None).related("flowers")


class TestConcepts:
    @given(st.lists(st.lists(st.sampled_from(WORDS), min_size=1), min_size=1, max_size=8))
    def test_the_index_agrees_with_dense_arithmetic(self, tmp_path_factory, articles):
        folder = tmp_path_factory.mktemp("concepts")
        build_concepts((" ".join(article).title() for article in articles), folder)
        together, cosine = Concepts(folder).compare(WORDS)

        tf = np.array([[article.count(word) for article in articles] for word in WORDS])
        has = (tf > 0).astype(int)
        idf = np.log((len(articles) + 1) / np.maximum(has.sum(axis=1, keepdims=True), 1))
        vectors = has * (1 + np.log(np.maximum(tf, 1))) * idf
        vectors /= np.linalg.norm(vectors, axis=0)
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
        assert together.tolist() == (has @ has.T).tolist()
        assert cosine == pytest.approx(vectors @ vectors.T, abs=1e-5)

    def test_pruning_empties_weak_articles_but_keeps_their_count(self, tmp_path, monkeypatch):
        monkeypatch.setattr("picturable.text.indexes.concepts.STRONGEST_AT_LEAST", 1)
        build_concepts(["cat", "dog", "cat dog fox"], tmp_path)
        together, cosine = Concepts(tmp_path).compare(["cat", "dog"])
        assert (together.tolist(), cosine[0, 1]) == ([[2, 1], [1, 2]], 0)

    def test_from_compressed_json_lines(self, add):
        rows = [{"title": "Dogs", "text": "A dog and a cat."}, {"Text": "Cats sleep."}]
        content = gzip.compress("\n".join(map(json.dumps, rows)).encode())
        together, _ = add("concepts", "wiki.jsonl.gz", content).compare(["dog", "cat"])
        assert together.tolist() == [[1, 1], [1, 2]]

    def test_a_row_without_text_is_named(self, add):
        with pytest.raises(CommandError, match=r'line 1 has no "text"\. It has: body'):
            add("concepts", "wiki.jsonl", '{"body": "A dog."}')


@pytest.mark.django_db
class TestDownloads:
    def test_one_command_fetches_a_dump_once_and_builds_both_kinds(self, server, monkeypatch):
        server.answer = lambda path: (200, bz2.compress(DUMP.encode()))
        monkeypatch.setattr(builds, "WIKIMEDIA_DUMPS", server.url)
        assert "words in 1 articles" in command("knowledge", "wikipedia")
        assert server.paths == ["/simplewiki/latest/simplewiki-latest-pages-articles.xml.bz2"]
        together, _ = open_knowledge(Knowledge.default("concepts")).compare(["steam", "snow"])
        assert together.tolist() == [[1, 0], [0, 0]]
        assert Knowledge.default("phrases")

    @pytest.mark.parametrize("option", [("--language", "de"), ("--wiki", "dewiki")])
    def test_a_language_and_its_wiki_imply_each_other(self, server, monkeypatch, option):
        server.answer = lambda path: (200, bz2.compress(DUMP.encode()))
        monkeypatch.setattr(builds, "WIKIMEDIA_DUMPS", server.url)
        assert "(German)" in command("knowledge", "wikipedia", *option)
        assert server.paths == ["/dewiki/latest/dewiki-latest-pages-articles.xml.bz2"]
        assert Knowledge.default("phrases", "de")
        assert not Knowledge.default("phrases", "en")

    def test_an_address_from_the_page_and_a_readable_failure(self, server, admin):
        server.answer = lambda path: (200, b"steam engine") if "here" in path else (404, b"")
        for name in ("here.txt", "gone.txt"):
            admin.post("/knowledge/", {"kind": "phrases", "address": f"{server.url}/{name}"})
        finish_jobs()
        assert Knowledge.default("phrases").name == "here.txt"
        assert "gone.txt answered 404 Not Found" in admin.get("/knowledge/").text
        for knowledge in Knowledge.objects.all():
            admin.post(f"/knowledge/{knowledge.pk}/delete/")
        assert not Knowledge.objects.exists()


def test_a_refused_upload_is_not_kept(admin, monkeypatch):
    def refuse(*arguments, **options):
        raise Refusal("Not now.")

    monkeypatch.setattr(builds, "start_build", refuse)
    before, file = set(storage.names_under()), SimpleUploadedFile("a.txt", b"steam engine")
    assert "Not now." in admin.post("/knowledge/", {"kind": "phrases", "file": file}).text
    assert set(storage.names_under()) == before
