"""Finding the blocks of EXIF, IPTC and XMP that each format of picture keeps in its own way."""

import hashlib
import io
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any

from PIL import ExifTags, Image
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import IPTC_NAA_CHUNK, PHOTOSHOP_CHUNK, TiffImageFile

from picturable.formats.datasets.trees import MAX_PICTURE_BYTES
from picturable.images import decoding, raw

IPTC_RESOURCE, IPTC_DIGEST_RESOURCE = 0x0404, 0x0425

_XMP_SEGMENT = b"http://ns.adobe.com/xap/1.0/\0"
_EXTENDED_XMP_SEGMENT = b"http://ns.adobe.com/xmp/extension/\0"
_PHOTOSHOP_SEGMENT = b"Photoshop 3.0\0"
_XMP_IN_GIF = re.compile(rb"!\xff\x0bXMP DataXMP(.*?)\x01\xff\xfe", re.DOTALL)
_XMP_IN_RAW = re.compile(rb"<x:xmpmeta .{,10000000}?</x:xmpmeta>", re.DOTALL)
_END_OF_XMP = re.compile(rb"<\?xpacket end=.{3,5}\?>")


@dataclass
class Blocks:
    xmp: list[bytes] = field(default_factory=list)
    """The main packet, and then any extension of it."""
    exif: dict[int, Any] = field(default_factory=dict)
    gps: dict[int, Any] = field(default_factory=dict)
    iptc: bytes = b""
    iptc_digest: bytes = b""
    """The digest that the IPTC had when a program last brought the XMP into step with it."""
    comments: list[bytes] = field(default_factory=list)
    """The free text of a JPEG, a PNG or a GIF."""

    @property
    def is_iptc_newer(self) -> bool:
        digest = hashlib.md5(self.iptc, usedforsecurity=False).digest()
        return self.iptc_digest not in (b"", digest)

    def iptc_values(self) -> dict[int, list[bytes]]:
        """Returns the values of IPTC's application record, by the numbers of their datasets."""
        values, place = defaultdict(list), 0
        while self.iptc[place : place + 1] == b"\x1c" and place + 5 <= len(self.iptc):
            record, number, size = struct.unpack_from(">BBH", self.iptc, place + 1)
            place += 5
            if size & 0x8000:  # The size of a long value stands in this many further bytes.
                start, place = place, place + size - 0x8000
                size = int.from_bytes(self.iptc[start:place])
            if record == 2:
                values[number].append(self.iptc[place : place + size])
            place += size
        return dict(values)


def blocks_of(file: IO[bytes]) -> Blocks:
    """A damaged block of EXIF or IPTC counts as empty, since the picture itself may be sound."""
    blocks = Blocks()
    with decoding.opened(file) as picture:
        exif, packets = picture.info.get("exif"), [picture.info.get("xmp", b"")]
        if isinstance(picture, JpegImageFile):
            segments = [content for _, content in picture.applist]
            packets = _xmp_of_jpeg(segments)
            _read_resources(blocks, b"".join(_after(_PHOTOSHOP_SEGMENT, segments)))
        elif isinstance(picture, PngImageFile):
            # Metadata may follow the pixels, and Pillow reads that far only to decode them.
            with suppress(Exception):
                picture.load()
            exif = picture.info.get("exif") or _raw_profile(picture, "exif", "APP1")
            text = picture.info.get("XML:com.adobe.xmp", "").encode()
            packets = [picture.info.get("xmp") or text or _raw_profile(picture, "xmp")]
            blocks.iptc = _raw_profile(picture, "iptc", "8bim")
            _read_resources(blocks, blocks.iptc)
        elif isinstance(picture, TiffImageFile):
            _read_resources(blocks, picture.tag.tagdata.get(PHOTOSHOP_CHUNK, b""))
            blocks.iptc = picture.tag.tagdata.get(IPTC_NAA_CHUNK, blocks.iptc)
        elif picture.format == "GIF":
            file.seek(0)
            packets = _XMP_IN_GIF.findall(file.read(MAX_PICTURE_BYTES))[:1]
        comments = filter(None, map(picture.info.get, ("Description", "Comment", "comment")))
        blocks.comments = [one if isinstance(one, bytes) else str(one).encode() for one in comments]
        blocks.xmp = list(filter(None, map(_trimmed, filter(None, packets))))
        # Pillow's reader raises almost any exception on a damaged block.
        with suppress(Exception):
            _read_exif(blocks, picture, exif)
    return blocks


def blocks_of_raw(content: bytes) -> Blocks:
    """Some makers keep the metadata in the preview, and the others in the raw file itself."""
    blocks, exif = blocks_of(io.BytesIO(raw.preview_of(content))), raw.exif_of(content)
    if packet := _XMP_IN_RAW.search(content):
        blocks.xmp = [packet[0]]
    with suppress(Exception):
        blocks.exif |= {tag: exif[tag] for tag in exif if tag != IPTC_NAA_CHUNK}
        is_cr3 = raw.is_cr3(content)
        blocks.exif |= raw.exif_of(content, b"CMT2") if is_cr3 else exif.get_ifd(ExifTags.IFD.Exif)
        blocks.gps |= (
            raw.exif_of(content, b"CMT4") if is_cr3 else exif.get_ifd(ExifTags.IFD.GPSInfo)
        )
    return blocks


def _read_exif(blocks: Blocks, picture: Image.Image, content: bytes | None) -> None:
    """`getexif` would mix in the orientation from the XMP, so only a TIFF, which needs it, does."""
    exif = picture.getexif() if isinstance(picture, TiffImageFile) else Image.Exif()
    if content:
        exif.load(content)
    blocks.exif |= {tag: exif[tag] for tag in exif if tag != IPTC_NAA_CHUNK}
    blocks.exif |= exif.get_ifd(ExifTags.IFD.Exif)
    blocks.gps |= exif.get_ifd(ExifTags.IFD.GPSInfo)


def _trimmed(packet: str | bytes) -> bytes:
    content = packet.encode() if isinstance(packet, str) else packet
    end = _END_OF_XMP.search(content)
    return (content[: end.end()] if end else content).strip(b"\0 \r\n")


def _after(signature: bytes, segments: list[bytes]) -> Iterator[bytes]:
    return (one.removeprefix(signature) for one in segments if one.startswith(signature))


def _xmp_of_jpeg(segments: list[bytes]) -> list[bytes]:
    """XMP that overflows its segment goes on in parts, each with an id, a size and an offset."""
    packets = list(_after(_XMP_SEGMENT, segments))
    parts = [
        one for one in _after(_EXTENDED_XMP_SEGMENT, segments) if one[:32] in b"".join(packets)
    ]
    return [*packets, b"".join(part[40:] for part in sorted(parts, key=lambda part: part[36:40]))]


def _raw_profile(picture: Image.Image, *kinds: str) -> bytes:
    """ImageMagick and ExifTool put a block into a PNG's text in hex, below a header."""
    for kind in kinds:
        if text := picture.info.get(f"Raw profile type {kind}"):
            with suppress(ValueError):
                return bytes.fromhex("".join(text.split("\n")[3:]))
    return b""


def _read_resources(blocks: Blocks, resources: bytes) -> None:
    """Finds the IPTC and its digest among Photoshop's resources, whose parts have even sizes."""
    place = resources.find(b"8BIM", 0, len(_PHOTOSHOP_SEGMENT) + 4)
    with suppress(struct.error):
        while place >= 0:
            _, number, name_size = struct.unpack_from(">4sHB", resources, place)
            place += 8 + name_size - name_size % 2
            (size,) = struct.unpack_from(">I", resources, place)
            content = resources[place + 4 : place + 4 + size]
            if number == IPTC_RESOURCE:
                blocks.iptc = content
            elif number == IPTC_DIGEST_RESOURCE:
                blocks.iptc_digest = content
            place += 4 + size + size % 2
