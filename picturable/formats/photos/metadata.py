"""A picture's title, description and keywords, from its XMP, IPTC and EXIF and its sidecars."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any

from PIL import ExifTags, IptcImagePlugin

from picturable.errors import Refusal
from picturable.formats.photos import xmp
from picturable.formats.photos.keywords import keywords_in, merge
from picturable.formats.photos.xmp import Packet
from picturable.images import decoding

IPTC_TITLE, IPTC_KEYWORDS, IPTC_HEADLINE, IPTC_CAPTION = (2, 5), (2, 25), (2, 105), (2, 120)
# Cameras fill the description with their own name.
_CAMERA_NAME = re.compile(r"[A-Z ]*DIGITAL CAMERA|[A-Z ]+ DSC|DCIM[\\/].*|default")


@dataclass
class Metadata:
    title: str = ""
    description: str = ""
    packet: Packet = field(default_factory=Packet)
    other_keywords: list[str] = field(default_factory=list)
    """The keywords that stand outside the XMP packet."""

    @property
    def keywords(self) -> list[str]:
        return [keyword[-1] for keyword in keywords_in(self.packet, self.other_keywords)]

    def new_sidecar(self) -> Packet:
        """Programs prefer a sidecar to the picture, so a new one starts with what that has."""
        sidecar = Packet(bytes(self.packet))
        merge(sidecar, keywords_in(self.packet, self.other_keywords))
        return sidecar

    def with_sidecar(self, sidecar: Packet) -> "Metadata":
        """Photo software keeps its edits in the sidecar, so that counts where it has a value."""
        title = _first([*sidecar.values(xmp.TITLE), *sidecar.values(xmp.HEADLINE), self.title])
        description = _first([*sidecar.values(xmp.DESCRIPTION), self.description])
        return Metadata(title, description, sidecar, [] if keywords_in(sidecar) else self.keywords)


def embedded_metadata(file: IO[bytes]) -> Metadata:
    """A damaged block of metadata counts as empty, since the picture itself may be sound."""
    with decoding.opened(file) as picture:
        iptc: Any = {}
        exif: Any = {}
        # Pillow's readers raise almost any exception on a damaged block.
        with suppress(Exception):
            exif = picture.getexif()
        with suppress(Exception):
            iptc = IptcImagePlugin.getiptcinfo(picture) or {}
        content = picture.info.get("xmp")
    packet = Packet()
    with suppress(Refusal):
        packet = Packet(content.rstrip(b"\0")) if isinstance(content, bytes) else packet
    titles = [
        *packet.values(xmp.TITLE),
        *packet.values(xmp.HEADLINE),
        *_texts(iptc.get(IPTC_TITLE)),
        *_texts(iptc.get(IPTC_HEADLINE)),
        _windows_text(exif.get(ExifTags.Base.XPTitle)),
    ]
    descriptions = [
        *packet.values(xmp.DESCRIPTION),
        *_texts(iptc.get(IPTC_CAPTION)),
        *_texts(exif.get(ExifTags.Base.ImageDescription)),
        _windows_text(exif.get(ExifTags.Base.XPComment)),
    ]
    of_windows = map(str.strip, _windows_text(exif.get(ExifTags.Base.XPKeywords)).split(";"))
    others = [*_texts(iptc.get(IPTC_KEYWORDS)), *filter(None, of_windows)]
    return Metadata(_first(titles), _first(descriptions), packet, others)


def _first(texts: Iterable[str]) -> str:
    return next((text for text in texts if text and not _CAMERA_NAME.fullmatch(text)), "")


def _texts(value: Any) -> list[str]:
    """Pillow gives IPTC as bytes or a list of them, and reads any EXIF text as Latin-1."""
    values = value if isinstance(value, list) else [value]
    raw = (one.encode("latin-1", "replace") if isinstance(one, str) else one for one in values)
    texts = (_decoded(one).replace("\0", "").strip() for one in raw if isinstance(one, bytes))
    return list(filter(None, texts))


def _windows_text(value: Any) -> str:
    raw = value if isinstance(value, bytes) else b""
    return raw.decode("utf-16-le", "replace").replace("\0", "").strip()


def _decoded(raw: bytes) -> str:
    """Files seldom state the encoding truly, so the Metadata Working Group gives this rule."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp1252", "replace")
