"""Fetching from the web while obeying each host's robots.txt and rate limit.

Workers share each host's robots.txt, and the time of its next request, through the database.
"""

import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cached_property, partial

from django.conf import settings
from django.utils import timezone
from protego import Protego

from accounts import contact
from corpus.crawling.fetching import Reply, Unreachable, fetch, parts_of
from corpus.models import Host
from picturable.errors import Refusal, Unavailable
from picturable.formats.datasets.entries import Asset
from picturable.formats.datasets.trees import MAX_PICTURE_BYTES
from picturable.formats.pages.sites import MAX_PAGE_BYTES, MAX_REDIRECTS, resolve_url
from picturable.retry_after import pause_asked_for

ROBOT_NAME = "Picturable"
MAX_ROBOTS_BYTES = 1_000_000
ROBOTS_CACHE_LIFETIME = timedelta(days=1)
MAX_WAIT_FOR_TURN = timedelta(minutes=5)
MAX_ATTEMPTS = 4
# A browser fetches all of a page's pictures at once, so hosts expect them closer together.
PICTURES_PER_PAUSE = 4
REDIRECT_STATUSES = (301, 302, 303, 307, 308)
# These are from a server that is busy, or from a gateway whose server is restarting.
BUSY_STATUSES = (429, 502, 503, 504)


class NotAPage(Refusal):
    def __init__(self, address: str, asset: Asset) -> None:
        super().__init__(f"{address} is not a web page, but {asset.content_type[:80]}.")
        self.asset = asset


class Web:
    def __init__(self, checkpoint: Callable[[], None] = lambda: None) -> None:
        """`checkpoint` is called while waiting for a host, and may raise to stop the wait."""
        self._checkpoint = checkpoint
        self._robots: dict[str, Protego | Refusal] = {}

    def page(self, address: str) -> Asset:
        asset = self.get(address, MAX_PAGE_BYTES)
        if asset.content_type and "html" not in asset.content_type.casefold():
            raise NotAPage(address, asset)
        return asset

    def picture(self, address: str, page: str = "") -> bytes:
        return self.get(address, MAX_PICTURE_BYTES, pauses=1 / PICTURES_PER_PAUSE).content

    def get(
        self, address: str, max_bytes: int, *, pauses: float = 1, is_api: bool = False
    ) -> Asset:
        """Fetches a URL, and keeps the host's next request `pauses` times CRAWL_PAUSE away.

        With `is_api`, robots.txt is ignored: it governs crawling, not a search API that the admin
        named.
        """
        address, reply = self._follow_redirects(address, max_bytes, pauses, is_api=is_api)
        if reply.status != 200:
            cause = f"{address} answered with the status {reply.status}."
            if contact.is_lacking_for(address):
                raise Refusal(f"{cause} {contact.ADVICE}", field="contact")
            is_passing = reply.status >= 500 or reply.status in (408, 429)
            raise Unavailable(cause) if is_passing else Refusal(cause)
        return Asset(address, reply.headers.get("Content-Type", ""), reply.content)

    def _follow_redirects(
        self,
        address: str,
        max_bytes: int,
        pauses: float,
        *,
        is_api: bool = False,
        is_robots: bool = False,
    ) -> tuple[str, Reply]:
        for _ in range(MAX_REDIRECTS + 1):
            parts = parts_of(address)
            origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"
            pause = pauses * settings.CRAWL_PAUSE
            if not (is_api or is_robots):
                robots = self._robots_of(origin)
                if not robots.can_fetch(parts.geturl(), ROBOT_NAME):
                    raise Refusal(f"The site's robots.txt does not allow {address}.")
                pause = max(pause, robots.crawl_delay(ROBOT_NAME) or 0)
            request = partial(
                fetch, address, max_bytes, self._agent, settings.PRIVATE_HOSTS, may_cut=is_robots
            )
            reply = self._with_retries(request, origin, pause, is_api=is_api)
            if reply.status not in REDIRECT_STATUSES or "Location" not in reply.headers:
                return parts._replace(fragment="").geturl(), reply
            address = resolve_url(address, reply.headers["Location"])
        raise Refusal(f"{address} redirects more than {MAX_REDIRECTS} times.")

    @cached_property
    def _agent(self) -> str:
        return contact.user_agent()

    def _with_retries(
        self, request: Callable[[], Reply], origin: str, pause: float, *, is_api: bool
    ) -> Reply:
        """A search's failure stops the whole crawl, so its broken connections are retried too."""
        for attempt in range(MAX_ATTEMPTS):
            self._take_turn(origin, pause)
            try:
                reply = request()
            except Unreachable:
                if not is_api or attempt == MAX_ATTEMPTS - 1:
                    raise
                continue
            # An overloaded MediaWiki answers with the status 200, and reports the lag in a header.
            if (
                reply.status not in BUSY_STATUSES
                and reply.headers.get("MediaWiki-API-Error") != "maxlag"
            ):
                break
            delay = pause_asked_for(reply.headers)
            if delay is None:
                delay = pause * 2 ** (attempt + 1)
            until = _time_after(max(delay, pause))
            Host.objects.filter(origin=origin, next_turn__lt=until).update(next_turn=until)
        return reply

    def _take_turn(self, origin: str, pause: float) -> None:
        while True:
            self._checkpoint()
            now = timezone.now()
            host, _ = Host.objects.get_or_create(origin=origin, defaults={"next_turn": now})
            if Host.objects.filter(origin=origin, next_turn__lte=now).update(
                next_turn=_time_after(pause)
            ):
                return
            if host.next_turn - now > MAX_WAIT_FOR_TURN:
                until = f"{host.next_turn:%Y-%m-%d %H:%M} UTC"
                raise Unavailable(f"{origin} has asked not to be called before {until}.")
            time.sleep(min(max((host.next_turn - now).total_seconds(), 0.01), 1))

    def _robots_of(self, origin: str) -> Protego:
        if origin not in self._robots:
            try:
                self._robots[origin] = Protego.parse(self._robots_text(origin))
            except Refusal as refusal:
                self._robots[origin] = refusal
        robots = self._robots[origin]
        if isinstance(robots, Refusal):
            raise robots
        return robots

    def _robots_text(self, origin: str) -> str:
        """Returns the site's robots.txt, from the database if it was fetched recently.

        By RFC 9309, a missing file allows everything, and a server error allows nothing.
        """
        fresh = Host.objects.filter(
            origin=origin, robots_at__gt=timezone.now() - ROBOTS_CACHE_LIFETIME
        )
        if (known := fresh.values_list("robots", flat=True).first()) is not None:
            return known
        _, reply = self._follow_redirects(
            f"{origin}/robots.txt", MAX_ROBOTS_BYTES, 1, is_robots=True
        )
        if reply.status >= 500 or reply.status in BUSY_STATUSES:
            raise Unavailable(
                f"{origin}/robots.txt answered {reply.status}, so the site is left alone."
            )
        content = reply.content if reply.status == 200 else b""
        text = content.decode("utf-8-sig", errors="replace").replace("\0", "")
        Host.objects.filter(origin=origin).update(robots=text, robots_at=timezone.now())
        return text


def _time_after(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=min(seconds, ROBOTS_CACHE_LIFETIME.total_seconds()))
