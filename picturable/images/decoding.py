"""Decoding picture files for systems, and rendering JPEGs for browsers."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any, NamedTuple

from pi_heif import register_heif_opener
from PIL import ExifTags, Image, ImageChops, ImageSequence, ImageStat, UnidentifiedImageError
from PIL.ImageFile import ImageFile

from picturable.errors import Refusal
from picturable.images import depth

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)

FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "TIFF", "BMP", "HEIF")
PICTURE_SUFFIXES = tuple(
    ".jpg .jpeg .png .webp .gif .avif .tif .tiff .bmp .heic .heif .jfif".split()
)
MAX_PIXELS = 80_000_000
# A picture is blank if no channel varies by more than this. JPEG makes a flat colour a little
# uneven.
MAX_BLANK_RANGE = 3
MAX_FRAMES_TRIED = 10
MIN_WHITE = 224
ROWS_PER_DIGEST_STEP = 256
JPEG_END, FILLER, JPEG_ROW_PIXELS = b"\xff\xd9", bytes(range(255)) * 8, 18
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
# The size and the name of the boxes that rotate and mirror a HEIF picture.
HEIF_TURNING_BOXES = (b"\0\0\0\x09irot", b"\0\0\0\x09imir")


@dataclass(frozen=True)
class Renditions:
    """A picture's file type and size, with JPEGs for display and for a thumbnail.

    The JPEGs carry no metadata, because the original's metadata may contain the caption.
    """

    extension: str
    width: int
    height: int
    pixels: str
    """The result of `digest_of_pixels`."""
    display: bytes
    thumbnail: bytes


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_of_pixels(data: bytes) -> str:
    """Returns a digest that no change of the metadata alters, not even one of the orientation."""
    return _digest_of_picture(_decoded(data).picture)


def decode(data: bytes) -> Image.Image:
    """Returns the picture upright, in 8-bit RGB, with transparent areas filled in."""
    return _decoded(data).upright()


def render(data: bytes) -> Renditions:
    decoded = _decoded(data)
    picture, file_format = decoded.upright(), decoded.file_format
    if _is_blank(picture):
        raise Refusal("The picture is blank: it has only one colour.")
    width, height = picture.size
    return Renditions(
        extension=file_format.lower().replace("mpo", "jpeg").replace("heif", "heic"),
        width=width,
        height=height,
        pixels=_digest_of_picture(decoded.picture),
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


class _Decoded(NamedTuple):
    picture: Image.Image
    transpose: Image.Transpose | None
    file_format: str

    def upright(self) -> Image.Image:
        return self.picture if self.transpose is None else self.picture.transpose(self.transpose)


def _digest_of_picture(picture: Image.Image) -> str:
    digest = hashlib.sha256(f"{picture.size}".encode())
    for top in range(0, picture.height, ROWS_PER_DIGEST_STEP):
        bottom = min(top + ROWS_PER_DIGEST_STEP, picture.height)
        digest.update(picture.crop((0, top, picture.width, bottom)).tobytes())
    return digest.hexdigest()


def _decoded(data: bytes) -> _Decoded:
    with opened(io.BytesIO(data)) as header:
        is_deep_colour = header.mode == "RGB" and any(
            ";16" in str(tile.args) for tile in header.tile
        )
        picture = _loaded(header, data)
        transpose = TRANSPOSE_BY_ORIENTATION.get(_orientation_of(picture, data))
        rgb = _to_rgb(picture)
        if is_deep_colour:
            rgb = depth.rescaled_colour(rgb, data)
        # An animation may begin with an empty frame.
        if _is_blank(rgb):
            for frame in islice(ImageSequence.Iterator(picture), 1, MAX_FRAMES_TRIED):
                if frame.width * frame.height > MAX_PIXELS:
                    continue
                later = _to_rgb(frame)
                if not _is_blank(later):
                    rgb = later
                    break
        return _Decoded(rgb, transpose, picture.format or "")


def _orientation_of(picture: ImageFile, data: bytes) -> Any:
    # The HEIF decoder follows the file's boxes, and resets the EXIF. Some cameras write no box.
    if picture.format == "HEIF" and not any(box in data for box in HEIF_TURNING_BOXES):
        return picture.info.get("original_orientation") or 1
    return picture.getexif().get(ExifTags.Base.Orientation, 1)


def _loaded(picture: ImageFile, data: bytes) -> ImageFile:
    """A JPEG may lack its last bytes, if they affect no more than its last row of blocks."""
    try:
        picture.load()
    except OSError:
        if picture.format != "JPEG":
            raise
        # The decoder fills in whatever is missing, so two endings show how much that is.
        picture, other = (Image.open(io.BytesIO(data + end + JPEG_END)) for end in (b"", FILLER))
        differing = ImageChops.difference(picture, other).getbbox()
        if differing and differing[1] < picture.height - min(JPEG_ROW_PIXELS, picture.height // 2):
            raise
    return picture


def _is_blank(picture: Image.Image) -> bool:
    return all(high - low <= MAX_BLANK_RANGE for low, high in ImageStat.Stat(picture).extrema)


def _to_rgb(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        picture = depth.rescaled_grey(picture)
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        background = Image.new("RGBA", picture.size, _background_for(picture))
        picture = Image.alpha_composite(background, picture)
    rgb = picture.convert("RGB")
    rgb.info.clear()
    return rgb


def _background_for(picture: Image.Image) -> str:
    """A white drawing on a transparent ground would vanish on white."""
    alpha = picture.getchannel("A")
    if not 0 < ImageStat.Stat(alpha).mean[0] / 255 < 1:
        return "white"
    darkest, _ = ImageStat.Stat(picture.convert("L"), alpha).extrema[0]
    return "dimgray" if darkest > MIN_WHITE else "white"


def _shrink_to_jpeg(picture: Image.Image, size: tuple[int, int], quality: int) -> bytes:
    picture.thumbnail(size)
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=quality)
    return file.getvalue()
