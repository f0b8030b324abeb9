"""Decoding picture files for systems, and rendering JPEGs for browsers."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import IO

from pi_heif import register_heif_opener
from PIL import ExifTags, Image, ImageSequence, ImageStat, UnidentifiedImageError
from PIL.ImageFile import ImageFile

from picturable.errors import Refusal

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)

FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "TIFF", "BMP", "HEIF")
MAX_PIXELS = 80_000_000
# A picture is blank if no channel varies by more than this. JPEG makes a flat colour a little
# uneven.
MAX_BLANK_RANGE = 3
MAX_FRAMES_TRIED = 10
DISPLAY_SIZE = (1600, 1600)
THUMBNAIL_SIZE = (400, 400)
# Pillow's `exif_transpose` is not used, because it also rewrites the EXIF data and fails on unusual
# data.
TRANSPOSE_BY_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Renditions:
    """A picture's file type and size, with JPEGs for display and for a thumbnail.

    The JPEGs carry no metadata, because the original's metadata may contain the caption.
    """

    extension: str
    width: int
    height: int
    display: bytes
    thumbnail: bytes


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def decode(data: bytes) -> Image.Image:
    """Returns the picture upright, in 8-bit RGB, with transparent areas filled in white."""
    return _decode_with_format(data)[0]


def render(data: bytes) -> Renditions:
    picture, file_format = _decode_with_format(data)
    if _is_blank(picture):
        raise Refusal("The picture is blank: it has only one colour.")
    width, height = picture.size
    return Renditions(
        extension=file_format.lower().replace("mpo", "jpeg").replace("heif", "heic"),
        width=width,
        height=height,
        display=_shrink_to_jpeg(picture, DISPLAY_SIZE, quality=90),
        thumbnail=_shrink_to_jpeg(picture, THUMBNAIL_SIZE, quality=80),
    )


def thumbnail_of(data: bytes) -> bytes:
    return _shrink_to_jpeg(decode(data), THUMBNAIL_SIZE, quality=80)


@contextmanager
def opened(file: IO[bytes]) -> Iterator[ImageFile]:
    """Reads a picture's header. Any failure to read it, or its pixels in the block, is refused."""
    too_large = Refusal(f"The picture has more than {MAX_PIXELS:,} pixels.")
    try:
        picture = Image.open(file, formats=FORMATS)
        if picture.width * picture.height > MAX_PIXELS:
            raise too_large
        yield picture
    except Refusal:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise Refusal(f"The file is not a picture ({', '.join(FORMATS)}).") from None
    except Exception as error:  # Decoders raise almost any exception on a damaged file.
        raise Refusal(f"The picture is broken: {error}.") from None


def _decode_with_format(data: bytes) -> tuple[Image.Image, str]:
    with opened(io.BytesIO(data)) as picture:
        picture.load()
        transpose = TRANSPOSE_BY_ORIENTATION.get(
            picture.getexif().get(ExifTags.Base.Orientation, 1)
        )
        rgb = _to_rgb(picture)
        # An animation may begin with an empty frame.
        if _is_blank(rgb):
            for frame in islice(ImageSequence.Iterator(picture), 1, MAX_FRAMES_TRIED):
                if frame.width * frame.height > MAX_PIXELS:
                    continue
                later = _to_rgb(frame)
                if not _is_blank(later):
                    rgb = later
                    break
        return rgb if transpose is None else rgb.transpose(transpose), picture.format or ""


def _is_blank(picture: Image.Image) -> bool:
    return all(high - low <= MAX_BLANK_RANGE for low, high in ImageStat.Stat(picture).extrema)


def _to_rgb(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I"):
        # Pillow would clip 16-bit greys to white instead of scaling them.
        picture = picture.convert("I").point(lambda value: value / 257)
    if picture.has_transparency_data:
        background = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(background, picture.convert("RGBA"))
    rgb = picture.convert("RGB")
    rgb.info.clear()
    return rgb


def _shrink_to_jpeg(picture: Image.Image, size: tuple[int, int], quality: int) -> bytes:
    picture.thumbnail(size)
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=quality)
    return file.getvalue()
