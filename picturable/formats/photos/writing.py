"""Adding keywords to people's own files. A file is replaced whole, or left as it was."""

import io
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from picturable.errors import Refusal
from picturable.files import check_writable, open_file, replace_content
from picturable.formats.datasets.entries import Photo
from picturable.formats.photos.folders import SIDECAR
from picturable.formats.photos.keywords import Keyword, additions, merge
from picturable.formats.photos.metadata import embedded_metadata
from picturable.formats.photos.xmp import Packet
from picturable.images import decoding

EXIFTOOL_TIMEOUT_SECONDS = 120


class Rewrite(NamedTuple):
    path: Path
    old: bytes | None
    """The content that was read, or None for a new file."""
    new: bytes


class KeywordWriter:
    """Writes keywords into sidecars or into pictures, and keeps count of the outcomes."""

    def __init__(self, *, embeds: bool, is_dry_run: bool) -> None:
        self._embeds, self._is_dry_run = embeds, is_dry_run
        self._written: list[Path] = []
        self._unchanged = 0
        self.failures: list[str] = []

    def write(self, folder: Path, photo: Photo, keywords: Sequence[Keyword]) -> None:
        picture, sidecars = folder / photo.picture, [folder / path for path in photo.sidecars]
        try:
            rewrites = list(
                _embedding_rewrites(picture, keywords)
                if self._embeds
                else _sidecar_rewrites(picture, sidecars, keywords)
            )
            for rewrite in rewrites:
                check_writable(rewrite.path)
            for rewrite in rewrites:
                if not self._is_dry_run:
                    replace_content(*rewrite)
                self._written.append(rewrite.path)
            self._unchanged += not rewrites
        except Refusal as refusal:
            self.failures.append(f"No keywords were written for {photo.where}: {refusal}")

    def summary(self) -> str:
        plan = [f"Would write {path}" for path in self._written] if self._is_dry_run else []
        verb = "to write" if self._is_dry_run else "written"
        counts = f"{self._unchanged:,} unchanged, {len(self.failures):,} failed"
        return "\n".join([*plan, f"Files: {len(self._written):,} {verb}, {counts}."])


def _sidecar_rewrites(
    picture: Path, sidecars: Sequence[Path], keywords: Sequence[Keyword]
) -> Iterator[Rewrite]:
    with open_file(picture) as file:
        embedded = embedded_metadata(file)
    for path in sidecars or [picture.with_name(picture.name + SIDECAR)]:
        old = _content_of(path) if path.exists() else None
        sidecar = embedded.new_sidecar() if old is None else Packet(old, path.name)
        is_changed = merge(sidecar, keywords, embedded.with_sidecar(sidecar).other_keywords)
        if is_changed or (old is None and keywords):
            yield Rewrite(path, old, bytes(sidecar))


def _embedding_rewrites(picture: Path, keywords: Sequence[Keyword]) -> Iterator[Rewrite]:
    old = _content_of(picture)
    metadata = embedded_metadata(io.BytesIO(old))
    # Removing an entry first keeps it from doubling in a file whose XMP only ExifTool can read.
    arguments = [
        f"-XMP-{listed.prefix}:{listed.name}{change}{entry}"
        for listed, entries in additions(metadata.packet, keywords, metadata.other_keywords).items()
        for change in ("-=", "+=")
        for entry in entries
    ]
    if arguments:
        # ExifTool does not look at the pixels, and so would rewrite a file that is cut short.
        decoding.decode(old)
        if (new := _exiftool(arguments, old)) != old:
            yield Rewrite(picture, old, new)


def _exiftool(arguments: Sequence[str], content: bytes) -> bytes:
    """ExifTool works from pipe to pipe, so it never touches the original."""
    command = ["exiftool", "-quiet", *arguments, "-out", "-", "-"]
    try:
        result = subprocess.run(
            command, input=content, capture_output=True, timeout=EXIFTOOL_TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise Refusal(f"ExifTool took over {EXIFTOOL_TIMEOUT_SECONDS} seconds.") from None
    if result.returncode or not result.stdout:
        said = result.stderr.decode(errors="replace").strip().removesuffix(" - -")
        raise Refusal(f"ExifTool would not write it. {' '.join(said.split())}")
    return result.stdout


def _content_of(path: Path) -> bytes:
    with open_file(path) as file:
        return file.read()
