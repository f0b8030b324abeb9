"""The files that knowledge is built from: plain or compressed, and streamed however large."""

import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO, Any, TypeVar

from picturable.errors import Refusal
from picturable.formats.csv_files import loose_name
from picturable.formats.jsonl import json_rows
from picturable.formats.lines import DEFAULT_ENCODING, decoded_lines

COMPRESSION_SUFFIXES = (".bz2", ".gz", ".xz")
PAGE_SUFFIXES = (".html", ".htm", ".xhtml")

_MARKUP_START = re.compile(r"""\s*(?:<[a-z!?]|[\[{]\s*(?:["\[{]|$))""", re.IGNORECASE)
# A name such as "Apollo 11" has a capital, and only a space before its number.
_WITH_A_COUNT = re.compile(
    r"""(?:^[^\sA-Z]+ |\D[,;] ?"?)\d[\d ,.'"\xa0\u202f]*$|^\d+[ ,;][^\sA-Z]+(?: \S+)?(?: \d+)?$"""
)
MIN_LINES_WITH_COUNTS = 2

T = TypeVar("T")


@dataclass(frozen=True)
class Source:
    name: str
    raw: IO[bytes]
    encoding: str = DEFAULT_ENCODING
    tick: Callable[[], None] = lambda: None
    """Readers call this for each line or page, which moves the progress bar."""

    @property
    def suffix(self) -> str:
        """The file's extension without any compression suffix: ".xml" for "dump.xml.bz2"."""
        path = PurePath(self.name.casefold())
        return (path.with_suffix("") if path.suffix in COMPRESSION_SUFFIXES else path).suffix

    @contextmanager
    def reading(self) -> Iterator[IO[bytes]]:
        """Yields the file as a stream of decompressed bytes."""
        from smart_open.compression import compression_wrapper

        try:
            yield compression_wrapper(self.raw, "rb", filename=self.name)
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise Refusal(f"{self.name} cannot be read to its end: {error}.") from None

    def whole(self, most: int) -> IO[bytes]:
        """Returns the decompressed bytes, for a reader that must hold them all in memory."""
        with self.reading() as file:
            content = file.read(most + 1)
        if len(content) > most:
            raise Refusal(f"{self.name} is over {most // 10**6} MB when it is unpacked.")
        return io.BytesIO(content)

    def json_rows(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yields the location and the object of each line of a JSON Lines file."""
        with self.reading() as file:
            for number, row in json_rows(file, self.name, self.encoding):
                self.tick()
                where = f"{self.name}, line {number}"
                if isinstance(row, Refusal):
                    raise Refusal(f"{where}: {row}", field=row.field)
                yield where, {loose_name(name): value for name, value in row.items()}

    def lines(self) -> Iterator[str]:
        """Yields the lines of a plain list. A web page or JSON would otherwise pass for one."""
        has_begun = False
        with self.reading() as file:
            for line in decoded_lines(file, self.name, self.encoding):
                self.tick()
                if not has_begun and (_MARKUP_START.match(line) or self.suffix in PAGE_SUFFIXES):
                    raise Refusal(
                        f"{self.name} is a web page, XML or JSON, not a plain list. "
                        f"It begins: “{line.strip()[:60]}”."
                    )
                has_begun = has_begun or bool(line.strip())
                yield line.rstrip("\r\n")


class Sample(list[str]):
    """The first few entries that a builder read, for an admin to check."""

    SIZE, MAX_LENGTH = 5, 80

    def add(self, entry: str) -> None:
        if len(self) < self.SIZE and (shown := " ".join(entry[: self.MAX_LENGTH].split())):
            self.append(shown)

    def of(self, entries: Iterable[T], describe: Callable[[T], str]) -> Iterator[T]:
        for entry in entries:
            if len(self) < self.SIZE:
                self.add(describe(entry))
            yield entry


def check_no_counts(name: str, lines: Sequence[str]) -> None:
    """Refuses a frequency list, whose lines would pass for phrases such as "le 12000"."""
    counted = sum(bool(_WITH_A_COUNT.search(line)) for line in lines)
    if counted >= MIN_LINES_WITH_COUNTS and 10 * counted >= 7 * len(lines):
        raise Refusal(f"{name} is a list of words with counts. Add it as frequencies.")
