"""Reading JSON and JSON Lines, and writing JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

from picturable.errors import Refusal
from picturable.formats.lines import decoded_lines, numbered_lines
from picturable.formats.storable import check_storable

JSONL_SUFFIXES = (".jsonl", ".ndjson")
MAX_JSON_BYTES = 200_000_000


def json_lines(rows: Iterable[object]) -> Iterator[str]:
    for row in rows:
        yield json.dumps(row, ensure_ascii=False) + "\n"


def json_rows(
    file: IO[bytes], name: str, encoding: str
) -> Iterator[tuple[int, dict[str, Any] | Refusal]]:
    """Yields the number of each non-blank line, with its object or the reason it has none."""
    for number, line in numbered_lines(file, name, encoding):
        if isinstance(line, Refusal):
            yield number, line
        elif line.strip():
            try:
                yield number, _json_object(line)
            except Refusal as refusal:
                yield number, refusal


def json_document(file: IO[bytes], name: str, encoding: str) -> Any:
    """Parses a whole file. If it holds JSON Lines, this rewinds it and returns None."""
    lines: list[str] = []
    size = 0
    for line in decoded_lines(file, name, encoding, longest=MAX_JSON_BYTES):
        if (size := size + len(line)) > MAX_JSON_BYTES:
            raise Refusal(f"{name} is over {MAX_JSON_BYTES // 10**6} MB. Save it as JSON Lines.")
        lines.append(line)
        if lines[1:2] and line.strip() and _is_one_object(lines[0]):
            break
    else:
        try:
            # A file that holds only "null" must not pass for JSON Lines.
            return parse_json("".join(lines), name_line=True) or []
        except Refusal as refusal:
            raise Refusal(f"{name}: {refusal}") from None
    file.seek(0)
    return None


def storable_object(row: Any) -> dict[str, Any] | Refusal:
    if not isinstance(row, dict):
        return Refusal('Each entry must be an object, such as {"id": "1", ...}.')
    try:
        check_storable(row)
    except Refusal as refusal:
        return refusal
    return row


def _is_one_object(line: str) -> bool:
    return line.startswith("{") and line.rstrip().endswith("}")


def parse_json(text: str, *, name_line: bool = False) -> Any:
    try:
        # pandas writes NaN for an empty cell.
        return json.loads(text, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        place = (
            f"line {error.lineno}, column {error.colno}" if name_line else f"column {error.pos + 1}"
        )
        raise Refusal(f"Not valid JSON: {error.msg.removesuffix(' at')} at {place}.") from None
    except (ValueError, RecursionError):
        raise Refusal("The JSON is nested too deeply, or holds too long a number.") from None


def _json_object(line: str) -> dict[str, Any]:
    value = parse_json(line)
    check_storable(value)
    if not isinstance(value, dict):
        raise Refusal('Each line must be one JSON object, such as {"id": "1", ...}.')
    return value
