"""Web pages as a browser or a crawler saved them: in folders, or in WARC and WACZ files."""

import gzip
import io
import zlib
from collections.abc import Iterator, Sequence
from typing import IO, Any

from picturable.errors import Refusal, Rejection
from picturable.formats.datasets.entries import Asset, Entries, Options, PageLink
from picturable.formats.datasets.trees import MAX_PICTURE_BYTES, Archive, Tree
from picturable.formats.pages.sites import address_of, id_of

WARCS, WACZ_SUFFIX = (".warc", ".warc.gz"), ".wacz"
WARC_SUFFIXES = (*WARCS, WACZ_SUFFIX)
UNREADABLE_ENCODINGS = ("compress", "dcb", "dcz", "sdch")
REDIRECT_STATUSES = ("301", "302", "303", "307", "308")


def read_saved_pages(tree: Tree, paths: Sequence[str], options: Options) -> Entries:
    for path in paths:
        # A browser keeps a page's frames and advertisements in “NAME_files”.
        if "_files/" not in path:
            yield PageLink(tree.short(path), address_of(path), id_of(tree.short(path)))


def read_warcs(tree: Tree, paths: Sequence[str], options: Options) -> Entries:
    """A revisit record stands for another response, which may be in a later file."""
    address_of_digest: dict[str, str] = {}
    revisits, pages = [], set()
    for name, record in _records(tree, paths):
        address = record.rec_headers.get_header("WARC-Target-URI", "").replace("\0", "")
        digest = record.rec_headers.get_header("WARC-Payload-Digest", "")
        if record.rec_type == "revisit":
            original = record.rec_headers.get_header("WARC-Refers-To-Target-URI", "")
            revisits.append((address, original.strip("<>"), digest))
        elif record.rec_type in ("response", "resource"):
            try:
                asset = _asset_of(record, address)
            except Refusal as refusal:
                yield Rejection.of(f"{name}, {address}", refusal)
                continue
            if asset:
                yield asset
                address_of_digest.setdefault(digest, address)
                if "html" in asset.content_type and address not in pages:
                    pages.add(address)
                    yield PageLink(f"{name}, {address}", address, id_of(address))
    for address, original, digest in revisits:
        target = original or (digest and address_of_digest.get(digest))
        if target and target != address:
            yield Asset(address, "", b"", target)


def _records(tree: Tree, paths: Sequence[str]) -> Iterator[tuple[str, Any]]:
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    for path in paths:
        with tree.open(path) as file:
            if path.casefold().endswith(WACZ_SUFFIX):
                inner = Archive(file)
                warcs = [name for name in inner.names if name.casefold().endswith(WARCS)]
                yield from ((tree.short(path), record) for _, record in _records(inner, warcs))
                continue
            is_packed = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            try:
                # warcio itself reads only a file whose records are packed one by one.
                for record in ArchiveIterator(_Unpacked(file) if is_packed else file):
                    yield tree.short(path), record
            except (ArchiveLoadFailed, EOFError):
                raise Refusal(f"{tree.short(path)} is not a WARC file, or is damaged.") from None


class _Unpacked(gzip.GzipFile):
    """A crawler that was stopped leaves its last record unfinished, which spoils no other."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(fileobj=file, mode="rb")

    def read(self, size: int | None = -1) -> bytes:
        try:
            return self.read1(size or -1)
        except EOFError:
            return b""
        except (gzip.BadGzipFile, zlib.error):
            raise Refusal("A WARC file is damaged.") from None


def _asset_of(record: Any, address: str) -> Asset | None:
    headers = record.http_headers or record.rec_headers
    status = record.http_headers.get_statuscode() if record.http_headers else "200"
    content_type = headers.get_header("Content-Type", "").casefold()
    if status in REDIRECT_STATUSES:
        return Asset(address, "", b"", headers.get_header("Location", ""))
    is_wanted = "html" in content_type or not content_type.startswith(("text/", "video/"))
    return Asset(address, content_type, _body_of(record)) if status == "200" and is_wanted else None


def _body_of(record: Any) -> bytes:
    from urllib3.exceptions import DecodeError
    from urllib3.response import HTTPResponse
    from warcio.bufferedreaders import ChunkedDataReader

    def header(name: str) -> str:
        return str((record.http_headers or record.rec_headers).get_header(name, "")).casefold()

    is_chunked, encoding = "chunked" in header("Transfer-Encoding"), header("Content-Encoding")
    stream = ChunkedDataReader(record.raw_stream) if is_chunked else record.raw_stream
    body: bytes = stream.read(MAX_PICTURE_BYTES + 1)
    if encoding in UNREADABLE_ENCODINGS:
        raise Refusal(f"Its Content-Encoding, {encoding}, cannot be unpacked.")
    response = HTTPResponse(io.BytesIO(body), {"Content-Encoding": encoding}, preload_content=False)
    try:
        return response.read(MAX_PICTURE_BYTES + 1) or body
    except DecodeError:
        # A recorder in a browser stores the unpacked body under the server's headers.
        return body
