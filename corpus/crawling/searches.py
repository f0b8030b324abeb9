"""Search engines with one interface: each takes a word and returns pages that have pictures."""

import json
from collections.abc import Callable
from html import unescape
from itertools import islice
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlencode

from picturable.errors import Refusal
from picturable.formats.pages.items import LeadImage

MAX_RESULTS = 20
COMMON_WORD = "house"
# The commonest words are nearly all function words, for which a search finds nothing particular.
COMMONEST_WORDS_SKIPPED = 200

Get = Callable[[str], bytes]


class SearchResult(NamedTuple):
    address: str
    lead: LeadImage | None = None


class Search(Protocol):
    def __call__(self, get: Get, address: str, word: str) -> list[SearchResult]: ...


def mediawiki(get: Get, address: str, word: str) -> list[SearchResult]:
    """Finds articles that have a freely licensed page image.

    The search uses the PageImages extension, and needs no API key.
    """

    def query(**parameters: object) -> Any:
        defaults = {"action": "query", "format": "json", "formatversion": 2, "maxlag": 5}
        reply = _get_json(get, address, defaults | parameters)
        if "error" in reply:
            raise Refusal(f"{address} says: {reply['error']['info']}")
        return reply.get("query", {})

    found = query(
        generator="search",
        gsrsearch=word,
        gsrnamespace=0,
        gsrlimit=MAX_RESULTS,
        prop="info|pageimages",
        inprop="url",
        piprop="name",
        pilicense="free",
        pilimit=MAX_RESULTS,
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
    metadata_by_file = {
        # The namespace comes back in the wiki's own language, and underscores as spaces.
        file["title"].partition(":")[2].replace(" ", "_"): info.get("extmetadata") or {}
        for file in files.get("pages", [])
        for info in file.get("imageinfo", [])[:1]
    }

    def lead(name: str) -> LeadImage:
        metadata = metadata_by_file.get(name, {})
        licence = metadata.get("LicenseShortName", {}).get("value", "")
        artist = metadata.get("Artist", {}).get("value", "")
        return LeadImage(name, _plain_text(licence), _plain_text(artist))

    pages.sort(key=lambda page: page.get("index", 0))
    return [SearchResult(page["fullurl"], lead(page["pageimage"])) for page in pages]


def searxng(get: Get, address: str, word: str) -> list[SearchResult]:
    """Finds pages by an image search, as Leong et al. did.

    The SearXNG instance must list `json` under `search.formats`.
    """
    route = f"{address.rstrip('/').removesuffix('/search')}/search"
    parameters = {"categories": "images", "format": "json", "language": "en", "safesearch": 2}
    reply = _get_json(get, route, {"q": word} | parameters)
    # Suspended engines give an empty answer with the status 200. Some engine nearly always fails,
    # so a word that any working engine finds tells an outage from a rare word.
    failing = [] if reply["results"] else reply.get("unresponsive_engines")
    if failing and not _get_json(get, route, {"q": COMMON_WORD} | parameters)["results"]:
        causes = ", ".join(f"{engine} ({cause})" for engine, cause, *_ in failing[:5])
        raise Refusal(f"The engines of {address} do not answer: {causes}. Resume the crawl later.")
    pages = list(dict.fromkeys(result["url"] for result in reply["results"]))
    return [SearchResult(page) for page in pages[:MAX_RESULTS]]


SEARCHES: dict[str, Search] = {"mediawiki": mediawiki, "searxng": searxng}


def search(engine: str, get: Get, address: str, word: str) -> list[SearchResult]:
    try:
        return SEARCHES[engine](get, address, word)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Refusal(f"{address} does not answer as {engine} does.") from None


def frequent_words(count: int) -> list[str]:
    """Returns frequent English words to search for, from wordfreq.

    Leong et al. took the most frequent words of the British National Corpus.
    """
    from wordfreq import iter_wordlist

    words = islice(iter_wordlist("en"), COMMONEST_WORDS_SKIPPED, None)
    return list(islice((word for word in words if word.isalpha() and len(word) > 2), count))


def _get_json(get: Get, address: str, parameters: dict[str, Any]) -> Any:
    return json.loads(get(f"{address}?{urlencode(parameters)}"))


def _plain_text(markup: str) -> str:
    from w3lib.html import remove_tags, remove_tags_with_content

    return " ".join(unescape(remove_tags(remove_tags_with_content(markup, ["style"]))).split())
