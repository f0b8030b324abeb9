"""Makes one HTTP request, with a deadline and a size limit, and refuses private addresses."""

import http.client
import ipaddress
import socket
import threading
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

from picturable.errors import Refusal, Unavailable

DEADLINE_SECONDS = 60
CONNECT_SECONDS = 15
DEFAULT_PORTS = {"http": 80, "https": 443}
ANY_HOST = "*"

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Unreachable(Unavailable):
    """The connection failed or broke, which another try may mend."""


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    content: bytes


def parts_of(address: str, field: str = "") -> SplitResult:
    """Splits an HTTP or HTTPS URL, after quoting it as a browser would."""
    from w3lib.url import safe_url_string

    with suppress(ValueError):
        parts = urlsplit(safe_url_string(address.strip()))
        if parts.scheme in DEFAULT_PORTS and parts.hostname and parts.port != 0:
            return parts
    raise Refusal(
        f"“{address[:200]}” is not an address that starts with http:// or https://.", field=field
    )


def fetch(
    address: str,
    max_bytes: int,
    user_agent: str,
    private_hosts: Collection[str],
    *,
    may_cut: bool = False,
) -> Reply:
    """Makes one GET request. Redirects are not followed, so that the caller checks every hop.

    With `may_cut`, a longer body is cut at its last whole line, and not refused.
    """
    from urllib3.connection import HTTPConnection, HTTPSConnection
    from urllib3.exceptions import HTTPError

    parts = parts_of(address)
    host, port = parts.hostname or "", parts.port or DEFAULT_PORTS[parts.scheme]
    # The connection goes to the IP address that was checked, so that a second DNS lookup cannot
    # substitute a private address.
    ip = _checked_ip(host, port, private_hosts)
    connection = (
        HTTPSConnection(ip, port, timeout=CONNECT_SECONDS, server_hostname=host)
        if parts.scheme == "https"
        else HTTPConnection(ip, port, timeout=CONNECT_SECONDS)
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
            # A timer is needed because a server that trickles bytes never hits the socket's
            # timeout.
            deadline_timer = threading.Timer(
                DEADLINE_SECONDS, _abort_connection, [connection.sock, is_late]
            )
            deadline_timer.start()
            try:
                target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
                connection.request("GET", target, headers=headers, preload_content=False)
                with connection.getresponse() as response:
                    too_long = (response.length_remaining or 0) > max_bytes and not may_cut
                    content = b"" if too_long else response.read(max_bytes + 1)
            finally:
                deadline_timer.cancel()
    except (OSError, HTTPError, http.client.HTTPException, ValueError) as error:
        if not is_late.is_set():
            raise Unreachable(f"{address} could not be fetched ({type(error).__name__}).") from None
    if is_late.is_set():
        raise Refusal(f"{address} took over {DEADLINE_SECONDS} seconds.")
    if may_cut and len(content) > max_bytes:
        content = content[:max_bytes].rpartition(b"\n")[0]
    if too_long or len(content) > max_bytes:
        raise Refusal(f"{address} is over {max_bytes / 10**6:g} MB.")
    return Reply(response.status, response.headers, content)


def is_public(ip: str) -> bool:
    address = ipaddress.ip_address(ip)
    if isinstance(address, ipaddress.IPv6Address):
        # NAT64, IPv4-mapped and 6to4 addresses embed an IPv4 address, which is what is checked.
        inner = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = inner or address.ipv4_mapped or address.sixtofour or address
    return address.is_global and not address.is_multicast


def _checked_ip(host: str, port: int, private_hosts: Collection[str]) -> str:
    try:
        address_infos = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Refusal(f"The host {host} cannot be found.") from None
    # IPv4 is preferred, because many machines have IPv6 addresses that lead nowhere.
    by_family = sorted(address_infos, key=lambda address_info: address_info[0])
    ips = [str(socket_address[0]) for _, _, _, _, socket_address in by_family]
    is_allowed = not {ANY_HOST, host, f"{host}:{port}"}.isdisjoint(private_hosts)
    if not is_allowed and not all(map(is_public, ips)):
        raise Refusal(
            f"{host} is a private or loopback address. To allow it, add {host}:{port} to "
            "PICTURABLE_PRIVATE_HOSTS."
        )
    return ips[0]


def _abort_connection(connection: socket.socket, is_late: threading.Event) -> None:
    is_late.set()
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
