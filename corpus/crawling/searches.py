"""Search engines, behind one interface: a word in, and pages that have pictures out."""

import json
from collections.abc import Callable
from html import unescape
from itertools import islice
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlencode

from picturable.errors import Refusal
from picturable.formats.pages.items import LeadImage

RESULTS = 20
# The commonest words are nearly all function words, for which a search finds nothing particular.
SKIPPED_WORDS = 200

Get = Callable[[str], bytes]


class SearchResult(NamedTuple):
    address: str
    lead: LeadImage | None = None


class Search(Protocol):
    def __call__(self, get: Get, address: str, word: str) -> list[SearchResult]: ...


def mediawiki(get: Get, address: str, word: str) -> list[SearchResult]:
    """Articles with a freely licensed page image, by the extension PageImages. It needs no key."""

    def query(**parameters: object) -> Any:
        usual = {"action": "query", "format": "json", "formatversion": 2, "maxlag": 5}
        reply = _reply(get, address, usual | parameters)
        if "error" in reply:
            raise Refusal(f"{address} says: {reply['error']['info']}")
        return reply.get("query", {})

    found = query(
        generator="search",
        gsrsearch=word,
        gsrnamespace=0,
        gsrlimit=RESULTS,
        prop="info|pageimages",
        inprop="url",
        piprop="name",
        pilicense="free",
        pilimit=RESULTS,
    )
    pages = [page for page in found.get("pages", []) if "pageimage" in page]
    if not pages:
        return []
    files = query(
        titles="|".join(sorted({f"File:{page['pageimage']}" for page in pages})),
        prop="imageinfo",
        iiprop="extmetadata",
        iiextmetadatafilter="LicenseShortName|Artist",
    )
    facts = {
        # The namespace comes back in the wiki's own language, and underscores as spaces.
        file["title"].partition(":")[2].replace(" ", "_"): info.get("extmetadata") or {}
        for file in files.get("pages", [])
        for info in file.get("imageinfo", [])[:1]
    }

    def lead(name: str) -> LeadImage:
        stated = (facts.get(name, {}).get(each, {}) for each in ("LicenseShortName", "Artist"))
        return LeadImage(name, *(_plain(each.get("value", "")) for each in stated))

    pages.sort(key=lambda page: page.get("index", 0))
    return [SearchResult(page["fullurl"], lead(page["pageimage"])) for page in pages]


def searxng(get: Get, address: str, word: str) -> list[SearchResult]:
    """An image search, as in the paper. The instance must list `json` under `search.formats`."""
    wanted = {
        "q": word,
        "categories": "images",
        "format": "json",
        "language": "en",
        "safesearch": 2,
    }
    reply = _reply(get, f"{address.rstrip('/').removesuffix('/search')}/search", wanted)
    return [SearchResult(page) for page in dict.fromkeys(each["url"] for each in reply["results"])][
        :RESULTS
    ]


SEARCHES: dict[str, Search] = {"mediawiki": mediawiki, "searxng": searxng}


def search(engine: str, get: Get, address: str, word: str) -> list[SearchResult]:
    try:
        return SEARCHES[engine](get, address, word)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Refusal(f"{address} does not answer as {engine} does.") from None


def frequent_words(count: int) -> list[str]:
    """The paper takes the most frequent words of the British National Corpus."""
    from wordfreq import iter_wordlist

    words = islice(iter_wordlist("en"), SKIPPED_WORDS, None)
    return list(islice((word for word in words if word.isalpha() and len(word) > 2), count))


def _reply(get: Get, address: str, parameters: dict[str, Any]) -> Any:
    return json.loads(get(f"{address}?{urlencode(parameters)}"))


def _plain(markup: str) -> str:
    from w3lib.html import remove_tags, remove_tags_with_content

    return " ".join(unescape(remove_tags(remove_tags_with_content(markup, ["style"]))).split())
