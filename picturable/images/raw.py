"""The JPEG preview that a camera embeds in a raw file.

Makers keep it in different places, which change with new cameras. So it is found by its own
signature, which no maker's format hides.
"""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from PIL import Image
from PIL.ExifTags import Base

from picturable.errors import Refusal
from picturable.images.decoding import JPEG_END

RAW_SUFFIXES = tuple(".arw .cr2 .cr3 .dng .nef .nrw .orf .pef .raf .rw2 .srw".split())
MAX_RAW_BYTES = 300_000_000
MAX_HEADER_BYTES = 1_000_000
MAX_STARTS_TRIED = 2000

_JPEG_START = re.compile(rb"\xff\xd8\xff[\xc0\xc4\xdb\xdd\xe0-\xef\xfe]")
# Olympus and Panasonic put marks of their own where TIFF has the number 42.
_TIFF_STARTS = {b"II": b"II*\0", b"MM": b"MM\0*"}


def is_raw(path: str) -> bool:
    return path.casefold().endswith(RAW_SUFFIXES)


def preview_of(raw: bytes) -> bytes:
    """Returns the largest preview, with the raw file's orientation if it has none of its own."""
    found = max(_previews(raw), key=lambda preview: preview[0], default=None)
    if found is None:
        raise Refusal("The raw file has no JPEG preview.")
    _, start, end = found
    jpeg, orientation = raw[start:end], exif_of(raw).get(Base.Orientation)
    if orientation not in range(2, 9) or Base.Orientation in Image.open(io.BytesIO(jpeg)).getexif():
        return jpeg
    exif = Image.Exif()
    exif[Base.Orientation] = orientation
    segment = exif.tobytes()
    return jpeg[:2] + struct.pack(">2sH", b"\xff\xe1", len(segment) + 2) + segment + jpeg[2:]


def exif_of(raw: bytes, box: bytes = b"CMT1") -> Image.Exif:
    """Most raw files are TIFFs. Canon's CR3 keeps each of its directories as a TIFF in a `box`."""
    exif = Image.Exif()
    if is_cr3(raw):
        raw = raw[:MAX_HEADER_BYTES].partition(box)[2]
    # Pillow's reader raises almost any exception on a damaged block.
    with suppress(Exception):
        exif.load(_TIFF_STARTS[raw[:2]] + raw[4:])
        return exif
    return Image.Exif()


def is_cr3(raw: bytes) -> bool:
    return raw[4:11] == b"ftypcrx"


def _previews(raw: bytes) -> Iterator[tuple[int, int, int]]:
    """Yields each one's pixels, start and end. The sensor's data, with over 8 bits, is none."""
    for found in islice(_JPEG_START.finditer(raw), MAX_STARTS_TRIED):
        header = io.BytesIO(raw[found.start() : found.start() + MAX_HEADER_BYTES])
        with suppress(Exception):
            width, height = Image.open(header, formats=["JPEG"]).size
            # The header may hold a thumbnail, which has an end of its own.
            end = raw.index(JPEG_END, found.start() + header.tell()) + len(JPEG_END)
            yield width * height, found.start(), end
