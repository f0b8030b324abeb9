"""From the bytes of a picture file to what systems and browsers are given."""

import hashlib
import io
from dataclasses import dataclass
from itertools import islice

from PIL import ExifTags, Image, ImageSequence, ImageStat, UnidentifiedImageError

from picturable.errors import Refusal

FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "TIFF", "BMP")
MAX_PIXELS = 80_000_000
# JPEG leaves a flat colour a little uneven.
BLANK_RANGE = 3
FRAMES_TRIED = 10
DISPLAY_SIZE = (1600, 1600)
THUMBNAIL_SIZE = (400, 400)
# By EXIF orientation. Pillow's own `exif_transpose` also rewrites the EXIF, and fails on odd ones.
TURNS = {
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
    """The two JPEGs carry no metadata, which in the original may spell out the caption."""

    extension: str
    width: int
    height: int
    display: bytes
    thumbnail: bytes


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def decode(data: bytes) -> Image.Image:
    """The picture upright, in 8-bit RGB, and on white wherever it is transparent."""
    return _opened(data)[0]


def render(data: bytes) -> Renditions:
    picture, file_format = _opened(data)
    if _is_blank(picture):
        raise Refusal("The picture is blank: it has only one colour.")
    width, height = picture.size
    return Renditions(
        extension=file_format.lower().replace("mpo", "jpeg"),
        width=width,
        height=height,
        display=_shrink_to_jpeg(picture, DISPLAY_SIZE, quality=90),
        thumbnail=_shrink_to_jpeg(picture, THUMBNAIL_SIZE, quality=80),
    )


def thumbnail_of(data: bytes) -> bytes:
    return _shrink_to_jpeg(decode(data), THUMBNAIL_SIZE, quality=80)


def _opened(data: bytes) -> tuple[Image.Image, str]:
    too_large = Refusal(f"The picture has more than {MAX_PIXELS:,} pixels.")
    try:
        picture = Image.open(io.BytesIO(data), formats=FORMATS)
        if picture.width * picture.height > MAX_PIXELS:
            raise too_large
        picture.load()
        turn = TURNS.get(picture.getexif().get(ExifTags.Base.Orientation, 1))
        flat = _flattened(picture)
        # An animation may begin with an empty frame.
        for frame in (
            islice(ImageSequence.Iterator(picture), 1, FRAMES_TRIED) if _is_blank(flat) else ()
        ):
            if frame.width * frame.height <= MAX_PIXELS and not _is_blank(
                later := _flattened(frame)
            ):
                flat = later
                break
        return flat if turn is None else flat.transpose(turn), picture.format or ""
    except Refusal:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise Refusal(f"The file is not a picture ({', '.join(FORMATS)}).") from None
    except Exception as error:  # A damaged file makes decoders raise nearly anything.
        raise Refusal(f"The picture is broken: {error}.") from None


def _is_blank(picture: Image.Image) -> bool:
    return all(high - low <= BLANK_RANGE for low, high in ImageStat.Stat(picture).extrema)


def _flattened(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I"):
        # Pillow would clip 16-bit greys to white instead of scaling them.
        picture = picture.convert("I").point(lambda value: value / 257)
    if picture.has_transparency_data:
        paper = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(paper, picture.convert("RGBA"))
    flat = picture.convert("RGB")
    flat.info.clear()
    return flat


def _shrink_to_jpeg(picture: Image.Image, size: tuple[int, int], quality: int) -> bytes:
    picture.thumbnail(size)
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=quality)
    return file.getvalue()
