"""Finding the item of each photograph whose files have changed."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from PIL import Image

from corpus.models import Item, Picture
from corpus.photos.identity import texts_of
from corpus.photos.metadata import Reading
from corpus.pictures import files as picture_files
from picturable.errors import Refusal
from picturable.images.near_duplicates import MAX_DIFFERENT_BITS, distance, perceptual_hash

# Under its own name, a picture may differ as much as a light crop makes it. Under another name it
# must be closer than two frames of a burst usually are.
MAX_BITS_IN_PLACE, MAX_BITS_ELSEWHERE = 84, 16
MAX_PICTURES_COMPARED = 2000


class Sighting(NamedTuple):
    reading: Reading
    picture: Picture

    @property
    def path(self) -> str:
        return self.reading.photo.picture


def matched(
    sightings: list[Sighting], unmatched: dict[int, Item]
) -> Iterator[tuple[Sighting, Item | None]]:
    """Pairs each sighting with its photograph's item, and takes that out of `unmatched`.

    The surest signs go first, as a folder may have several copies of a picture. Each sign is what
    the two must share, and a further test. The last two are for a picture that was edited, or a raw
    file that was developed.
    """
    signs: list[tuple[Callable[[str, Picture], Hashable], Callable[[Item, Sighting], bool]]] = [
        (lambda path, picture: (picture.pixels, path), lambda *_: True),
        (lambda path, picture: (picture.pixels, posixpath.basename(path)), lambda *_: True),
        (lambda path, picture: picture.pixels, lambda *_: True),
        (lambda path, picture: posixpath.splitext(path)[0], _was_edited_in_place),
        (lambda path, picture: None, _was_retouched_and_moved),
    ]
    for shared, test in signs:
        by_sign, rest = defaultdict[Hashable, dict[int, Item]](dict), []
        for item in sorted(unmatched.values(), key=lambda item: item.is_retired):
            by_sign[shared(item.file_name, item.picture)][item.pk] = item
        for sighting in sightings:
            items = by_sign[shared(sighting.path, sighting.picture)]
            first = islice(items.values(), MAX_PICTURES_COMPARED)
            if found := next((item for item in first if test(item, sighting)), None):
                del items[found.pk]
                yield sighting, unmatched.pop(found.pk)
            else:
                rest.append(sighting)
        sightings = rest
    yield from ((sighting, None) for sighting in sightings)


def is_unedited(item: Item, sighting: Sighting) -> bool:
    """A picture that was turned by its metadata has the same pixels, and another look."""
    return (
        item.picture.pixels == sighting.picture.pixels
        and _is_within(MAX_DIFFERENT_BITS, item.picture.likeness, sighting)
        and texts_of(item) == texts_of(sighting.reading.contents.record)
    )


def _was_edited_in_place(item: Item, sighting: Sighting) -> bool:
    if _is_within(MAX_BITS_IN_PLACE, item.picture.likeness, sighting):
        return True
    with suppress(Refusal):
        turned = map(picture_files.load(item.picture, "thumbnail").transpose, Image.Transpose)
        return any(_is_within(MAX_DIFFERENT_BITS, perceptual_hash(one), sighting) for one in turned)
    return False


def _was_retouched_and_moved(item: Item, sighting: Sighting) -> bool:
    return not item.is_retired and _is_within(MAX_BITS_ELSEWHERE, item.picture.likeness, sighting)


def _is_within(bits: int, likeness: str, sighting: Sighting) -> bool:
    return bool(likeness) and distance(likeness, sighting.picture.likeness) <= bits
