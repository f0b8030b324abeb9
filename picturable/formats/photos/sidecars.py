"""The sidecars that Picturable makes, and telling whether another program has changed one."""

from collections.abc import Sequence
from contextlib import suppress

from picturable.errors import Refusal
from picturable.formats.photos.editing import KeywordEditor
from picturable.formats.photos.embedded import Embedded
from picturable.formats.photos.keywords import LISTS
from picturable.formats.photos.mappings import CAPTURE_TIMES
from picturable.formats.photos.marks import RECORD, Mark, State, marks_in
from picturable.formats.photos.xmp import EMPTY_PACKET, Packet, Property

SEAL = Property("picturable", "SidecarDigest")
COLOUR_LABELS = Property("darktable", "colorlabels")
# These hold a second picture, or point to another part of the picture's file.
FILE_PARTS = (
    Property("GImage", "Data"),
    Property("GDepth", "Data"),
    Property("GDepth", "Confidence"),
    Property("xmpNote", "HasExtendedXMP"),
)


def new_sidecar(
    picture: Embedded, beneath: Packet | None, marks: Sequence[Mark], *, are_all: bool = False
) -> Packet:
    """Returns all that a picture says, with the marks' keywords.

    Programs prefer the result to the picture, and also to a sidecar `beneath` it, "photo.xmp".
    """
    packet = picture.reconciled.copy()
    KeywordEditor(packet, picture.mapper.keywords()).take_in_others()
    if beneath:
        for group in (CAPTURE_TIMES, (*LISTS, *RECORD)):
            if any(map(beneath.values, group)):
                packet.remove(*group)
        packet.update(beneath)
    # An exported picture already shows its history of edits, which darktable would apply again.
    packet.remove(*set(packet.properties("darktable")) - {COLOUR_LABELS}, *FILE_PARTS)
    KeywordEditor(packet).write(marks, are_all=are_all)
    seal(packet)
    return packet


def seal(packet: Packet) -> None:
    """Records the packet's digest in it, which any change by another program will make stale."""
    packet.set(SEAL, [_digest_without_seal(packet)])


def is_sealed(packet: Packet) -> bool:
    return bool(packet.values(SEAL)) and packet.value(SEAL) == _digest_without_seal(packet)


def marks_if_ours(content: bytes, packet: Packet, picture: Embedded) -> list[Mark] | None:
    """Returns a sidecar's marks, if Picturable made it and no other program has changed it."""
    if is_sealed(packet):
        return marks_in(packet)
    if packet.properties("picturable") or not _is_unmarked_original(content, packet, picture):
        return None
    return [Mark(keyword, "", State.UNKNOWN) for keyword in KeywordEditor(packet).before.owners]


def _digest_without_seal(packet: Packet) -> str:
    blank = packet.copy()
    blank.remove(SEAL)
    return blank.digest()


def _is_unmarked_original(content: bytes, packet: Packet, picture: Embedded) -> bool:
    """Recognises a sidecar from before there were marks, by making it again, byte for byte.

    Such a sidecar is the picture's XMP, or an empty packet, with keywords appended to its lists.
    """
    for start in (*picture.blocks.xmp[:1], EMPTY_PACKET):
        with suppress(Refusal):
            again = Packet(start).copy()
            for listed in LISTS:
                again.add(listed, packet.values(listed)[len(again.values(listed)) :])
            if bytes(again) == content:
                return True
    return False
