import io
from pathlib import Path

import pytest
from PIL import Image, ImageOps

from picturable.errors import Refusal
from picturable.images import decoding
from tests.helpers import picture


def saved(image, file_format, **options):
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()


def test_a_rotated_photograph_is_turned_once_and_loses_its_metadata():
    exif = Image.Exif()
    exif[0x0112], exif[0x010E] = 6, "telling description"
    original = picture(size=(60, 40), file_format="JPEG", exif=exif, comment="telling comment")
    rendered = decoding.render(original)
    assert (rendered.width, rendered.height) == (40, 60)
    assert decoding.decode(rendered.display).size == (40, 60)
    assert b"telling" in original
    assert b"telling" not in rendered.display + rendered.thumbnail


@pytest.mark.parametrize(
    ("image", "file_format", "colour"),
    [
        (Image.new("RGBA", (8, 8), (0, 0, 0, 0)), "PNG", (255, 255, 255)),
        (Image.new("I;16", (8, 8), 128 * 257), "PNG", (128, 128, 128)),
        (Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "TIFF", (255, 0, 0)),
        (Image.new("RGB", (8, 8), "blue"), "GIF", (0, 0, 255)),
    ],
)
def test_every_colour_mode_comes_out_as_it_looks(image, file_format, colour):
    assert decoding.decode(saved(image, file_format)).getpixel((0, 0)) == colour


def test_a_huge_picture_is_refused():
    with pytest.raises(Refusal, match="more than 80,000,000 pixels"):
        decoding.render(saved(Image.new("1", (9000, 9000)), "PNG"))


@pytest.mark.parametrize("file_format", ["JPEG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_each_orientation_is_read_as_pillow_reads_it(orientation, file_format):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = picture(file_format=file_format, exif=exif)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    assert decoding.decode(data).tobytes() == upright.convert("RGB").tobytes()


@pytest.mark.parametrize("name", ["turned-by-exif.heic", "turned-by-box-and-exif.heic"])
def test_a_heic_is_turned_once_wherever_its_rotation_is_written(name):
    # Both store a wide picture that is red on the left and blue on the right.
    upright = decoding.decode(Path(__file__).with_name(name).read_bytes())
    assert upright.size == (64, 96)
    assert upright.getpixel((32, 8)) == pytest.approx((255, 0, 0), abs=8)
    assert upright.getpixel((32, 88)) == pytest.approx((0, 0, 255), abs=8)


def test_an_odd_exif_field_does_not_stop_a_picture():
    exif = Image.Exif()
    exif[0x0112], exif[0x0110] = 6, "72"
    # The camera's model becomes a resolution that is stored as text.
    data = picture(file_format="JPEG", exif=exif).replace(b"\x01\x10\x00\x02", b"\x01\x1a\x00\x02")
    assert decoding.decode(data).size == (48, 64)


@pytest.mark.parametrize(
    ("image", "file_format"),
    [
        (Image.new("RGB", (300, 300), "white"), "JPEG"),
        (Image.new("RGB", (300, 300), (200, 30, 90)), "JPEG"),
        (Image.new("RGBA", (300, 300), (0, 0, 0, 0)), "PNG"),
    ],
)
def test_a_blank_picture_is_refused(image, file_format):
    with pytest.raises(Refusal, match="blank"):
        decoding.render(saved(image, file_format))


@pytest.mark.parametrize("file_format", ["GIF", "WEBP", "PNG", "AVIF"])
def test_an_animation_gives_its_first_frame_that_shows_anything(file_format):
    frames = [Image.new("RGB", (40, 40), "white") for _ in range(3)]
    frames[1].paste("red", (0, 0, 20, 40))
    frames[2].paste("blue", (0, 0, 20, 40))
    data = saved(frames[0], file_format, save_all=True, append_images=frames[1:])
    red, green, blue = decoding.decode(decoding.render(data).display).getpixel((5, 20))
    assert red > 200 > 50 > max(green, blue)
