"""A source's files, in a folder or in a zip. No file is ever extracted under its own name."""

import errno
import lzma
import os
import posixpath
import shutil
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO

from picturable.errors import Refusal

MAX_PICTURE_BYTES = 50_000_000
MAX_ENTRIES = 2_000_000
MAX_UNPACKED_BYTES = 100 * 10**9
# The limit on unpacked size / packed size, which applies above one gigabyte unpacked. Text
# compresses about tenfold, and pictures hardly at all.
MAX_COMPRESSION_RATIO = 200
TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
# File servers and operating systems keep thumbnails, snapshots and deleted files in these folders.
SYSTEM_FOLDERS = frozenset(
    name.casefold()
    for name in (
        *("@eaDir", "@tmp", "@sharesnap", "#recycle", "#snapshot"),  # Synology
        *("@Recycle", "@Recently-Snapshot", "@Transcode", "@__thumb"),  # QNAP
        *("$RECYCLE.BIN", "RECYCLER", "System Volume Information"),  # Windows
        *("__MACOSX", "Network Trash Folder", "Temporary Items"),  # macOS
        *("~snapshot", "lost+found"),
    )
)
# Apple Photos, Lightroom and Capture One manage the files in folders with these endings.
MANAGED_FOLDERS = (".photoslibrary", ".aplibrary", ".lrdata", ".lrlibrary", ".cocatalog")

_DAMAGED_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError)


class Tree(ABC):
    description: str
    is_one_file = False

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The files' sorted paths, with slashes, without hidden files and system folders."""

    @abstractmethod
    def open(self, path: str) -> AbstractContextManager[IO[bytes]]:
        """Opens a file for reading, or raises OSError."""

    @abstractmethod
    def has(self, path: str) -> bool: ...

    @abstractmethod
    def packed_size(self, path: str) -> int:
        """The bytes that a file takes in the source."""

    @abstractmethod
    def children(self, folder: str) -> Collection[str]:
        """The names of the files and folders in a folder. A missing folder has none."""

    def short(self, path: str) -> str:
        """Returns the path as it is shown to users."""
        return path

    def read(self, path: str, what: str, most: int = MAX_PICTURE_BYTES) -> bytes:
        """Returns a file's bytes. `what` is the subject of an error message, as in "The page"."""
        try:
            with self.open(path) as file:
                data = file.read(most + 1)
        except FileNotFoundError:
            raise Refusal(f"{what} is missing.") from None
        except OSError as error:
            raise Refusal(f"{what} cannot be read: {error.strerror or error}.") from None
        if len(data) > most:
            raise Refusal(f"{what} is over {most // 10**6} MB.")
        return data


class Folder(Tree):
    """A folder on disk.

    If `path` is a file, only that file is listed, but the files that it refers to can be opened.
    """

    def __init__(self, path: Path) -> None:
        try:
            path.stat()
        except OSError as error:
            raise Refusal(f"Cannot read {path}: {error.strerror}.") from None
        self.root = path if path.is_dir() else path.parent
        self._only = None if path.is_dir() else path.name
        self.is_one_file = self._only is not None
        self.description = str(path) if self._only else f"The folder {path}"

    @cached_property
    def names(self) -> list[str]:
        if self._only:
            return [self._only]
        names = []
        for parent, folders, files in os.walk(self.root):
            folders[:] = filter(is_visible, folders)
            # A link to a folder is not followed. It is listed, so that it is reported.
            links = (name for name in folders if Path(parent, name).is_symlink())
            place = f"{Path(parent).relative_to(self.root).as_posix()}/".removeprefix("./")
            names += [place + name for name in (*files, *links) if is_visible(name)]
        return sorted(names)

    def open(self, path: str) -> IO[bytes]:
        # Opening a pipe waits for a writer, so only the file that the user named may be one.
        if path != self._only and not stat.S_ISREG((self.root / path).stat().st_mode):
            raise OSError(errno.EINVAL, "Not a regular file")
        return (self.root / path).open("rb")

    def packed_size(self, path: str) -> int:
        with self.open(path) as file:
            return os.fstat(file.fileno()).st_size

    def has(self, path: str) -> bool:
        return os.path.isfile(self.root / path)  # noqa: PTH113 (Path.is_file raises on long names)

    def children(self, folder: str) -> Collection[str]:
        try:
            return [path.name for path in (self.root / folder).iterdir()]
        except OSError:
            return []


class Archive(Tree):
    description = "The archive"

    def __init__(self, file: IO[bytes]) -> None:
        try:
            self._zip = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise Refusal("The file is not a zip, or is cut short.") from None
        members = [member for member in self._zip.infolist() if not member.is_dir()]
        unpacked = sum(member.file_size for member in members)
        check_size(len(members), unpacked, sum(member.compress_size for member in members))
        self._members = {normalise_path(_name_of(member)): member for member in members}

    @cached_property
    def names(self) -> list[str]:
        return sorted(filter(is_visible, self._members))

    @contextmanager
    def open(self, path: str) -> Iterator[IO[bytes]]:
        member = self._members.get(normalise_path(path))
        if member is None:
            raise FileNotFoundError(path)
        try:
            with self._zip.open(member) as file:
                yield file
        except _DAMAGED_ARCHIVE_ERRORS as error:
            cause = "it needs a password" if member.flag_bits & 1 else error
            raise Refusal(f"“{self.short(path)}” cannot be unpacked: {cause}.") from None

    def packed_size(self, path: str) -> int:
        return self._members[normalise_path(path)].compress_size

    def has(self, path: str) -> bool:
        return normalise_path(path) in self._members

    def children(self, folder: str) -> Collection[str]:
        start = f"{folder}/" if folder else ""
        inside = (name.removeprefix(start) for name in self.names if name.startswith(start))
        return {name.partition("/")[0] for name in inside}

    def short(self, path: str) -> str:
        return path.removeprefix(self._top_folder)

    @cached_property
    def _top_folder(self) -> str:
        """The top-level folder that contains every file, or "" if there is no such folder."""
        tops = {"".join(name.partition("/")[:2]) for name in self.names}
        return tops.pop() if len(tops) == 1 and "/" in self.names[0] else ""


def is_tar(name: str) -> bool:
    return name.casefold().endswith(TAR_SUFFIXES)


def repack(file: IO[bytes], name: str, size: int, target: IO[bytes]) -> None:
    """Writes a tar's files, or any other single file, to a zip, which allows random access."""
    files = (
        tar_files(file, name, size) if is_tar(name) else iter([(posixpath.basename(name), file)])
    )
    with zipfile.ZipFile(target, "w") as archive:
        written = set()
        try:
            for path, content in files:
                if path not in written:
                    written.add(path)
                    with archive.open(path, "w", force_zip64=True) as entry:
                        shutil.copyfileobj(content, entry)
        except (tarfile.TarError, *_DAMAGED_ARCHIVE_ERRORS):
            raise Refusal(f"{name} is cut short.") from None


def tar_files(file: IO[bytes], name: str, size: int | None) -> Iterator[tuple[str, IO[bytes]]]:
    """Yields a tar's regular files in order, and skips links and devices.

    A file is readable only until the next file is yielded.
    """
    unpacked = 0
    try:
        with tarfile.open(fileobj=file, mode="r|*", errors="replace") as archive:
            for count, member in enumerate(archive, start=1):
                unpacked += member.size
                check_size(count, unpacked, size or unpacked)
                if member.isfile() and (content := archive.extractfile(member)):
                    yield normalise_path(member.name), content
    except (tarfile.TarError, *_DAMAGED_ARCHIVE_ERRORS):
        raise Refusal(f"{name} is not a tar, or is cut short.") from None


def check_size(entries: int, unpacked: int, packed: int, *, free: int = 10**9) -> None:
    """Up to `free` bytes, any ratio of compression is allowed."""
    if entries > MAX_ENTRIES:
        raise Refusal(f"The archive has over {MAX_ENTRIES:,} files.")
    if unpacked > MAX_UNPACKED_BYTES:
        raise Refusal(f"The archive unpacks to over {MAX_UNPACKED_BYTES // 10**9} GB.")
    if unpacked > max(free, MAX_COMPRESSION_RATIO * packed):
        raise Refusal(f"The archive unpacks to over {MAX_COMPRESSION_RATIO} times its size.")


def is_visible(path: str) -> bool:
    return not any(
        part.startswith(".") or part in SYSTEM_FOLDERS or part.endswith(MANAGED_FOLDERS)
        for part in path.casefold().split("/")
    )


def normalise_path(name: str) -> str:
    """Normalises a path from an archive.

    Windows writes backslashes into a zip, and macOS writes accents as separate characters.
    """
    return posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/"))


def _name_of(member: zipfile.ZipInfo) -> str:
    """Decodes a member's name. macOS writes names in UTF-8 without setting the UTF-8 flag."""
    is_marked_utf8 = member.flag_bits & 0x800
    try:
        return member.filename if is_marked_utf8 else member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename
