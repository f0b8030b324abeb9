"""Web pages as a browser or a crawler saved them: in folders, or in WARC and WACZ files."""

import gzip
import io
import zlib
from collections.abc import Iterator, Sequence
from typing import IO, Any

from picturable.errors import Refusal, Rejection
from picturable.formats.datasets.entries import Asset, Entries, Options, PageLink
from picturable.formats.datasets.spool import FREE_BYTES
from picturable.formats.datasets.trees import MAX_PICTURE_BYTES, Archive, Tree, check_size
from picturable.formats.pages.sites import address_of, id_of

WARCS, WACZ_SUFFIX = (".warc", ".warc.gz"), ".wacz"
WARC_SUFFIXES = (*WARCS, WACZ_SUFFIX)
UNREADABLE_ENCODINGS = ("compress", "dcb", "dcz", "sdch")
MAX_HEADER_BYTES = 1_000_000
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


def _records(tree: Tree, paths: Sequence[str], packed: int = 0) -> Iterator[tuple[str, Any]]:
    """`packed` is the size of a WACZ that the tree is in."""
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    for path in paths:
        with tree.open(path) as file:
            size = packed or tree.packed_size(path)
            if path.casefold().endswith(WACZ_SUFFIX):
                inner = Archive(file)
                warcs = [name for name in inner.names if name.casefold().endswith(WARCS)]
                yield from ((tree.short(path), one) for _, one in _records(inner, warcs, size))
                continue
            is_packed = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            # warcio itself reads only a file whose records are packed one by one.
            stream = _Metered(_Unpacked(file) if is_packed else file, size)
            try:
                for record in ArchiveIterator(stream):
                    stream.header_bytes = None
                    yield tree.short(path), record
                    while record.raw_stream.read(MAX_HEADER_BYTES):
                        pass
                    stream.header_bytes = 0
            except (ArchiveLoadFailed, EOFError):
                raise Refusal(f"{tree.short(path)} is not a WARC file, or is damaged.") from None


class _Metered:
    """Limits what warcio reads, as it would hold a header's line of any length in memory."""

    def __init__(self, file: IO[bytes] | gzip.GzipFile, packed: int) -> None:
        self._file, self._packed, self._done = file, packed, 0
        self.header_bytes: int | None = 0
        """How much of the present record's headers has been read, or None within its body."""

    def read(self, size: int = MAX_HEADER_BYTES) -> bytes:
        data = self._file.read(size)
        self._done += len(data)
        check_size(0, self._done, self._packed, free=FREE_BYTES)
        if self.header_bytes is not None:
            self.header_bytes += len(data)
            if self.header_bytes > MAX_HEADER_BYTES:
                raise Refusal(f"A WARC record has over {MAX_HEADER_BYTES // 10**6} MB of headers.")
        return data

    def tell(self) -> int:
        return self._done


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
    body: bytes = record.raw_stream.read(MAX_PICTURE_BYTES + 1)
    if len(body) > MAX_PICTURE_BYTES:
        raise Refusal(f"It is over {MAX_PICTURE_BYTES // 10**6} MB.")
    body = ChunkedDataReader(io.BytesIO(body)).read() if is_chunked else body
    if encoding in UNREADABLE_ENCODINGS:
        raise Refusal(f"Its Content-Encoding, {encoding}, cannot be unpacked.")
    response = HTTPResponse(io.BytesIO(body), {"Content-Encoding": encoding}, preload_content=False)
    try:
        return response.read(MAX_PICTURE_BYTES + 1) or body
    except DecodeError:
        # A recorder in a browser stores the unpacked body under the server's headers.
        return body
