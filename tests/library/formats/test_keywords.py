"""Picturable's keywords beside the owner's, through edits by other programs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from picturable.errors import Refusal
from picturable.formats.photos.editing import KeywordEditor
from picturable.formats.photos.keywords import LISTS
from picturable.formats.photos.marks import ADDED, Mark, State
from picturable.formats.photos.xmp import (
    DIGIKAM_PATHS,
    LIGHTROOM_PATHS,
    SUBJECT,
    Packet,
    Property,
)
from picturable.text.keys import Key
from tests.photos import listed, marks, xmp

names = st.text(st.characters(codec="utf-8") | st.sampled_from("ab/|&< "), max_size=4)
keywords = st.lists(st.lists(names, min_size=1, max_size=3).map(tuple), max_size=4)
entries = st.lists(st.sampled_from(["a", "b", "a/b", "b|a", "c", "A", "a|c", "c/a"]), unique=True)
in_digikam = entries.map(lambda paths: sorted({path.replace("|", "/") for path in paths}))
# Each program edits only these lists.
PROGRAMS = {
    "darktable": (SUBJECT, LIGHTROOM_PATHS),
    "Immich": (DIGIKAM_PATHS,),
    "digiKam": LISTS,
    "Windows": (SUBJECT,),
}


def written(packet, *new, state=State.UNCHECKED):
    again = packet.copy()
    KeywordEditor(again).write(marks(*new, state=state), Key())
    return again.copy()


def with_subjects(*subjects):
    return Packet(xmp(listed("subject", *subjects)))


def lists_of(packet):
    return [packet.values(one) for one in LISTS]


def delete(packet, name, program):
    for one in PROGRAMS[program]:
        packet.discard(one, lambda entry: entry.endswith(name))


@given(st.tuples(entries, entries, in_digikam), keywords, keywords)
def test_writing_keeps_the_owners_keywords_settles_at_once_and_can_be_undone(own, first, second):
    packet = Packet(xmp())
    for one, values in zip(LISTS, own, strict=True):
        packet.add(one, values)
    owners = {keyword[-1].casefold() for keyword in KeywordEditor(packet).before.owners}
    for new in (first, second):
        wanted = [Mark(keyword, "auto") for keyword in new]
        KeywordEditor(packet).write(wanted)
        packet = packet.copy()
        for values, now in zip(own, lists_of(packet), strict=True):
            assert now[: len(values)] == values
        assert {keyword[-1].casefold() for keyword in KeywordEditor(packet).before.owners} == owners
        before = bytes(packet)
        KeywordEditor(packet).write(wanted)
        assert bytes(packet) == before
    KeywordEditor(packet).write([])
    assert lists_of(packet) == list(own)
    assert not packet.properties("picturable")


def test_a_hierarchy_is_written_as_each_program_reads_it_and_marked():
    packet = written(Packet(), "Music>AC/DC")
    assert lists_of(packet) == [["AC/DC"], ["Music|AC/DC"], ["Music/AC\N{DIVISION SLASH}DC"]]
    assert packet.values(ADDED) == ["unchecked|auto|Music|AC/DC"]
    assert KeywordEditor(packet).marks == [Mark(("Music", "AC/DC"), "auto", State.UNCHECKED)]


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
    packet = written(Packet(content), "heron", "reed")
    assert packet.values(SUBJECT) == packet.values(DIGIKAM_PATHS) == ["Heron", "reed"]
    assert lists_of(written(packet)) == [["Heron"], [], []]


def test_the_owners_keyword_is_copied_as_it_is_spelt():
    packet = written(with_subjects("Shot by/Kim"), "reed")
    assert lists_of(packet) == [["Shot by/Kim", "reed"]] * 3
    assert KeywordEditor(packet).before.people_chose == [("Shot by/Kim",)]


def test_another_form_of_the_owners_keyword_is_not_added_and_accents_are_composed():
    packet = written(with_subjects("mammal"), "Animals>Mammals", "Cafe\u0301s")
    assert lists_of(packet) == [["mammal", "Caf\u00e9s"]] * 3


def test_writing_again_replaces_the_unchecked_and_keeps_the_checked():
    packet = written(written(with_subjects("Mum"), "reed", state=State.CHECKED), "heron", "fish")
    packet = written(packet, "reeds", "fish", "pond")
    assert lists_of(packet) == [["Mum", "reed", "fish", "pond"]] * 3
    assert KeywordEditor(packet).before.people_chose == [("Mum",), ("reed",)]
    assert lists_of(written(packet)) == [["Mum", "reed"]] * 3


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize("others", [[], ["reed"]])
def test_a_deleted_keyword_never_returns(program, others):
    packet = written(Packet(), "Birds>heron", *others)
    delete(packet, "heron", program)
    for new in (["herons", "reed"], [], ["Birds>heron", "reed"]):
        packet = written(packet, *new)
        assert lists_of(packet) == [new[1:]] * 3


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_checked_keyword_that_was_deleted_is_not_put_back(program):
    packet = written(Packet(), "heron", "reed", state=State.CHECKED)
    delete(packet, "heron", program)
    assert KeywordEditor(packet).before.people_chose == [("reed",)]
    assert lists_of(written(packet, "heron", state=State.CHECKED)) == [["reed"]] * 3


def test_checked_keywords_outlast_a_program_that_strips_digikams_list():
    packet = written(Packet(), "heron", state=State.CHECKED)
    packet.remove(DIGIKAM_PATHS)
    assert lists_of(written(packet)) == [["heron"], ["heron"], []]


def test_a_deleted_keyword_that_the_owner_types_again_is_theirs():
    packet = written(Packet(), "heron", "reed")
    delete(packet, "heron", "digiKam")
    packet = written(packet, "reed")
    packet.add(SUBJECT, ["heron"])
    assert KeywordEditor(packet).before.people_chose == [("heron",)]
    assert written(packet).values(SUBJECT) == ["heron"]


def test_a_keyword_that_the_owner_files_in_their_hierarchy_is_theirs():
    packet = written(Packet(), "heron", "reed")
    packet.set(LIGHTROOM_PATHS, ["Birds|heron", "reed"])
    assert lists_of(written(packet))[:2] == [["heron"], ["Birds|heron"]]


def test_a_keyword_that_the_owner_moves_up_their_hierarchy_is_theirs():
    packet = written(Packet(), "Animals>Birds>heron")
    packet.set(LIGHTROOM_PATHS, ["Birds|heron"])
    assert written(packet).values(LIGHTROOM_PATHS) == ["Birds|heron"]


def test_a_keyword_that_is_deleted_and_typed_again_between_two_writes_is_the_owners():
    packet = written(Packet(), "heron", "reed")
    delete(packet, "heron", "Immich")
    packet.discard(LIGHTROOM_PATHS, "heron".__eq__)
    assert written(packet).values(SUBJECT) == ["heron"]


@pytest.mark.parametrize(
    "properties",
    [
        listed("subject", "Birds/heron"),
        '<dc:subject><rdf:Bag><rdf:li rdf:parseType="Resource"><rdf:value>heron</rdf:value>'
        "</rdf:li></rdf:Bag></dc:subject>",
        '<m:CatalogSets xmlns:m="http://ns.iview-multimedia.com/mediapro/1.0/"><rdf:Bag>'
        "<rdf:li>heron</rdf:li></rdf:Bag></m:CatalogSets>",
    ],
    ids=["flat path", "qualified", "further list"],
)
def test_the_owners_keyword_is_not_claimed_in_any_form(properties):
    packet = Packet(xmp(properties))
    after = written(packet, "Birds>heron", "reed")
    assert after.values(ADDED) == ["unchecked|auto|reed"]
    assert written(after).digest() == packet.digest()


def test_a_path_and_a_keyword_with_a_slash_stay_apart():
    packet = written(Packet(), "AC/DC", "AC>DC")
    assert KeywordEditor(packet).marks == marks("AC/DC", "AC>DC")


def test_a_very_deep_path_costs_no_more_than_its_length():
    packet = written(Packet(), "a>" * 40_000 + "heron")
    assert lists_of(written(packet)) == [[], [], []]


def test_a_copy_of_iptc_loses_what_the_iptc_loses():
    packet = Packet()
    KeywordEditor(packet, ["Mum", "Ex"]).write(marks("reed"))
    KeywordEditor(packet, ["Mum"]).write(marks("reed"))
    assert lists_of(packet) == [["Mum", "reed"]] * 3
    KeywordEditor(packet, ["Mum"]).write([])
    assert lists_of(packet) == [[], [], []]


def test_a_copied_list_follows_the_owners_edits():
    packet = written(with_subjects("Mum", "Dad"), "reed")
    delete(packet, "Dad", "darktable")
    for one in PROGRAMS["darktable"]:
        packet.add(one, ["Gran"])
    assert KeywordEditor(packet).before.people_chose == [("Mum",), ("Gran",)]
    assert written(packet, "reed").values(DIGIKAM_PATHS) == ["Mum", "reed", "Gran"]
    assert lists_of(written(packet)) == [["Mum", "Gran"], ["Mum", "Gran"], []]


def test_a_copied_list_stays_once_a_program_has_edited_it():
    packet = written(with_subjects("Mum", "Dad"), "reed")
    delete(packet, "Dad", "Immich")
    assert written(packet).values(DIGIKAM_PATHS) == ["Mum"]


def test_a_copy_stays_if_it_is_the_last_that_is_left():
    packet = Packet()
    KeywordEditor(packet, ["Mum"]).write(marks("reed"))
    assert lists_of(written(packet)) == [["Mum"]] * 3


def test_what_programs_derive_from_our_keywords_goes_with_them():
    packet = written(with_subjects("Nature"), "Nature>Birds>heron")
    further = Property("MicrosoftPhoto", "LastKeywordXMP", "Bag"), Property("acdsee", "categories")
    packet.add(SUBJECT, ["Birds"])
    packet.add(further[0], ["Nature/Birds/heron"])
    packet.set(further[1], ['<Categories><Category Assigned="1">heron</Category></Categories>'])
    assert KeywordEditor(packet).before.people_chose == [("Nature",)]
    packet = written(packet)
    assert lists_of(packet) == [["Nature"], [], []]
    assert not any(map(packet.values, further))


@pytest.mark.parametrize("content", [b"", b"<html/>", xmp()[:-40]], ids=["empty", "html", "cut"])
def test_a_damaged_packet_is_refused(content):
    with pytest.raises(Refusal, match=r"a\.xmp is"):
        Packet(content, "a.xmp")


def test_a_packet_cannot_read_a_file(tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    declared = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'.encode()
    with pytest.raises(Refusal, match="damaged"):
        Packet(declared + xmp(listed("subject", "&e;")))
