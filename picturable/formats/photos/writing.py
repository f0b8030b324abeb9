"""Writing keywords into the files of a folder, and taking them back."""

import io
from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from functools import partial
from pathlib import Path

from picturable.errors import Refusal
from picturable.formats.datasets.entries import Photo
from picturable.formats.datasets.trees import Folder
from picturable.formats.lines import DEFAULT_ENCODING
from picturable.formats.photos import embedding
from picturable.formats.photos.editing import KeyFunction, KeywordEditor
from picturable.formats.photos.embedded import Embedded, read_embedded
from picturable.formats.photos.folders import raw_half, with_present_sidecars, written_sidecars
from picturable.formats.photos.keywords import folded
from picturable.formats.photos.marks import VERSION, Mark
from picturable.formats.photos.metadata import (
    Metadata,
    SidecarChange,
    read_sidecar,
    undone,
)
from picturable.formats.photos.records import embedded_in
from picturable.formats.photos.replacing import Rewrite, delete_abandoned_drafts, is_more_readable
from picturable.formats.photos.xmp import NAMESPACES
from picturable.images.raw import is_raw

MAX_BYTES_TO_EMBED_IN = 1_000_000_000


class Outcome(Enum):
    CHANGED = auto()
    UNCHANGED = auto()
    FAILED = auto()


class KeywordWriter:
    """Changes the files of one folder, and keeps count of the outcomes."""

    def __init__(
        self,
        folder: Path,
        *,
        embeds: bool = False,
        is_dry_run: bool = False,
        encoding: str = DEFAULT_ENCODING,
    ) -> None:
        self._folder, self._tree, self._encoding = folder, Folder(folder), encoding
        self._embeds, self.is_dry_run = embeds, is_dry_run
        self._swept: set[Path] = set()
        self._written: list[Path] = []
        self._deleted: list[Path] = []
        self._unchanged = 0
        self.failures: list[str] = []

    def write(
        self, photo: Photo, marks: Sequence[Mark], key: KeyFunction, *, are_all: bool = False
    ) -> Outcome:
        """Replaces a picture's keywords with those of the marks, as `KeywordEditor.write` does."""

        def plan() -> list[Rewrite]:
            halves = filter(None, [photo, raw_half(photo)])
            return [one for half in halves for one in self._plan_writing(half, marks, key, are_all)]

        return self._carry_out(plan, f"No keywords were written for {photo.where}")

    def mend(self, photo: Photo) -> None:
        """Brings Picturable's sidecar into step with a picture that got no tags."""
        try:
            metadata = self._read(photo, embedded_in(self._tree, photo, self._encoding))
        except Refusal:
            return  # The picture has been reported as passed over, with this cause.

        def plan() -> list[Rewrite]:
            changes = metadata.write_sidecars(None, folded)
            return self._rewrites([one for one in changes if one.is_ours and one.old], photo)

        self._carry_out(plan, f"The sidecar of {photo.where} was not brought up to date")

    def undo(self, photos: Iterable[Photo], sidecars: Iterable[str]) -> None:
        """Takes the unchecked keywords back. A sidecar counts even if its picture is gone."""
        done = set()
        for photo in photos:
            plan = partial(self._plan_undoing, photo)
            self._carry_out(plan, f"No keywords were taken back from {photo.where}")
            done.update(written_sidecars(photo))
        for path in sidecars:
            if path not in done:
                plan = partial(self._plan_undoing_sidecars, [path])
                self._carry_out(plan, f"No keywords were taken back from {path}")

    @property
    def has_outcomes(self) -> bool:
        return bool(self._written or self._deleted or self._unchanged or self.failures)

    def summary(self) -> str:
        plan = [f"Would write {path}" for path in self._written]
        plan += [f"Would delete {path}" for path in self._deleted]
        written, deleted = ("to write", "to delete") if self.is_dry_run else ("written", "deleted")
        counts = [
            f"{len(self._written):,} {written}",
            *([f"{len(self._deleted):,} {deleted}"] if self._deleted else []),
            f"{self._unchanged:,} unchanged",
            f"{len(self.failures):,} failed",
        ]
        return "\n".join([*(plan if self.is_dry_run else []), f"Files: {', '.join(counts)}."])

    def _carry_out(self, plan: Callable[[], list[Rewrite]], failure: str) -> Outcome:
        """All of a picture's files are checked before the first of them is changed."""
        try:
            rewrites = plan()
            for rewrite in rewrites:
                rewrite.check()
            for rewrite in rewrites:
                if not self.is_dry_run:
                    self._sweep(rewrite.path.parent)
                    rewrite.apply()
                (self._deleted if rewrite.new is None else self._written).append(rewrite.path)
                failure = f"{rewrite.path.name} was changed, but not the picture's other files"
            self._unchanged += not rewrites
        except Refusal as refusal:
            self.failures.append(f"{failure}: {refusal}")
        except OSError as error:
            self.failures.append(f"{failure}: {error.strerror or error}.")
        else:
            return Outcome.CHANGED if rewrites else Outcome.UNCHANGED
        return Outcome.FAILED

    def _sweep(self, folder: Path) -> None:
        if folder not in self._swept:
            self._swept.add(folder)
            delete_abandoned_drafts(folder)

    def _plan_writing(
        self, photo: Photo, marks: Sequence[Mark], key: KeyFunction, are_all: bool
    ) -> list[Rewrite]:
        photo = with_present_sidecars(self._folder, photo)
        # A raw file is never changed, so its keywords always go into a sidecar.
        if is_raw(photo.picture) or not self._embeds:
            metadata = self._read(photo, embedded_in(self._tree, photo, self._encoding))
            return self._rewrites(metadata.write_sidecars(marks, key, are_all=are_all), photo)
        content = self._content_of(photo)
        picture = read_embedded(io.BytesIO(content), self._encoding)
        metadata = self._read(photo, picture)
        metadata.write_picture(marks, key, are_all=are_all)
        of_picture = self._embedding(photo, content, picture, metadata.in_picture)
        if not (photo.sidecars or photo.raw):
            return of_picture
        if of_picture:
            picture = read_embedded(io.BytesIO(of_picture[0].new or b""), self._encoding)
        changes = metadata.write_sidecars(marks, key, picture, are_all=are_all)
        # The sidecar goes first. Without its record, its keywords would be taken for the picture's.
        return [*self._rewrites(changes, photo), *of_picture]

    def _plan_undoing(self, photo: Photo) -> list[Rewrite]:
        try:
            picture = embedded_in(self._tree, photo, self._encoding)
        except Refusal:
            # Nothing was embedded in a file that is no picture, but one that will not open may be.
            self._tree.open(photo.picture).close()
            return self._plan_undoing_sidecars(written_sidecars(photo))
        if is_raw(photo.picture):
            return self._rewrites(self._read(photo, picture).undo_sidecars())
        content = b""
        if picture.xmp.values(VERSION):
            content = self._content_of(photo)
            picture = read_embedded(io.BytesIO(content), self._encoding)
        metadata = self._read(photo, picture)
        metadata.in_picture.write([])
        of_picture = self._embedding(photo, content, picture, metadata.in_picture)
        return [*of_picture, *self._rewrites(metadata.undo_sidecars())]

    def _plan_undoing_sidecars(self, paths: Iterable[str]) -> list[Rewrite]:
        return self._rewrites([undone(read_sidecar(self._tree, path)) for path in paths])

    def _read(self, photo: Photo, picture: Embedded) -> Metadata:
        return Metadata(photo, picture, [read_sidecar(self._tree, one) for one in photo.sidecars])

    def _content_of(self, photo: Photo) -> bytes:
        return self._tree.read(photo.picture, "The picture", MAX_BYTES_TO_EMBED_IN)

    def _embedding(
        self, photo: Photo, content: bytes, picture: Embedded, edited: KeywordEditor
    ) -> list[Rewrite]:
        path = self._folder / photo.picture
        new = embedding.with_keywords(path, content, picture, edited)
        # Programs take a picture's date from its file, if its metadata has none.
        return [Rewrite(path, content, new, keeps_date=True)] if new != content else []

    def _rewrites(
        self, changes: Sequence[SidecarChange], photo: Photo | None = None
    ) -> list[Rewrite]:
        """With a `photo`, a sidecar that has marks becomes as private as its picture."""
        rewrites = []
        for name, old, new, is_ours in changes:
            path, sources = self._folder / name, []
            if photo and new and NAMESPACES["picturable"].encode() in new:
                # A sidecar of Picturable's also repeats "photo.xmp".
                repeated = [one for one in photo.sidecars if is_ours and one != name]
                sources = [self._folder / one for one in (photo.picture, *repeated)]
            if old != new or (old and is_more_readable(path, sources)):
                rewrites.append(Rewrite(path, old, new, sources, is_ours))
        return rewrites
