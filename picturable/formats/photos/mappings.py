"""Saying in XMP what a picture says in EXIF and IPTC.

The mappings, and which block counts where they disagree, are those of the Metadata Working Group's
guidelines, version 2.0: EXIF comes first, and then XMP, unless the IPTC has been edited since.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from numbers import Rational
from typing import Any

from PIL.ExifTags import GPS, Base

from picturable.formats.photos.blocks import Blocks
from picturable.formats.photos.placeholders import is_placeholder
from picturable.formats.photos.xmp import DESCRIPTION, HEADLINE, TITLE, Packet, Property

CREATOR = Property("dc", "creator", "Seq")
RIGHTS = Property("dc", "rights", "Alt")
RATING = Property("xmp", "Rating")
SOFTWARE = Property("xmp", "CreatorTool")
USER_COMMENT = Property("exif", "UserComment", "Alt")
DATE_CREATED = Property("photoshop", "DateCreated")
TIME_TAKEN = Property("exif", "DateTimeOriginal")
TIME_DIGITISED = Property("xmp", "CreateDate")
TIME_MODIFIED = Property("xmp", "ModifyDate")
GPS_TIME = Property("exif", "GPSTimeStamp")
# If a sidecar has any of these, Immich takes the first, and drops the picture's times and zone.
CAPTURE_TIMES = (TIME_TAKEN, TIME_DIGITISED, Property("exif", "DateTimeDigitized"), GPS_TIME)

IPTC_SUBJECT, IPTC_KEYWORDS = 12, 25
IPTC_CREATED, IPTC_DIGITISED = (55, 60), (62, 63)
# Each of IPTC's datasets has its property, and the number of bytes at which programs cut it off.
IPTC_TEXTS = {
    4: (Property("Iptc4xmpCore", "IntellectualGenre"), 68),
    5: (TITLE, 64),
    10: (Property("photoshop", "Urgency"), 1),
    IPTC_SUBJECT: (Property("Iptc4xmpCore", "SubjectCode", "Bag"), 236),
    15: (Property("photoshop", "Category"), 3),
    20: (Property("photoshop", "SupplementalCategories", "Bag"), 32),
    40: (Property("photoshop", "Instructions"), 256),
    80: (CREATOR, 32),
    85: (Property("photoshop", "AuthorsPosition"), 32),
    90: (Property("photoshop", "City"), 32),
    92: (Property("Iptc4xmpCore", "Location"), 32),
    95: (Property("photoshop", "State"), 32),
    100: (Property("Iptc4xmpCore", "CountryCode"), 3),
    101: (Property("photoshop", "Country"), 64),
    103: (Property("photoshop", "TransmissionReference"), 32),
    105: (HEADLINE, 256),
    110: (Property("photoshop", "Credit"), 32),
    115: (Property("photoshop", "Source"), 32),
    116: (RIGHTS, 128),
    120: (DESCRIPTION, 2000),
    122: (Property("photoshop", "CaptionWriter"), 32),
}
EXIF_TEXTS = {Base.ImageDescription: DESCRIPTION, Base.Artist: CREATOR, Base.Copyright: RIGHTS}
# Each time stands in EXIF as the second, its fraction and its zone.
EXIF_TIMES = {
    DATE_CREATED: (Base.DateTimeOriginal, Base.SubsecTimeOriginal, Base.OffsetTimeOriginal),
    TIME_DIGITISED: (Base.DateTimeDigitized, Base.SubsecTimeDigitized, Base.OffsetTimeDigitized),
    TIME_MODIFIED: (Base.DateTime, Base.SubsecTime, Base.OffsetTime),
}
# The size and the orientation are not among these. Programs read them from the picture, and a copy
# would be wrong as soon as someone turned that.
EXIF_SETTINGS = {
    Base.Make: Property("tiff", "Make"),
    Base.Model: Property("tiff", "Model"),
    Base.ISOSpeedRatings: Property("exif", "ISOSpeedRatings", "Seq"),
    **{
        Base[name]: Property("exif", name)
        for name in """ExposureTime FNumber ExposureProgram ExposureBiasValue ExposureMode
        ShutterSpeedValue ApertureValue MaxApertureValue BrightnessValue MeteringMode LightSource
        WhiteBalance SubjectDistance FocalLength FocalLengthIn35mmFilm ImageUniqueID""".split()
    },
}
_OTHER_NAMES_IN_XMP = {"ExifImageWidth": "PixelXDimension", "ExifImageHeight": "PixelYDimension"}
_EXIF_NAMES = {tag.value: _OTHER_NAMES_IN_XMP.get(tag.name, tag.name) for tag in Base}
_GPS_SETTINGS = """GPSAltitude GPSAltitudeRef GPSImgDirection GPSImgDirectionRef GPSSpeed
    GPSSpeedRef GPSTrack GPSTrackRef GPSMapDatum GPSDOP""".split()

_DATE = r"((?!0000)\d{4})[:-]?((?!00)\d\d)[:-]?((?!00)\d\d)"
_CLOCK = r"(\d\d):?(\d\d):?(\d\d)"
_ZONE = re.compile(r"([+-]\d\d):?(\d\d)$|Z$")


class Mapper:
    def __init__(self, blocks: Blocks, encoding: str) -> None:
        """`encoding` is that of any text that is not UTF-8."""
        self._blocks, self._encoding = blocks, encoding
        self._iptc, self._is_iptc_newer = blocks.iptc_values(), blocks.is_iptc_newer

    def keywords(self) -> list[str]:
        """Returns the keywords of IPTC and of Windows."""
        return [*self.iptc_texts(IPTC_KEYWORDS), *self.windows_keywords()]

    def iptc_texts(self, dataset: int) -> list[str]:
        return list(filter(None, map(self._text, self._iptc.get(dataset, ()))))

    def comments(self) -> list[str]:
        return list(map(self._text, self._blocks.comments))

    def windows_keywords(self) -> list[str]:
        return list(filter(None, map(str.strip, self.windows_text(Base.XPKeywords).split(";"))))

    def windows_text(self, tag: int) -> str:
        value = self._blocks.exif.get(tag)
        raw = value if isinstance(value, bytes) else b""
        return raw.decode("utf-16-le", "replace").replace("\0", "").strip()

    def apply_to(self, packet: Packet) -> None:
        """Brings the picture's XMP into step with its other blocks, but for the keywords."""
        times_without_sidecar = self._capture_times(packet)
        self._drop_copies_of_exif(packet)
        self._map_iptc(packet)
        self._map_exif(packet)
        self._map_position(packet)
        self._map_times(packet)
        # Where Immich would get another time from the sidecar, it is left to read the picture's.
        time = next(filter(None, map(packet.value, CAPTURE_TIMES)), "")
        if {time} != times_without_sidecar or (not _has_zone(time) and self._tells_zone(packet)):
            packet.remove(*CAPTURE_TIMES)

    def _drop_copies_of_exif(self, packet: Packet) -> None:
        """An editor that knows only EXIF leaves the XMP's copies stale."""
        names = {_EXIF_NAMES[tag] for tag in self._blocks.exif if tag in _EXIF_NAMES}
        names -= {
            name
            for tag, name in _EXIF_NAMES.items()
            if tag in (Base.UserComment, Base.DateTimeOriginal) and not self._exif_text(tag)
        }
        packet.remove(
            *(Property(prefix, name) for prefix in ("tiff", "exif", "exifEX") for name in names)
        )

    def _map_iptc(self, packet: Packet) -> None:
        for dataset, (target, longest) in IPTC_TEXTS.items():
            in_xmp, texts = packet.values(target), self.iptc_texts(dataset)
            if texts and (self._is_iptc_newer or not in_xmp):
                if dataset == IPTC_SUBJECT:  # XMP keeps only the number of "IPTC:04000000:economy".
                    texts = re.findall(r"\b\d{8}\b", " ".join(texts)) or in_xmp
                texts = texts if target.container in ("Bag", "Seq") else texts[:1]
                packet.set(target, [_uncut(text, in_xmp, longest) for text in texts])

    def _map_exif(self, packet: Packet) -> None:
        for tag, target in EXIF_TEXTS.items():
            text, known = self._exif_text(tag), packet.values(target)
            if text and not (known and is_placeholder(text)):
                packet.set(target, text.split("; ") if target == CREATOR else [text])
        if comment := self._exif_text(Base.UserComment):
            packet.set(USER_COMMENT, [comment])
        for tag, target in EXIF_SETTINGS.items():
            if values := list(self._settings(self._blocks.exif.get(tag))):
                packet.set(target, values)
        if not packet.values(SOFTWARE):
            packet.set(SOFTWARE, list(self._settings(self._blocks.exif.get(Base.Software))))
        stars, percent = map(self._blocks.exif.get, (Base.Rating, Base.RatingPercent))
        if stars is None and isinstance(percent, int):
            # Windows writes 1, 25, 50, 75 and 99 for one to five stars.
            stars = percent and min(round(percent / 25) + 1, 5)
        if not packet.values(RATING):
            packet.set(RATING, list(self._settings(stars)))

    def _map_position(self, packet: Packet) -> None:
        gps = self._blocks.gps
        position = {
            name: _coordinate(gps.get(GPS[name]), self._text(gps.get(GPS[f"{name}Ref"])))
            for name in ("GPSLatitude", "GPSLongitude")
        }
        if not all(position.values()):
            return
        packet.remove(*(one for one in packet.properties("exif") if one.name.startswith("GPS")))
        for name, coordinate in position.items():
            packet.set(Property("exif", name), [coordinate])
        for name in _GPS_SETTINGS:
            value = gps.get(GPS[name])
            number = value[0] if value and isinstance(value, bytes) else value
            packet.set(Property("exif", name), list(self._settings(number)))

    def _map_times(self, packet: Packet) -> None:
        for target, datasets in {
            DATE_CREATED: IPTC_CREATED,
            TIME_DIGITISED: IPTC_DIGITISED,
        }.items():
            if (time := self._iptc_time(*datasets)) and (
                self._is_iptc_newer or not packet.values(target)
            ):
                packet.set(target, [time])
        for target in EXIF_TIMES:
            # The XMP may add the zone to a time that it agrees with.
            if (time := self._exif_time(target)) and not packet.value(target).startswith(time):
                packet.set(target, [time])
        if time := self._exif_time(DATE_CREATED):
            packet.set(TIME_TAKEN, [time])
        if time := self._gps_time():
            packet.set(GPS_TIME, [time])

    def _capture_times(self, packet: Packet) -> set[str]:
        """Returns the time that Immich gives the picture if that has no sidecar.

        Its releases differ on whether EXIF's time of digitising comes before XMP's and IPTC's.
        """
        taken, digitised = self._exif_time(DATE_CREATED), self._exif_time(TIME_DIGITISED)
        of_iptc = self._iptc_time(*IPTC_CREATED)
        middle = packet.value(TIME_TAKEN), of_iptc if "T" in of_iptc else ""
        last = packet.value(TIME_DIGITISED), self._gps_time(), packet.value(GPS_TIME)
        orders = (taken, digitised, *middle, *last), (taken, *middle, digitised, *last)
        return {next(filter(None, times), "") for times in orders}

    def _tells_zone(self, packet: Packet) -> bool:
        """Whether a program might work out a zone from parts that have no place in XMP's times."""
        tags = (Base.MakerNote, Base.TimeZoneOffset, *(zone for *_, zone in EXIF_TIMES.values()))
        times = (self._iptc_time(*IPTC_CREATED), packet.value(TIME_DIGITISED))
        return any(tag in self._blocks.exif for tag in tags) or any(map(_has_zone, times))

    def _exif_time(self, target: Property) -> str:
        second, fraction, zone = map(self._exif_text, EXIF_TIMES[target])
        found = re.match(f"{_DATE}[ T]{_CLOCK}", second)
        if not found:
            return ""
        time = "{}-{}-{}T{}:{}:{}".format(*found.groups())
        return time + (f".{fraction}" if fraction.isdecimal() else "") + _zone_of(zone or second)

    def _iptc_time(self, date_dataset: int, time_dataset: int) -> str:
        date, time = ("".join(self.iptc_texts(one)[:1]) for one in (date_dataset, time_dataset))
        if not (day := re.match(_DATE, date)):
            # An archive gives an old picture's unknown month or day as 00.
            part = re.fullmatch(r"((?!0000)\d{4})(\d\d)00", date)
            return "-".join(part.groups()).removesuffix("-00") if part else ""
        clock = re.match(_CLOCK, time)
        return "-".join(day.groups()) + (
            f"T{':'.join(clock.groups())}{_zone_of(time)}" if clock else ""
        )

    def _gps_time(self) -> str:
        day = re.match(_DATE, self._text(self._blocks.gps.get(GPS.GPSDateStamp)))
        clock = _three_numbers(self._blocks.gps.get(GPS.GPSTimeStamp))
        if not (day and clock):
            return ""
        return f"{'-'.join(day.groups())}T{':'.join(f'{int(part):02}' for part in clock)}Z"

    def _exif_text(self, tag: int) -> str:
        value = self._blocks.exif.get(tag)
        if tag == Base.UserComment and isinstance(value, bytes):
            # The first eight bytes name the encoding. Latin script shows the order of UTF-16.
            name, value = value[:8], value[8:]
            if name.startswith(b"UNICODE"):
                is_big_endian = value[::2].count(0) > value[1::2].count(0)
                value = value.decode("utf-16-be" if is_big_endian else "utf-16", "replace").encode()
            elif name.strip(b"\0 ") not in (b"", b"ASCII"):
                return ""
        # A copyright has the photographer's and the editor's notice, with a NUL between them.
        return "\n".join(self._parts(value)[: 2 if tag == Base.Copyright else 1]).strip()

    def _settings(self, value: Any) -> Iterator[str]:
        for one in value if isinstance(value, tuple) else [value]:
            if isinstance(one, int):
                yield str(one)
            elif isinstance(one, Rational) and one.denominator:
                yield f"{one.numerator}/{one.denominator}"
            elif text := self._text(one):
                yield text

    def _text(self, value: Any) -> str:
        return "".join(self._parts(value)[:1])

    def _parts(self, value: Any) -> list[str]:
        """Files seldom state the encoding truly, so the guidelines take valid UTF-8 for UTF-8."""
        # Pillow reads any EXIF text as Latin-1.
        raw = value.encode("latin-1", "replace") if isinstance(value, str) else value
        if not isinstance(raw, bytes):
            return []
        try:
            text = raw.decode()
        except UnicodeDecodeError as error:
            # IPTC's limits may cut a text off inside a character.
            is_cut = error.end == len(raw) and not raw[: error.start].isascii()
            text = raw[: error.start].decode() if is_cut else raw.decode(self._encoding, "replace")
        return [part.strip() for part in text.split("\0")]


def _uncut(text: str, in_xmp: list[str], longest: int) -> str:
    """Returns the XMP's value, if the IPTC's is what is left of that at the limit."""
    is_at_limit = len(text.encode()) > longest - 4
    return next((whole for whole in in_xmp if is_at_limit and whole.startswith(text)), text)


def _has_zone(time: str) -> bool:
    return bool(_zone_of(time.partition("T")[2]))


def _zone_of(text: str) -> str:
    found = _ZONE.search(text)
    return "" if found is None else "Z" if found[0] == "Z" else ":".join(found.groups())


def _three_numbers(value: Any) -> list[Fraction]:
    """Returns degrees or hours, minutes and seconds. A camera with no fix writes 0/0."""
    parts = value if isinstance(value, tuple) and len(value) == 3 else ()
    if (
        not all(isinstance(part, Rational) for part in parts)
        or not parts
        or not parts[0].denominator
    ):
        return []
    return [Fraction(part.numerator, part.denominator or 1) for part in parts]


def _coordinate(value: Any, side: str) -> str:
    numbers = _three_numbers(value)
    if not numbers or side not in ("N", "S", "E", "W"):
        return ""
    degrees, minutes = divmod(numbers[0] * 60 + numbers[1] + numbers[2] / 60, 60)
    return f"{degrees},{float(minutes):.8f}{side}"
