import bz2
import gzip
import io

import pytest
from django.core.management import CommandError

from knowledge.models import Knowledge
from knowledge.stored import phrase_finder
from picturable.text.analyser import analyse
from picturable.text.indexes.lexicon import Lexicon
from tests.helpers import SHARED, TEXT, command, finish_jobs, needs_shared

DUMP = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
<page><title>New York City</title><ns>0</ns><revision><text>A [[steam engine]]s and a
[[Arch bridge#Stone|''stone'' bridge]], [[File:A.jpg|the river]] [[Category:Train waits]]</text>
</revision></page>
<page><title>New York (state)</title><ns>0</ns><redirect title="NY"/><revision><text/></revision>
</page>
<page><title>Snow covered</title><ns>1</ns><revision><text>[[snow covered]]</text></revision></page>
</mediawiki>"""


def found(find, text):
    [analysis] = analyse([text])
    return [analysis.spelling(span) for span in find(analysis)]


def added(text=TEXT):
    return found(phrase_finder(Knowledge.default("phrases")), text)


def test_overlapping_phrases_are_all_found_whatever_their_case():
    lexicon = Lexicon.of(["new_york", "New York City", "York City", "Red-tailed monkey"])
    text = "A red tailed monkey left New York City."
    assert found(lexicon.find, text) == [
        "red tailed monkey",
        "New York",
        "New York City",
        "York City",
    ]


def test_function_word_titles_are_not_offered_but_names_with_function_words_are():
    titles = ["It Was", "The First", "of the", "I saw", "The Hague", "Vitamin A", "Bank of England"]
    text = "It was the first time I saw one of the Bank of England in The Hague buy vitamin A too."
    assert found(Lexicon.of(titles).find, text) == ["Bank of England", "The Hague", "vitamin A"]


def test_a_phrase_spans_neither_lines_nor_punctuation_that_its_title_lacks():
    lexicon = Lexicon.of(["stone bridge", "St. Louis", "Darwin's finches"])
    text = "Stone, bridge and stone\nbridge. St. Louis has Darwin’s finches."
    assert found(lexicon.find, text) == ["St. Louis", "Darwin’s finches"]


def test_seven_words_are_the_most():
    seven = "red green blue pink grey black cats"
    lexicon = Lexicon.of([seven, f"big {seven}", "cats"])
    assert found(lexicon.find, f"We saw big {seven} there.") == [seven]


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("titles.txt", b"\xef\xbb\xbfSteam engine\r\n\r\n  New York \r\n"),
        ("titles.tsv.gz", gzip.compress(b"steam engine\t3\tT\nnew york\t9\tA\n", mtime=0)),
        ("all-titles-in-ns0", b"page_title\nSteam_engine\nNew_York_(state)\n"),
        (
            "all-titles",
            b"page_namespace\tpage_title\n0\tSteam_engine\n0\tNew_York\n1\tStone_bridge",
        ),
    ],
)
def test_title_lists(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert "2 phrases" in command("knowledge", "add", "phrases", tmp_path / name)
    assert added() == ["steam engine", "New York"]


def test_an_uploaded_dump_gives_titles_redirects_and_anchors(admin):
    upload = io.BytesIO(bz2.compress(DUMP.encode()))
    upload.name = "wiki-pages-articles.xml.bz2"
    admin.post("/knowledge/", {"kind": "phrases", "file": upload})
    finish_jobs()
    assert added() == ["steam engine", "stone bridge", "New York", "New York City"]
    assert added("Old steam engines.") == ["steam engines"]


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"one\ntwo\n", "No phrase of two to seven words"),
        ("a.txt", b"steam engine\ncaf\xe9 noir\n", "a.txt, line 2: .* --encoding"),
        (
            "a.txt.gz",
            gzip.compress(b"steam engine\n" * 99, mtime=0)[:-9],
            "cannot be read to its end",
        ),
        ("a.xml", DUMP[:200].encode(), "not well-formed XML"),
        ("a.xml", b"<rss/>", "not a MediaWiki dump"),
    ],
)
def test_a_bad_source_never_becomes_the_default(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(CommandError, match=message):
        command("knowledge", "add", "phrases", tmp_path / name)
    assert Knowledge.default("phrases") is None


def test_a_campaign_keeps_the_phrases_that_it_began_with(tmp_path, make_campaign, person, admin):
    def offered(name):
        work = person().next(name).json()
        return [work["text"][span["start"] : span["end"]] for span in work["phrases"]]

    for name, title in [("early", "Steam engine"), ("late", "New York")]:
        (tmp_path / "titles.txt").write_text(title)
        command("knowledge", "add", "phrases", tmp_path / "titles.txt")
        make_campaign(name)
    assert (offered("early"), offered("late")) == (["steam engine"], ["New York"])
    assert admin.post(f"/knowledge/{Knowledge.objects.last().pk}/delete/").status_code == 409


@needs_shared
@pytest.mark.django_db
def test_a_real_dump():
    command(
        "knowledge", "add", "phrases", SHARED / "knowledge/enwiki-pages-articles-sample.xml.bz2"
    )
    text = "It was the first book on political philosophy that Abraham Lincoln read."
    assert added(text) == ["political philosophy", "Abraham Lincoln"]
