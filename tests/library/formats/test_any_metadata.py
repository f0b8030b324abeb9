"""Seeded mixes of EXIF, IPTC, XMP and sidecars, with ExifTool as the judge."""

import json
import random

import pytest

from tests.helpers import picture
from tests.photos import KEYWORD_FIELDS, contents_of, exiftool, run_exiftool, undo, write

FORMATS = {"jpg": "JPEG", "tif": "TIFF", "png": "PNG", "webp": "WEBP", "gif": "GIF"}
TEXTS = ["Kim Lee", "Zürich & <Bern>", "東京", "1984", "a, b", "© Ann O'Neil"]
TIMES = ["2019:07:01 23:30:00", "2024:01:05 10:00:00"]
ZONES = ["+09:00", "-03:30"]
TEXT_TAGS = {
    "EXIF": "ImageDescription Artist Copyright",
    "IPTC": "Caption-Abstract By-line CopyrightNotice City Province-State Sub-location "
    "Country-PrimaryLocationName Keywords Keywords",
    "XMP": "Description Creator Rights City State Location Country Subject Subject "
    "HierarchicalSubject",
}
MWG_TEXTS = "Description Creator Copyright City State Location Country Rating".split()
MWG_OTHERS = "DateTimeOriginal CreateDate ModifyDate Orientation".split()
# Immich takes the first of these. It drops all of the picture's if the sidecar has any.
IMMICH_TIMES = """SubSecDateTimeOriginal DateTimeOriginal SubSecCreateDate CreateDate
    DateTimeCreated GPSDateTime""".split()


def random_tags(chance, block):
    def time():
        return chance.choice(TIMES) + chance.choice(["", *ZONES])

    tags = [(name, chance.choice(TEXTS)) for name in TEXT_TAGS[block].split()]
    groups = [[tag] for tag in tags]
    if block == "EXIF":
        groups += [[(name, chance.choice(TIMES))] for name in MWG_OTHERS[:3]]
        groups += [[(f"OffsetTime{of}", chance.choice(ZONES))] for of in ("Original", "Digitized")]
        groups += [[("SubSecTimeOriginal", "25")], [("Orientation#", chance.choice([1, 6]))]]
        position = [("GPSLatitude", chance.uniform(0, 90)), ("GPSLatitudeRef", chance.choice("NS"))]
        groups += [[*position, ("GPSLongitude", 139.75), ("GPSLongitudeRef", chance.choice("EW"))]]
        groups += [[("GPSDateStamp", "2018:02:03"), ("GPSTimeStamp", "04:05:06")]]
    elif block == "IPTC":
        for date, clock in (
            ("DateCreated", "TimeCreated"),
            ("DigitalCreationDate", "DigitalCreationTime"),
        ):
            day, hour = chance.choice(TIMES).split()
            groups += [[(date, day), (clock, hour + chance.choice(ZONES))]]
    else:
        groups += [[(name, time())] for name in ("DateCreated", *MWG_OTHERS[:3])]
        groups += [[("Rating", chance.randint(1, 5))], [("Orientation#", chance.choice([1, 8]))]]
        groups += [[("GPSLatitude", 1.5), ("GPSLongitude", 2.5)]]
    share = chance.choice([0, 0.3, 0.8])
    chosen = (tag for group in groups if chance.random() < share for tag in group)
    return [f"-{block}:{name}={value}" for name, value in chosen]


def make_folder(folder, seed, count):
    chance, commands, pictures = random.Random(seed), [], []
    for number in range(count):
        ending = chance.choice(["jpg", "jpg", *FORMATS])
        pictures.append(path := folder / f"{number}.{ending}")
        path.write_bytes(picture(number, file_format=FORMATS[ending]))
        # The Working Group's rules know IPTC only in JPEG and TIFF.
        blocks = list(TEXT_TAGS) if ending in ("jpg", "tif") else ["XMP", "EXIF"]
        blocks = ["XMP"] if ending == "gif" else blocks
        tags = [tag for block in blocks for tag in random_tags(chance, block)]
        if any(tag.startswith("-IPTC") for tag in tags):
            digest = chance.choice(["", "new", "0" * 32])
            tags += ["-IPTC:CodedCharacterSet=UTF8", f"-Photoshop:IPTCDigest={digest}"]
        commands += [[*tags, path]] if tags else []
        for sidecar in (path.with_suffix(".xmp"), f"{path}.xmp"):
            if chance.random() < 0.15:
                commands.append([*random_tags(chance, "XMP"), "-XMP:Label=Red", sidecar])
    run_exiftool(*commands)
    return pictures


def views_of(folder):
    """Returns what the Metadata Working Group's rules and Immich make of each file."""
    mwg = [f"-MWG:{name}" for name in (*MWG_TEXTS, *MWG_OTHERS, "Keywords")]
    plain = [f"-{name}" for name in (*IMMICH_TIMES, "Orientation#", "GPSPosition")]
    options = ["-json", "-coordFormat", "%+.6f"]
    by_mwg, by_immich = (
        {row.pop("SourceFile"): row for row in json.loads(run_exiftool([*options, *tags, folder]))}
        for tags in (mwg, [*plain, "-EXIF:Orientation#"])
    )
    return by_mwg, by_immich


def as_shown(path, by_mwg, by_immich):
    """Returns a picture's fields as programs show them, given its most preferred sidecar."""
    names = (f"{path}.xmp", str(path.with_suffix(".xmp")), str(path))
    first = next(name for name in names if name in by_mwg)
    shown = {name: by_mwg[first].get(name) for name in MWG_TEXTS}
    shown |= {name: (by_mwg[str(path)] | by_mwg[first]).get(name) for name in MWG_OTHERS}
    merged = by_immich[str(path)] | by_immich[first]
    timed = next((one for one in (first, str(path)) if by_immich[one].keys() & IMMICH_TIMES), first)
    shown["time"] = next(filter(None, map(by_immich[timed].get, IMMICH_TIMES)), None)
    return shown | {"turn": merged.get("Orientation"), "place": merged.get("GPSPosition")}


def xmp_only_under_stale_digest(fields):
    """Returns the fields that ExifTool drops, but that photo software shows, and so must stay."""
    if fields.get("Photoshop:IPTCDigest") in (None, fields.get("File:CurrentIPTCDigest")):
        return {}
    names = {"Copyright": "Rights", "DateTimeOriginal": "DateCreated"}
    in_xmp = {key.split(":")[1]: value for key, value in fields.items() if key.startswith("XMP")}
    kept = {name: in_xmp.get(names.get(name, name)) for name in (*MWG_TEXTS, *MWG_OTHERS[:3])}
    return {name: value[0] if isinstance(value, list) else value for name, value in kept.items()}


@pytest.mark.parametrize(("embeds", "seed", "count"), [(False, 1, 120), (True, 2, 14)])
def test_only_the_keywords_change_and_undoing_restores_all(tmp_path, embeds, seed, count):
    pictures = make_folder(tmp_path, seed, count)
    contents, views = contents_of(tmp_path), views_of(tmp_path)
    files = [tmp_path / name for name in contents]
    fields = dict(zip(files, exiftool(*files), strict=True))

    assert write(tmp_path, "Birds>heron", "reed", embeds=embeds) == []
    after = views_of(tmp_path)
    for path in pictures:
        expected, shown = as_shown(path, *views), as_shown(path, *after)
        for name, value in xmp_only_under_stale_digest(fields[path]).items():
            if expected[name] is None and shown[name] == value:
                expected[name] = value
        for name in MWG_OTHERS[:3]:
            # The XMP may add the zone to a time that the EXIF has without one.
            if expected[name] and shown[name] in fields[path].values():
                shown[name] = shown[name][: len(expected[name])]
        assert shown == expected, path
    written = [
        tmp_path / name
        for name, content in contents_of(tmp_path).items()
        if content != contents.get(name)
    ]
    assert {path.name.split(".")[0] for path in written} == {path.stem for path in pictures}
    for path, now in zip(written, exiftool(*written), strict=True):
        assert [now[name][-2] for name in KEYWORD_FIELDS] == ["heron", "Birds|heron", "Birds/heron"]
        earlier = fields.get(path) or fields[path.with_suffix("")]
        assert set(earlier["XMP-dc:Subject"] or earlier["IPTC:Keywords"]) <= set(
            now["XMP-dc:Subject"]
        )

    assert undo(tmp_path) == []
    assert contents_of(tmp_path).keys() == contents.keys()
    for now, earlier in zip(views_of(tmp_path), views, strict=True):
        assert {name: (now[name], one) for name, one in earlier.items() if now[name] != one} == {}
    for path, now in zip(files, exiftool(*files), strict=True):
        assert {key: value for key, value in now.items() if key.startswith(("XMP", "IPTC"))} == {
            key: value for key, value in fields[path].items() if key.startswith(("XMP", "IPTC"))
        }
