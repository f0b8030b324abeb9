"""Finding the file that a listing's path means, as the machine that made the listing would."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache, cached_property

from picturable.errors import Refusal
from picturable.formats.datasets.trees import Archive, Tree

MAX_FOLDERS_TRIED = 12

# Such a path is from another machine, or from Label Studio's own storage.
_ABSOLUTE = re.compile(r"(?:file:)?/|[A-Za-z]:/")


class PictureFinder(ExitStack):
    def __init__(self, tree: Tree) -> None:
        super().__init__()
        self._tree = tree
        self._children = cache(self._children_by_folded_name)
        self._zips = cache(self._zips_in)

    def read(self, folder: str, reference: str) -> bytes:
        what, path = f"The picture “{reference}”", reference.replace("\\", "/")
        exact = posixpath.join(folder, path)
        if not self._tree.has(exact):
            for tree, found in self._searches(folder, path):
                if len(found) > 1:
                    raise Refusal(f"{what} could be {' or '.join(map(tree.short, found[:3]))}.")
                if found:
                    return tree.read(found[0], what)
        return self._tree.read(exact, what)

    def _searches(self, folder: str, path: str) -> Iterator[tuple[Tree, list[str]]]:
        """Yields the files that fit, for one way of looking after another."""
        parts = [part for part in path.split("/") if part not in ("", ".")]
        is_absolute = bool(_ABSOLUTE.match(path))
        for size in (
            range(min(len(parts), MAX_FOLDERS_TRIED), 0, -1) if is_absolute else [len(parts)]
        ):
            yield self._tree, self._fitting(folder, parts[-size:])
        if len(parts) == 1 or (parts and is_absolute):
            yield self._tree, self._by_file_name.get(folded(parts[-1]), [])
        for finder in self._zips(folder):
            yield from finder._searches("", f"/{path}")

    def _fitting(self, folder: str, parts: list[str]) -> list[str]:
        found = [folder]
        for part in parts:
            found = [
                posixpath.join(parent, name)
                for parent in found
                for name in self._children(parent).get(folded(part), ())
            ]
        return sorted(filter(self._tree.has, found))

    def _children_by_folded_name(self, folder: str) -> dict[str, list[str]]:
        children = defaultdict(list)
        for name in self._tree.children(folder):
            children[folded(name)].append(name)
        return children

    @cached_property
    def _by_file_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._tree.names:
            paths[folded(posixpath.basename(path))].append(path)
        return paths

    def _zips_in(self, folder: str) -> list["PictureFinder"]:
        """Hugging Face's imagefolder may keep its pictures in zips beside the listing."""
        names = [name for name in self._tree.children(folder) if _may_hold_pictures(name)]
        files = (self._tree.open(posixpath.join(folder, name)) for name in sorted(names))
        return [_ZipFinder(Archive(self.enter_context(file))) for file in files]


class _ZipFinder(PictureFinder):
    def _zips_in(self, folder: str) -> list[PictureFinder]:
        return []


def folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _may_hold_pictures(name: str) -> bool:
    """A listing in a folder of downloads has many zips beside it that are none of its business."""
    return bool(re.match(r"(?:im|pic|photo|data|train|dev|val|test).*\.zip$", name.casefold()))
