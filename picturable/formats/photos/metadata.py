"""What a picture and its sidecars say together, and what new keywords change in each of them."""

import posixpath
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from PIL.ExifTags import Base

from picturable.errors import Refusal
from picturable.formats.datasets.entries import Photo
from picturable.formats.datasets.picture_paths import folded
from picturable.formats.datasets.trees import Tree
from picturable.formats.photos.editing import KeyFunction, KeywordEditor
from picturable.formats.photos.embedded import Embedded
from picturable.formats.photos.folders import SIDECAR, is_named_in_full, written_sidecars
from picturable.formats.photos.keywords import folded as folded_name
from picturable.formats.photos.mappings import USER_COMMENT
from picturable.formats.photos.marks import Mark, State, checked_names, live
from picturable.formats.photos.placeholders import is_a_caption, is_placeholder
from picturable.formats.photos.sidecars import is_sealed, marks_if_ours, new_sidecar, seal
from picturable.formats.photos.xmp import DESCRIPTION, HEADLINE, TITLE, Packet, Property

SIDECAR_FOR = Property("photoshop", "SidecarForExtension")


class Sidecar(NamedTuple):
    path: str
    content: bytes
    packet: Packet


class SidecarChange(NamedTuple):
    path: str
    old: bytes | None
    new: bytes | None
    is_ours: bool


def read_sidecar(tree: Tree, path: str) -> Sidecar:
    name = posixpath.basename(path)
    content = tree.read(path, name)
    return Sidecar(path, content, Packet(content, name))


class _Layer(NamedTuple):
    """A sidecar that keywords are written to."""

    path: str
    on_disk: Sidecar | None
    editor: KeywordEditor
    is_ours: bool


class Metadata:
    """Programs prefer "photo.jpg.xmp" to "photo.xmp", and that to the picture."""

    def __init__(self, photo: Photo, picture: Embedded, sidecars: Iterable[Sidecar]) -> None:
        by_kind = {is_named_in_full(photo, sidecar.path): sidecar for sidecar in sidecars}
        own, of_stem = by_kind.get(True), by_kind.get(False)
        new_path = photo.picture + SIDECAR
        # Lightroom reads no other sidecar of a raw file than "photo.xmp".
        if photo.raw and not (own or photo.shares_stem):
            new_path = posixpath.splitext(photo.picture)[0] + SIDECAR
            if of_stem and is_sealed(of_stem.packet):
                own, of_stem = of_stem, None
        self._picture, self.in_picture = picture, picture.keyword_editor()
        self._editors = [self.in_picture]
        self._layers: list[_Layer] = []
        self._beneath: Packet | None = None
        self._in_shared: list[str] = []
        if of_stem:
            self._beneath = of_stem.packet.copy()
            is_written = of_stem.path in written_sidecars(photo)
            # The keywords in another file's sidecar, such as a raw file's, are not this picture's.
            ending = of_stem.packet.value(SIDECAR_FOR)
            is_its_own = is_written and folded(photo.picture).endswith(folded(ending))
            source = self.in_picture if is_its_own else None
            editor = KeywordEditor(self._beneath, hidden=self.in_picture, source=source)
            self._editors.append(editor)
            if is_written:
                self._layers.append(_Layer(of_stem.path, of_stem, editor, is_ours=False))
            else:
                self._in_shared = [keyword[-1] for keyword in editor.before.owners]
        marks = marks_if_ours(own.content, own.packet, picture) if own else []
        if own and marks is None:
            hidden = self._editors[-1]
            editor = KeywordEditor(own.packet.copy(), hidden=hidden, source=self.in_picture)
        elif own or not self._layers:
            # A sidecar of Picturable's holds no edits, so it is made again from the picture.
            editor = KeywordEditor(new_sidecar(picture, self._beneath, marks or []))
        else:
            return
        self._editors.append(editor)
        path = own.path if own else new_path
        self._layers.append(_Layer(path, own, editor, is_ours=marks is not None))

    @property
    def title(self) -> str:
        stated = (packet.value(one) for packet in self._packets() for one in (TITLE, HEADLINE))
        return _first([*stated, self._picture.mapper.windows_text(Base.XPTitle)])

    @property
    def description(self) -> str:
        stated = (packet.value(DESCRIPTION) for packet in self._packets())
        mapper = self._picture.mapper
        comments = [*(packet.value(USER_COMMENT) for packet in self._packets()), *mapper.comments()]
        return _first(
            [*stated, mapper.windows_text(Base.XPComment), *filter(is_a_caption, comments)]
        )

    @property
    def keywords(self) -> list[str]:
        """The keywords that people chose, and none that only a tagger did."""
        return list(dict.fromkeys(keyword[-1] for keyword in self._editors[-1].before.people_chose))

    @property
    def broader_terms(self) -> list[str]:
        return [term for keyword in self._editors[-1].before.owners for term in keyword[:-1]]

    def names_of(self, state: State) -> list[str]:
        """Picturable's keywords in one state. A deletion from any of the files counts.

        The exception is a keyword that a person has put back since.
        """
        on_top = self._editors[-1].marks
        if state != State.DELETED:
            return [mark.name for mark in on_top if mark.state == state]
        checked = checked_names(on_top)
        marks = (mark for editor in self._editors for mark in editor.marks if mark.state == state)
        return [mark.name for mark in marks if mark.folded_name not in checked]

    def sidecars(self) -> dict[str, bytes]:
        """Returns the sidecars that `write_sidecars` would add to, with their marks up to date."""
        for layer in self._layers:
            if not layer.is_ours:
                layer.editor.write(layer.editor.marks)
        return {layer.path: bytes(layer.editor.packet) for layer in self._layers}

    def write_picture(self, marks: Sequence[Mark], key: KeyFunction, *, are_all: bool) -> None:
        """A shared sidecar gets no record, so a keyword of its own must not become Picturable's."""
        barred = [*self._deletions(marks, are_all=are_all), *self._in_shared]
        self.in_picture.write(marks, key, barred, are_all=are_all)

    def write_sidecars(
        self,
        marks: Sequence[Mark] | None,
        key: KeyFunction,
        picture: Embedded | None = None,
        *,
        are_all: bool = False,
    ) -> list[SidecarChange]:
        """Writes as `KeywordEditor.write` does, or keeps the keywords if `marks` is None.

        `picture` is given if the picture is being changed too.
        """
        # If the picture has a keyword that its sidecar lacks, the owner has removed it there.
        barred = [keyword[-1] for keyword in self.in_picture.before.owners]
        barred += self._deletions(marks or [], are_all=are_all)
        changes = []
        for path, on_disk, editor, is_ours in self._layers:
            editor.write(editor.marks if marks is None else marks, key, barred, are_all=are_all)
            if on_disk and not is_ours:
                changes.append(_change_of(on_disk, editor.packet))
            else:
                new = self._made_again(editor.marks, picture or self._picture, are_all=are_all)
                changes.append(SidecarChange(path, on_disk.content if on_disk else None, new, True))
        return changes

    def undo_sidecars(self) -> list[SidecarChange]:
        return [
            undone(on_disk, None if is_ours else editor)
            for _, on_disk, editor, is_ours in self._layers
            if on_disk
        ]

    def _deletions(self, marks: Sequence[Mark], *, are_all: bool) -> list[str]:
        put_back = checked_names(marks) if are_all else set()
        return [name for name in self.names_of(State.DELETED) if folded_name(name) not in put_back]

    def _made_again(self, marks: list[Mark], picture: Embedded, *, are_all: bool) -> bytes | None:
        if not live(marks):
            return None
        if picture.fault:
            raise Refusal(f"{picture.fault} A sidecar would hide what it says.")
        return bytes(new_sidecar(picture, self._beneath, marks, are_all=are_all))

    def _packets(self) -> list[Packet]:
        return [*(editor.packet for editor in self._editors[:0:-1]), self._picture.reconciled]


def undone(sidecar: Sidecar, editor: KeywordEditor | None = None) -> SidecarChange:
    """Takes the unchecked keywords out. A sidecar of Picturable's goes if it has no others."""
    editor = editor or KeywordEditor(sidecar.packet.copy())
    editor.write([])
    if not is_sealed(sidecar.packet):
        return _change_of(sidecar, editor.packet)
    if not live(editor.marks):
        return SidecarChange(sidecar.path, sidecar.content, None, is_ours=True)
    seal(editor.packet)
    return SidecarChange(sidecar.path, sidecar.content, bytes(editor.packet), is_ours=True)


def _change_of(sidecar: Sidecar, packet: Packet) -> SidecarChange:
    """Returns the change to another program's sidecar, whose bytes stay if it says the same."""
    if bytes(packet) == bytes(sidecar.packet):
        return SidecarChange(sidecar.path, sidecar.content, sidecar.content, is_ours=False)
    return SidecarChange(sidecar.path, sidecar.content, bytes(packet), is_ours=False)


def _first(texts: Iterable[str]) -> str:
    return next((text for text in texts if text and not is_placeholder(text)), "")
