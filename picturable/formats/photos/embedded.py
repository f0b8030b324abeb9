"""What a picture's own file says, in XMP, IPTC and EXIF."""

import codecs
from dataclasses import dataclass
from functools import cached_property
from typing import IO

from picturable.errors import Refusal
from picturable.formats.lines import DEFAULT_ENCODING
from picturable.formats.photos.blocks import Blocks, blocks_of
from picturable.formats.photos.editing import KeywordEditor
from picturable.formats.photos.mappings import Mapper
from picturable.formats.photos.xmp import Packet

USUAL_ENCODING = "cp1252"


@dataclass
class Embedded:
    blocks: Blocks
    mapper: Mapper
    xmp: Packet
    fault: str
    """Why some of the XMP cannot be read. The picture can be tagged all the same."""

    @cached_property
    def reconciled(self) -> Packet:
        """All that the picture says, but for the keywords outside its XMP."""
        packet = self.xmp.copy()
        self.mapper.apply_to(packet)
        return packet

    def keyword_editor(self) -> KeywordEditor:
        return KeywordEditor(self.xmp.copy(), self.mapper.keywords(), shown=self.reconciled)


def read_embedded(file: IO[bytes], encoding: str = DEFAULT_ENCODING) -> Embedded:
    return embedded_of(blocks_of(file), encoding)


def embedded_of(blocks: Blocks, encoding: str) -> Embedded:
    """`encoding` serves the IPTC and EXIF that are not UTF-8, unless it is a form of Unicode."""
    packets, fault = [], ""
    for content in blocks.xmp:
        try:
            packets.append(Packet(content, "The picture's XMP"))
        except Refusal as refusal:
            fault = str(refusal)
    xmp, *extensions = packets or [Packet()]
    for extension in extensions:
        xmp.update(extension)
    is_unicode = codecs.lookup(encoding).name.startswith("utf")
    return Embedded(blocks, Mapper(blocks, USUAL_ENCODING if is_unicode else encoding), xmp, fault)
