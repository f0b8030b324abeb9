"""The plan of a crawl, as an admin specifies it."""

from collections.abc import Iterable
from dataclasses import dataclass

from corpus.crawling.fetching import parts_of
from corpus.crawling.searches import SEARCHES
from picturable import names
from picturable.errors import Refusal

MAX_PAGES = 100_000
# The dataset of Leong et al. has this many items, so it is the default limit of a search.
PAPER_SIZE = 300


@dataclass(frozen=True)
class Plan:
    """Where a crawl finds its pages. With no sitemap and no search, it uses a list of addresses."""

    sitemap: str = ""
    search: str = ""
    search_address: str = ""
    limit: int | None = None
    """The crawl stops when the dataset has this many items, so starting it again resumes it."""
    seed: int = 0

    def __post_init__(self) -> None:
        if self.search and self.search not in SEARCHES:
            raise names.not_found("search", self.search, SEARCHES)
        if self.search and not self.search_address:
            raise Refusal(f"Give the address of your {self.search}.", field="search_address")
        if self.limit is not None and not 1 <= self.limit <= MAX_PAGES:
            raise Refusal(f"The limit must be from 1 to {MAX_PAGES:,}.", field="limit")
        if self.sitemap:
            parts_of(self.sitemap, "sitemap")
        if self.search_address:
            parts_of(self.search_address, "search_address")


def unique_lines(lines: Iterable[str]) -> list[str]:
    """Returns the stripped lines, without blank lines, comments and repeats."""
    entries = list(dict.fromkeys(filter(None, map(str.strip, lines))))
    if len(entries) > MAX_PAGES:
        raise Refusal(f"The list has over {MAX_PAGES:,} lines.")
    return [entry for entry in entries if not entry.startswith("#")]
