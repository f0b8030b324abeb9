"""Decoding a file into lines of text."""

import io
from collections.abc import Generator, Iterator
from typing import IO

from picturable.errors import Refusal
from picturable.formats.storable import UNSTORABLE

DEFAULT_ENCODING = "utf-8-sig"
MAX_LINE_LENGTH = 10_000_000


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding).decode(encoding)
        io.TextIOWrapper(io.BytesIO(), encoding)
    except (LookupError, ValueError):
        message = f"“{encoding}” is not an encoding. Try cp1252 or utf-16."
        raise Refusal(message, field="encoding") from None


def numbered_lines(
    file: IO[bytes], name: str, encoding: str, longest: int = MAX_LINE_LENGTH
) -> Generator[tuple[int, str | Refusal], None, None]:
    """Yields each line's number and text, including the line end.

    A line that cannot be decoded yields a `Refusal` in place of its text.
    """
    check_encoding(encoding)
    text = io.TextIOWrapper(file, encoding, errors="surrogateescape", newline="")
    try:
        for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
            if len(line) > longest:
                raise Refusal(f"{name}, line {number} is over {longest:,} characters long.")
            yield number, _undecodable("The line", encoding) if UNSTORABLE.search(line) else line
    except UnicodeError:
        raise _undecodable(name, encoding) from None
    finally:
        # Detaching leaves the file open, because the caller owns it.
        if not file.closed:
            text.detach()


def decoded_lines(
    file: IO[bytes], name: str, encoding: str, longest: int = MAX_LINE_LENGTH
) -> Iterator[str]:
    """Yields a file's lines, and refuses the whole file if any line cannot be decoded."""
    for number, line in numbered_lines(file, name, encoding, longest):
        if isinstance(line, Refusal):
            raise Refusal(f"{name}, line {number}: {line}", field=line.field)
        yield line


def _undecodable(subject: str, encoding: str) -> Refusal:
    return Refusal(
        f"{subject} is not {encoding.removesuffix('-sig').upper()}. "
        "Name the file's encoding, such as cp1252 or utf-16.",
        field="encoding",
    )
