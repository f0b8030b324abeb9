"""One HTTP request, with a deadline and a byte cap, and never to a private address."""

import http.client
import ipaddress
import socket
import threading
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

from picturable.errors import Refusal

DEADLINE_SECONDS = 60
CONNECT_SECONDS = 15
PORTS = {"http": 80, "https": 443}
ANY_HOST = "*"

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    content: bytes


def parts_of(address: str) -> SplitResult:
    """Quoted as a browser would send it."""
    from w3lib.url import safe_url_string

    with suppress(ValueError):
        parts = urlsplit(safe_url_string(address.strip()))
        if parts.scheme in PORTS and parts.hostname and parts.port != 0:
            return parts
    raise Refusal(f"“{address[:200]}” is not an address that starts with http:// or https://.")


def fetch(address: str, most_bytes: int, user_agent: str, private_hosts: Collection[str]) -> Reply:
    """It follows no redirect, so that the caller checks every hop."""
    from urllib3.connection import HTTPConnection, HTTPSConnection
    from urllib3.exceptions import HTTPError

    parts = parts_of(address)
    host, port = parts.hostname or "", parts.port or PORTS[parts.scheme]
    # Connecting to the very number that was checked leaves no room for a second answer from DNS.
    number = _checked_number(host, port, private_hosts)
    connection = (
        HTTPSConnection(number, port, timeout=CONNECT_SECONDS, server_hostname=host)
        if parts.scheme == "https"
        else HTTPConnection(number, port, timeout=CONNECT_SECONDS)
    )
    headers = {
        "Host": parts.netloc.rpartition("@")[2],
        "User-Agent": user_agent,
        "Accept": "*/*",
        "Accept-Encoding": "gzip",
    }
    is_late = threading.Event()
    try:
        with closing(connection):
            connection.connect()
            connection.timeout = DEADLINE_SECONDS + 1
            # A server that sends a byte now and then never meets a socket's own timeout.
            watch = threading.Timer(DEADLINE_SECONDS, _cut, [connection.sock, is_late])
            watch.start()
            try:
                target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
                connection.request("GET", target, headers=headers, preload_content=False)
                with connection.getresponse() as response:
                    too_long = (response.length_remaining or 0) > most_bytes
                    content = b"" if too_long else response.read(most_bytes + 1)
            finally:
                watch.cancel()
    except (OSError, HTTPError, http.client.HTTPException, ValueError) as error:
        if not is_late.is_set():
            raise Refusal(f"{address} could not be fetched ({type(error).__name__}).") from None
    if is_late.is_set():
        raise Refusal(f"{address} took over {DEADLINE_SECONDS} seconds.")
    if too_long or len(content) > most_bytes:
        raise Refusal(f"{address} is over {most_bytes / 10**6:g} MB.")
    return Reply(response.status, response.headers, content)


def is_public(number: str) -> bool:
    address = ipaddress.ip_address(number)
    if isinstance(address, ipaddress.IPv6Address):
        # These carry an IPv4 address inside them.
        inner = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = inner or address.ipv4_mapped or address.sixtofour or address
    return address.is_global and not address.is_multicast


def _checked_number(host: str, port: int, private_hosts: Collection[str]) -> str:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Refusal(f"The host {host} cannot be found.") from None
    # IPv4 first, as many machines have IPv6 addresses that lead nowhere.
    numbers = [str(place[0]) for _, _, _, _, place in sorted(found, key=lambda each: each[0])]
    is_allowed = not {ANY_HOST, host, f"{host}:{port}"}.isdisjoint(private_hosts)
    if not is_allowed and not all(map(is_public, numbers)):
        raise Refusal(
            f"{host} is a private or loopback address. To allow it, add {host}:{port} to "
            "PICTURABLE_PRIVATE_HOSTS."
        )
    return numbers[0]


def _cut(connection: socket.socket, is_late: threading.Event) -> None:
    is_late.set()
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
