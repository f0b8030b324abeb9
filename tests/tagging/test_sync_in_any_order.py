"""A collection under its owner's actions in any order, beside a model of what they intend."""

import random
import shutil
from dataclasses import dataclass, field

import pytest

from picturable.formats.photos.keywords import LISTS
from picturable.formats.photos.xmp import SUBJECT, Packet
from tagging.corrections import edits
from tagging.models import Correction, ItemTags
from tests.helpers import command
from tests.photos import jpeg, listed, write_files, xmp

TEXTS = [f"A {one} sits on a fence by the river." for one in ("heron", "fox", "crow", "cat")]
STEPS = 45


@dataclass
class Photograph:
    stem: str
    own: set[str]
    is_deleted: bool = False
    wanted: set[str] = field(default_factory=set)
    rejected: set[str] = field(default_factory=set)


class Collection:
    def __init__(self, folder, author, seed):
        self.folder, self.bin, self.author = folder / "photos", folder / "bin", author
        self.random, self.photos, self.number = random.Random(seed), [], 0
        self.undoable = []
        self.bin.mkdir()
        self.add()
        self.add()
        self.sync()

    def name(self, kind):
        self.number += 1
        return f"{kind}{'abcdefghij'[self.number // 10 % 10]}{'abcdefghij'[self.number % 10]}"

    @property
    def present(self):
        return [photo for photo in self.photos if not photo.is_deleted]

    def add(self):
        photo = Photograph(self.name("p"), {self.name("own")})
        picture = jpeg(self.number, xmp=xmp(listed("subject", *photo.own)))
        files = {f"{photo.stem}.jpg": picture, f"{photo.stem}.txt": self.random.choice(TEXTS)}
        write_files(self.folder, files)
        self.photos.append(photo)

    def move(self, photo, source, target, stem):
        for path in list(source.glob(f"{photo.stem}.*")):
            shutil.move(path, target / (stem + path.name.removeprefix(photo.stem)))
        photo.stem = stem

    def rename(self):
        self.move(self.random.choice(self.present), self.folder, self.folder, self.name("r"))

    def edit_text(self):
        photo = self.random.choice(self.present)
        (self.folder / f"{photo.stem}.txt").write_text(self.random.choice(TEXTS))

    def delete_or_restore(self):
        photo = self.random.choice(self.photos)
        if photo.is_deleted or len(self.present) > 1:
            places = (self.bin, self.folder) if photo.is_deleted else (self.folder, self.bin)
            self.move(photo, *places, photo.stem)
            photo.is_deleted = not photo.is_deleted

    def row_of(self, photo):
        rows = ItemTags.objects.filter(item__file_name=f"{photo.stem}.jpg", item__is_retired=False)
        return rows.first()

    def correct(self):
        """The page may be behind the folder, and then shows only what was last synced."""
        photo = self.random.choice(self.present)
        row = self.row_of(photo)
        if row is None or not (
            tags := [tag for tag in row.tags_beside_own if tag not in photo.own]
        ):
            return
        dropped, typed = self.random.choice(tags), self.name("typed")
        before = set(photo.wanted), set(photo.rejected)
        if self.random.random() < 0.5:
            kept = [tag for tag in tags if tag != dropped and tag not in photo.rejected]
            edits.check(row.item, [*kept, typed], [], edits.version_of(row.item), self.author)
            photo.wanted = {*kept, typed}
        else:
            rows = ItemTags.objects.filter(pk=row.pk)
            edits.change_many(row.item.dataset, rows, Correction.Kind.REMOVE, dropped, self.author)
        photo.wanted.discard(dropped)
        photo.rejected.add(dropped)
        self.undoable.append((photo, *before))

    def undo_correction(self):
        if self.undoable:
            photo, photo.wanted, photo.rejected = self.undoable.pop()
            last = Correction.objects.filter(author=self.author).last()
            edits.set_undone(last.dataset, last.pk, self.author, is_undone=True)

    def edit_keywords(self):
        photo = self.random.choice(self.present)
        path = self.folder / f"{photo.stem}.jpg.xmp"
        if path.exists():
            packet, added = Packet(path.read_bytes()), self.name("own")
            removable = sorted(set(packet.values(SUBJECT)) - photo.own - photo.rejected)
            removed = self.random.choice([*removable, ""])
            for keywords in LISTS:
                packet.discard(keywords, removed.__eq__)
                packet.add(keywords, [added])
            path.write_bytes(bytes(packet))
            photo.own.add(added)
            photo.wanted.discard(removed)
            photo.rejected.add(removed)
            self.undoable.clear()

    def sync(self):
        command("sync", self.folder, "--dataset", "photos")
        assert ItemTags.objects.filter(item__is_retired=False).count() == len(self.present)
        for photo in self.present:
            tags = set(self.row_of(photo).tags)
            assert photo.wanted <= tags
            assert photo.rejected.isdisjoint(tags)

    def keywords_in(self, photo):
        path = self.folder / f"{photo.stem}.jpg.xmp"
        return set(Packet(path.read_bytes()).values(SUBJECT)) if path.exists() else None

    def sync_and_write(self):
        command("sync", self.folder, "--dataset", "photos", "--write")
        for photo in self.present:
            keywords = self.keywords_in(photo) or photo.own
            assert photo.wanted <= keywords
            assert photo.rejected.isdisjoint(keywords)

    def tag_and_write(self):
        before = [self.keywords_in(photo) or set() for photo in self.present]
        command("tag", self.folder, "--write")
        for photo, earlier in zip(self.present, before, strict=True):
            assert photo.rejected.isdisjoint((self.keywords_in(photo) or set()) - earlier)

    def undo_writing(self):
        command("tag", self.folder, "--undo")


ACTIONS = [
    *("add", "rename", "edit_text", "delete_or_restore", "edit_keywords", "undo_correction"),
    *("correct", "correct", "sync", "sync_and_write", "sync_and_write"),
    *("tag_and_write", "undo_writing"),
]


@pytest.mark.any_database
@pytest.mark.parametrize("seed", range(5))
def test_no_correction_is_lost_no_rejected_tag_returns_and_no_keyword_goes(admin, tmp_path, seed):
    collection = Collection(tmp_path, admin.user, seed)
    for action in [*collection.random.choices(ACTIONS, k=STEPS), "sync_and_write", "sync"]:
        print(action)
        getattr(collection, action)()
        for photo in collection.present:
            assert photo.own <= (collection.keywords_in(photo) or photo.own)
