"""Opening users' files, and reading them as text."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

from common.errors import Refusal

DEFAULT_ENCODING = "utf-8-sig"
MAX_LINE_LENGTH = 10_000_000
MAX_DEPTH = 100

# What undecodable bytes become under "surrogateescape", and what UTF-16 looks like as UTF-8.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def open_file(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from None


@contextmanager
def created(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the path only once it is whole."""
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Name a file.")
    draft = path.with_name(f".{path.name}.{uuid4().hex}")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    except OSError as error:
        # It may be about a file that was being copied in.
        source = f" ({error.filename})" if error.filename not in (None, str(draft)) else ""
        raise Refusal(f"Cannot write {path}: {error.strerror or error}{source}.") from None
    finally:
        draft.unlink(missing_ok=True)


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding).decode(encoding)
        io.TextIOWrapper(io.BytesIO(), encoding)
    except (LookupError, ValueError):
        raise Refusal(f"“{encoding}” is not an encoding. Try cp1252 or utf-16.") from None


def numbered_lines(
    file: IO[bytes], name: str, encoding: str, longest: int = MAX_LINE_LENGTH
) -> Iterator[tuple[int, str | Refusal]]:
    """Each line with its end, or in its place the refusal of a line that cannot be decoded."""
    check_encoding(encoding)
    advice = (
        f"not {encoding.removesuffix('-sig').upper()}. Name the file's encoding with --encoding, "
        "such as cp1252 or utf-16."
    )
    text = io.TextIOWrapper(file, encoding, errors="surrogateescape", newline="")
    try:
        for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
            if len(line) > longest:
                raise Refusal(f"{name}, line {number} is over {longest:,} characters long.")
            yield number, Refusal(f"The line is {advice}") if _UNSTORABLE.search(line) else line
    except UnicodeError:
        raise Refusal(f"{name} is {advice}") from None
    finally:
        # The file is the caller's to close.
        if not file.closed:
            text.detach()


def decoded_lines(
    file: IO[bytes], name: str, encoding: str, longest: int = MAX_LINE_LENGTH
) -> Iterator[str]:
    """For a file that is taken whole or not at all."""
    for number, line in numbered_lines(file, name, encoding, longest):
        if isinstance(line, Refusal):
            raise Refusal(f"{name}, line {number}: {line}")
        yield line


def check_storable(value: Any, depth: int = 0) -> None:
    """PostgreSQL stores no NUL, and nothing stores half a surrogate pair or an infinite number."""
    if depth > MAX_DEPTH:
        raise Refusal("The JSON is nested too deeply.")
    if isinstance(value, Mapping):
        value = [*value.keys(), *value.values()]
    if isinstance(value, list):
        for part in value:
            check_storable(part, depth + 1)
    elif isinstance(value, str) and (found := _UNSTORABLE.search(value)):
        raise Refusal(f"U+{ord(found[0]):04X} is not a character of text.")
    elif isinstance(value, float) and abs(value) == float("inf"):
        raise Refusal("A number is too large.")
