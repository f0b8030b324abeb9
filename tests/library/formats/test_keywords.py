import pytest
from hypothesis import given
from hypothesis import strategies as st

from picturable.errors import Refusal
from picturable.formats.photos.keywords import keywords_in, merge
from picturable.formats.photos.xmp import DIGIKAM_PATHS, LIGHTROOM_PATHS, SUBJECT, Packet
from tests.photos import listed, xmp

names = st.text(st.characters(codec="utf-8") | st.sampled_from("/|&< "), max_size=6)
keywords = st.lists(st.lists(names, min_size=1, max_size=3).map(tuple), max_size=4)


def merged(content, *new):
    packet = Packet(content)
    merge(packet, new)
    return Packet(bytes(packet))


@given(keywords, keywords)
def test_merging_keeps_what_was_there_and_a_second_time_changes_nothing(first, second):
    before = merged(xmp(), *first)
    after = merged(bytes(before), *second)
    for field in (SUBJECT, LIGHTROOM_PATHS, DIGIKAM_PATHS):
        assert after.values(field)[: len(before.values(field))] == before.values(field)
    assert not merge(after, first + second)


def test_a_hierarchy_is_written_as_each_program_reads_it():
    packet = merged(xmp(), ("Music", "AC/DC"))
    assert packet.values(SUBJECT) == ["AC/DC"]
    assert packet.values(LIGHTROOM_PATHS) == ["Music|AC/DC"]
    assert packet.values(DIGIKAM_PATHS) == ["Music/AC\N{DIVISION SLASH}DC"]
    assert keywords_in(packet) == [("Music", "AC/DC")]


@pytest.mark.parametrize(
    "content",
    [
        xmp(listed("subject", "Heron")),
        xmp(listed("subject", "Heron", container="Seq")),
        xmp("<dc:subject>Heron</dc:subject>"),
        xmp(attributes='dc:subject="Heron"'),
        xmp(listed("subject", "Heron")).decode().encode("utf-16"),
    ],
    ids=["bag", "sequence", "text", "attribute", "utf-16"],
)
def test_a_new_property_does_not_hide_the_earlier_keywords(content):
    packet = merged(content, ("heron",), ("reed",))
    assert packet.values(SUBJECT) == packet.values(DIGIKAM_PATHS) == ["Heron", "reed"]


@pytest.mark.parametrize("content", [b"", b"<html/>", xmp()[:-40]], ids=["empty", "html", "cut"])
def test_a_damaged_packet_is_refused(content):
    with pytest.raises(Refusal, match=r"a\.xmp is"):
        Packet(content, "a.xmp")


def test_a_packet_cannot_read_a_file(tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    declared = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'.encode()
    with pytest.raises(Refusal, match="damaged"):
        Packet(declared + xmp(listed("subject", "&e;")))
