"""Replacing a person's file whole, so that it stays theirs and nobody else gains sight of it."""

import errno
import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from picturable.errors import Refusal
from picturable.files import PRIVATE

ACCESS_LIST = "system.posix_acl_access"

_DRAFT = re.compile(r"\.picturable-(?P<process>[0-9]{1,9})-[0-9a-f]{32}")


class Rewrite(NamedTuple):
    path: Path
    old: bytes | None
    """The content that was read, or None for a new file."""
    new: bytes | None
    """None deletes the file."""
    sources: Sequence[Path] = ()
    """The picture, and any other file, whose readers alone may read this one."""
    is_ours: bool = False
    """A sidecar that Picturable made takes its picture's owners. Other files keep their own."""
    keeps_date: bool = False

    def check(self) -> None:
        """Refuses a file that cannot be replaced without harm."""
        target = _resolved(self.path)
        with _as_refusal(self.path):
            _check_writable(target.parent)
            if self.old is None:
                # This finds a name that is too long.
                with suppress(FileNotFoundError):
                    target.stat()
                return
            _check_writable(target)
            status = target.stat()
        if self.new is None:
            return
        if status.st_nlink > 1:
            raise Refusal(f"{target.name} has other hard links, and writing would part them.")
        if os.geteuid() not in (status.st_uid, 0):
            raise Refusal(f"{target.name} belongs to another user, and writing would change that.")

    def apply(self) -> None:
        """Carries the change out, if the file still holds `old`."""
        target = _resolved(self.path)
        with _as_refusal(self.path):
            if self.new is None:
                self._check_unchanged(target)
                self.path.unlink()
                return
            draft = target.with_name(f".picturable-{os.getpid()}-{uuid4().hex}")
            try:
                with _nameless_until_whole(draft) as descriptor:
                    with open(descriptor, "wb", closefd=False) as file:
                        file.write(self.new)
                    self._give_attributes(descriptor, target)
                    os.fsync(descriptor)
                    self._check_unchanged(target)
                if self.old is None:
                    _rename_to_new(draft, target)
                else:
                    draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)

    def _check_unchanged(self, target: Path) -> None:
        if (target.read_bytes() if target.exists() else None) != self.old:
            raise FileExistsError

    def _give_attributes(self, draft: int, target: Path) -> None:
        if self.is_ours and self.sources:
            self._give_access_of_picture(draft, target)
            return
        status = target.stat()
        try:
            if _owners(os.fstat(draft)) != _owners(status):
                os.chown(draft, *_owners(status))
        except PermissionError:
            raise Refusal(f"Writing would change the owner or group of {target.name}.") from None
        _copy_attributes(_attributes_of(target), draft)
        _change_mode(
            draft, stat.S_IMODE(status.st_mode) & _widest_mode(status.st_gid, self.sources)
        )
        if self.keeps_date:
            os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))

    def _give_access_of_picture(self, draft: int, target: Path) -> None:
        picture = self.sources[0]
        status = picture.stat()
        # Anyone may give a file to a group of theirs, but only root may give it to another user.
        for owners in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, *owners)
        group = os.fstat(draft).st_gid
        mode = status.st_mode & 0o666 & _widest_mode(group, self.sources)
        attributes = {}
        if self.old is not None:
            mode, attributes = mode & _mode_of(target), _attributes_of(target)
            attributes.pop(ACCESS_LIST, None)
        access_list = _attributes_of(picture).get(ACCESS_LIST)
        if access_list and group == status.st_gid and len(self.sources) == 1:
            attributes[ACCESS_LIST] = access_list
        elif any(ACCESS_LIST in _attributes_of(source) for source in self.sources):
            mode = PRIVATE
        _copy_attributes(attributes, draft)
        _change_mode(draft, mode | PRIVATE)


def is_more_readable(path: Path, sources: Sequence[Path]) -> bool:
    status = path.stat()
    return bool(status.st_mode & ~_widest_mode(status.st_gid, sources) & 0o044)


def delete_abandoned_drafts(folder: Path) -> None:
    """A kill leaves a draft where the file system has no files without a name."""
    with suppress(OSError):
        for path in folder.glob(".picturable-*"):
            if (draft := _DRAFT.fullmatch(path.name)) and not _is_running(int(draft["process"])):
                path.unlink()


def _is_running(process: int) -> bool:
    try:
        with suppress(PermissionError):
            os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


@contextmanager
def _as_refusal(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise Refusal(f"Another program changed {path.name} meanwhile. Try again.") from None
    except OSError as error:
        raise Refusal(f"Cannot write {path.name}: {error.strerror or error}.") from None


def _resolved(path: Path) -> Path:
    """Unlike `Path.resolve`, this leaves a loop of links for the next system call to name."""
    return Path(os.path.realpath(path))


def _check_writable(path: Path) -> None:
    """A rename would replace a read-only file, and root may write to one, so the mode is read."""
    if not (_mode_of(path) & 0o222 and os.access(path, os.W_OK, effective_ids=True)):
        raise Refusal(f"{'The folder ' if path.is_dir() else ''}{path.name} is read-only.")


@contextmanager
def _nameless_until_whole(path: Path) -> Iterator[int]:
    """Yields a new private file. On Linux it gets its name last, so that a kill leaves nothing."""
    try:
        descriptor = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, PRIVATE)
    except (AttributeError, OSError):
        descriptor = os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, PRIVATE)
    try:
        yield descriptor
        if not path.exists():
            # Only with a descriptor for the folder, which is unused, does Python follow the link.
            os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)
    finally:
        os.close(descriptor)


def _rename_to_new(draft: Path, target: Path) -> None:
    """A link, unlike a rename, fails if the name has been taken. A memory card has no links."""
    try:
        os.link(draft, target)
    except FileExistsError:
        raise
    except OSError:
        draft.replace(target)


def _widest_mode(group: int, sources: Sequence[Path]) -> int:
    """Returns a mask for a file of this group, which shuts out those who cannot read a source."""
    mask = 0o7777
    for source in sources:
        status = source.stat()
        for_group, for_others = status.st_mode & stat.S_IRGRP, status.st_mode & stat.S_IROTH
        if status.st_gid != group:
            # A member of the one group may or may not be in the other.
            for_group = for_others = for_group and for_others
        # A link may lead to a picture that only its folder keeps private.
        here = _resolved(source.parent)
        folders = set(_resolved(source).parents) - {here, *here.parents}
        if not all(_mode_of(folder) & stat.S_IXOTH for folder in folders):
            for_group = for_others = 0
        mask &= ~((0 if for_group else stat.S_IRWXG) | (0 if for_others else stat.S_IRWXO))
    return mask


def _attributes_of(file: Path | int) -> dict[str, bytes]:
    """Returns a file's extended attributes, which hold its access list and a desktop's labels."""
    try:
        names = os.listxattr(file) if hasattr(os, "listxattr") else []
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        names = []
    # The system labels each new file itself.
    return {name: os.getxattr(file, name) for name in names if not name.startswith("security.")}


def _copy_attributes(attributes: dict[str, bytes], draft: int) -> None:
    present = _attributes_of(draft)
    # The folder may have handed down an access list that the original does not have.
    if ACCESS_LIST in present.keys() - attributes.keys():
        os.removexattr(draft, ACCESS_LIST)
    for name, value in attributes.items() - present.items():
        os.setxattr(draft, name, value)


def _change_mode(draft: int, mode: int) -> None:
    """A memory card gives all its files one mode, and refuses any other."""
    try:
        os.fchmod(draft, mode)
    except OSError:
        if os.fstat(draft).st_mode & 0o066 != mode & 0o066:
            raise


def _mode_of(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)


def _owners(status: os.stat_result) -> tuple[int, int]:
    return status.st_uid, status.st_gid
