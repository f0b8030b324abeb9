"""The crawler, against servers that these tests start on loopback."""

import gzip
import json
import time
from email.utils import formatdate
from itertools import pairwise

import pytest
from django.core.management import CommandError
from django.urls import reverse

from accounts import contact
from corpus.crawling import fetching
from corpus.crawling.web import Web
from corpus.models import Dataset, Import, Item
from jobs import lifecycle
from jobs.execution import run_next_step
from jobs.models import Job
from picturable.errors import Refusal
from tests.helpers import (
    SHARED,
    finish_jobs,
    json_command,
    needs_shared,
    picture,
    row,
    write_source,
)
from tests.pages import article, figure
from tests.servers import web_server

pytestmark = pytest.mark.django_db

PICTURES = {f"/{n}.png": picture(n, (300, 280)) for n in range(8)}


@pytest.fixture
def site(settings):
    routes = {f"/{n}.html": article(figure(f"/{n}.png"), f"Tower {n}") for n in range(8)}
    with web_server(routes | PICTURES) as server:
        settings.PRIVATE_HOSTS = [server.host]
        settings.WIKIPEDIA_API_URL = f"{server.url}/w/api.php"
        yield server


def crawl(*arguments):
    return json_command("crawl", *arguments, "--dataset", "d")


def reasons(site, *paths):
    report = crawl(f"{site.url}/0.html", *(site.url + path for path in paths))
    return [row["reason"] for row in report["rejected"]]


def test_a_list_of_addresses_records_its_sources_and_is_not_fetched_twice(site, tmp_path, settings):
    settings.CONTACT = "lab@example.org"
    (tmp_path / "urls.txt").write_text(
        f"\ufeff# Ours\r\n{site.url}/0.html \r\n\r\n{site.url}/old\r\nnonsense"
    )
    site.routes["/old"] = (301, {"Location": "/1.html"}, "")
    report = crawl("--urls", tmp_path / "urls.txt")
    assert (report["added"], [row["where"] for row in report["rejected"]]) == (2, ["nonsense"])
    item = Item.objects.last()
    assert (item.title, item.source_url) == ("Tower 1", f"{site.url}/1.html")
    assert "example.org/by" in item.license
    assert site.paths().count("/robots.txt") == 1
    assert site.calls[0][2]["User-Agent"].endswith("(lab@example.org)")
    site.calls.clear()
    assert (crawl("--urls", tmp_path / "urls.txt")["unchanged"], site.calls) == (2, [])


def test_robots_txt_holds_for_pages_pictures_and_redirects(site):
    site.routes["/robots.txt"] = "User-agent: Picturable\nDisallow: /1.html\nDisallow: /2.png"
    site.routes["/old"] = (302, {"Location": "/1.html"}, "")
    assert ["robots.txt" in reason for reason in reasons(site, "/1.html", "/2.html", "/old")] == [
        True
    ] * 3
    assert not {"/1.html", "/2.png"} & set(site.paths())


def test_a_site_whose_robots_txt_fails_is_left_alone(site):
    site.routes["/robots.txt"] = (500, {}, "")
    with pytest.raises(Refusal, match="left alone"):
        Web().page(f"{site.url}/0.html")
    assert site.paths() == ["/robots.txt"]


@pytest.mark.parametrize("asked_by", ["setting", "robots.txt"])
def test_separate_workers_share_a_hosts_pace(site, settings, asked_by):
    settings.CRAWL_PAUSE = 0.3 * (asked_by == "setting")
    site.routes["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.3" * (asked_by != "setting") or " "
    started = time.monotonic()
    for number in range(3):
        Web().page(f"{site.url}/{number}.html")
    assert site.calls[-1][1] - started >= 0.6


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_retry_after_is_honoured(site, form):
    wait = "1" if form == "seconds" else formatdate(time.time() + 3, usegmt=True)
    replies = [(429, {"Retry-After": wait}, ""), "<p>Here</p>"]
    site.routes["/busy"] = lambda request: replies.pop(0)
    assert Web().page(f"{site.url}/busy").content == b"<p>Here</p>"
    [(first, second)] = pairwise(at for path, at, _ in site.calls if path == "/busy")
    assert second - first >= 1


def test_a_host_that_asks_for_an_hour_is_not_waited_for_or_called(site):
    site.routes["/busy"] = (503, {"Retry-After": "3600"}, "")
    assert ["asked not to be called" in reason for reason in reasons(site, "/busy", "/1.html")] == [
        True
    ] * 2
    assert site.paths()[-1] == "/busy"


def test_a_download_without_end_fails_alone(site, monkeypatch):
    def send(start, piece, pause):
        def route(request):
            request.wfile.write(start)
            for _ in range(400):
                request.wfile.write(piece)
                time.sleep(pause)

        return route

    monkeypatch.setattr(fetching, "DEADLINE_SECONDS", 1.5)
    site.routes |= {
        "/slow-body": send(b"HTTP/1.0 200 OK\r\n\r\n", b"a", 0.05),
        "/slow-head": send(b"HTTP/1.0 200 OK\r\nX: ", b"a", 0.05),
        "/flood": send(b"HTTP/1.0 200 OK\r\n\r\n", bytes(10**6), 0),
        "/bomb": (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(30 * 10**6))),
        "/loop": (302, {"Location": "/loop"}, ""),
        "/file": (302, {"Location": "file:///nothing"}, ""),
    }
    found = reasons(site, "/slow-body", "/slow-head", "/flood", "/bomb", "/loop", "/file", "/0.png")
    causes = (
        ["took over"] * 2
        + ["is over 20 MB"] * 2
        + ["redirects", "not an address", "not a web page"]
    )
    assert [cause in reason for cause, reason in zip(causes, found, strict=True)] == [True] * 7


def test_a_loopback_server_that_is_not_allowed_is_never_called(site):
    with web_server({"/a.png": picture()}) as other:
        site.routes["/away"] = (302, {"Location": f"{other.url}/"}, "")
        site.routes["/1.html"] = article(figure(f"{other.url}/a.png"))
        site.routes["/by-name"] = (302, {"Location": f"http://localhost:{other.server_port}/"}, "")
        found = reasons(site, "/away", "/1.html", "/by-name")
        assert ["private or loopback" in reason for reason in found] == [True] * 3
        assert other.calls == []


def test_which_numbers_are_public():
    """Arithmetic only: nothing is called."""
    private = ["127.0.0.2", "10.0.0.1", "192.168.0.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1"]
    private += ["fe80::1", "fd00::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"]
    assert not any(map(fetching.is_public, private))
    assert all(map(fetching.is_public, ["1.2.3.4", "2600::1", "::ffff:1.2.3.4"]))


def test_a_sitemap_index_up_to_a_limit(site):
    def sitemap(root, kind, paths):
        entries = "".join(f"<{kind}><loc> {site.url}{path} </loc></{kind}>" for path in paths)
        return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'

    site.routes["/map.xml"] = sitemap("sitemapindex", "sitemap", ["/a.gz", "/b.txt", "/map.xml"])
    site.routes["/a.gz"] = gzip.compress(sitemap("urlset", "url", ["/0.html", "/1.html"]).encode())
    site.routes["/b.txt"] = "\n".join(f"{site.url}/{n}.html" for n in range(1, 8))
    report = crawl("--sitemap", f"{site.url}/map.xml", "--limit", 3)
    assert report == {"added": 3, "unchanged": 0, "rejected": []}
    assert "/3.html" not in site.paths()


def wiki_api(site, lags):
    def route(request):
        if lags and lags.pop():
            return 200, {"MediaWiki-API-Error": "maxlag", "Retry-After": "0"}, '{"error": {}}'
        if "gsrsearch" in request.query:
            pages = [
                {"fullurl": f"{site.url}/{n}.html", "pageimage": f"Big_tower{n}.png"}
                for n in (0, 1)
            ]
            return json.dumps({"query": {"pages": [*pages, {"fullurl": f"{site.url}/2.html"}]}})
        facts = {"LicenseShortName": {"value": "CC0"}, "Artist": {"value": "<a>Coast &amp; Co</a>"}}
        titles = request.query["titles"].replace("_", " ").split("|")
        pages = [{"title": title, "imageinfo": [{"extmetadata": facts}]} for title in titles]
        return json.dumps({"query": {"pages": pages}})

    return route


def test_one_click_on_wikipedia_takes_lead_pictures_with_their_licences(site, admin, monkeypatch):
    monkeypatch.setattr("corpus.crawling.jobs.PAPER_SIZE", 2)
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /w/"
    site.routes["/w/api.php"] = wiki_api(site, lags=[True])
    for n in (0, 1):
        lead = ["/thumb/Big_tower0.png/500px-Big_tower0.png", "/Big_tower1.png"][n]
        site.routes[f"/{n}.html"] = article(
            figure("/7.png", "Other.") + figure(f"{lead}?from=a", "The lead.")
        )
        site.routes[lead] = picture(n, (500, 300))
    assert "300 illustrated Wikipedia articles" in admin.get("/datasets/").text
    admin.post("/imports/crawl/wikipedia/")
    finish_jobs()
    found = Dataset.named("wikipedia").items.values_list("caption", "license", "credit")
    assert list(found) == [("The lead.", "CC0", "Coast & Co")] * 2
    assert "/2.html" not in site.paths()


def test_searxng_takes_one_page_for_each_word_at_random_but_repeatably(site, admin):
    asked = []

    def route(request):
        asked.append(request.query["q"])
        return json.dumps({"results": [{"url": f"{site.url}/{n}.html"} for n in range(20)]})

    site.routes["/search"] = route
    form = {"way": "searxng", "search_address": site.url, "words": "sea\nrock", "filter": "on"}
    for name in "ab":
        admin.post("/imports/crawl/", form | {"dataset": name})
    finish_jobs()
    first, second = ([item.title for item in Dataset.named(name).items.all()] for name in "ab")
    assert first == second != ["Tower 0", "Tower 1"]
    assert (len(set(first)), asked) == (2, ["sea", "rock"] * 2)


def test_a_search_that_fails_stops_the_crawl_and_says_why(site):
    site.routes["/search"] = (403, {}, "")
    with pytest.raises(CommandError, match=r"The search failed.*status 403"):
        crawl("--search", "searxng", "--search-address", site.url)
    assert len(site.calls) == 1


def test_a_crawl_goes_on_after_a_crash_without_fetching_again(site, admin, monkeypatch):
    addresses = [f"{site.url}/{n}.html" for n in range(4)]
    started = admin.api("datasets/d/crawls", {"addresses": addresses}).json()
    page = Web.page

    def dying(self, address):
        if address == addresses[2]:
            raise SystemExit
        return page(self, address)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Web, "page", dying) or run_next_step(started["job"])
    assert Item.objects.count() == 2
    lifecycle.recover()
    finish_jobs()
    report = admin.get(f"/api/v1/imports/{started['report']}").json()
    assert (report["added"], report["unchanged"], site.paths().count("/0.html")) == (4, 0, 1)


def test_a_listings_pictures_may_be_addresses(site, tmp_path):
    rows = [row(0, image=f"{site.url}/0.png"), row(1, image=f"{site.url}/gone.png")]
    report = json_command("import", write_source(tmp_path, rows), "--dataset", "d")
    assert (report["added"], Item.objects.get().picture.width) == (1, 300)
    assert "status 404" in report["rejected"][0]["reason"]


@needs_shared
def test_real_pages_give_the_same_items_from_a_folder_and_from_a_crawl(site):
    folder = SHARED / "web-pages"
    site.routes |= {
        f"/{path.relative_to(folder)}": path.read_bytes() for path in folder.rglob("*.*")
    }
    listed = map(json.loads, (SHARED / "web-pages-expected.jsonl").read_text().splitlines())
    qualifies = {entry["page"]: entry["images_275_to_1000px"] == 1 for entry in listed}
    json_command("import", folder, "--dataset", "saved", "--filter", "paper")
    crawl(*(f"{site.url}/{page}" for page in sorted(qualifies)), "--filter", "paper")
    fields = ("title", "text", "image_offset", "caption", "alt", "license", "picture")
    saved, crawled = (Dataset.named(name).items for name in ("saved", "d"))
    assert list(saved.values_list(*fields)) == list(crawled.values_list(*fields))
    assert {item.external_id for item in saved.all()} == set(filter(qualifies.get, qualifies))
    assert Import.objects.first().rejected.count() == 15


def test_one_page_under_several_addresses_is_one_item(site):
    site.routes["/old"] = (301, {"Location": "/0.html"}, "")
    site.routes["/print"] = article(
        figure("/0.png"), "Tower 0", head='<link rel="canonical" href="/0.html">'
    )
    paths = ["/0.html", "/0.html#top", "/0.html?utm_source=feed", "/old", "/print"]
    assert crawl(*(site.url + path for path in paths))["rejected"] == []
    assert Item.objects.count() == 1


@pytest.mark.parametrize(
    "feed",
    [
        "<rss><channel><link>{0}/7.html</link><item><link>{0}/0.html</link></item></channel></rss>",
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="edit" href="/7.html"/>'
        '<link href="{0}/0.html"/></entry></feed>',
    ],
)
def test_a_feed_serves_as_a_sitemap_and_a_bad_child_loses_no_other(site, feed):
    children = "".join(
        f"<sitemap><loc>{site.url}/{name}</loc></sitemap>" for name in ("no", "feed")
    )
    site.routes |= {
        "/map": f"<sitemapindex>{children}</sitemapindex>",
        "/feed": feed.format(site.url),
    }
    report = crawl("--sitemap", f"{site.url}/map")
    assert [row["where"] for row in report["rejected"]] == [f"{site.url}/no"]
    assert [item.title for item in Item.objects.all()] == ["Tower 0"]


def test_a_huge_robots_txt_is_read_up_to_a_limit(site):
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /1.html\n" + "# Filler\n" * 200_000
    [reason] = reasons(site, "/1.html")
    assert "does not allow" in reason


def test_one_bad_gateway_does_not_stop_a_search(site):
    replies = [(502, {}, ""), json.dumps({"results": [{"url": f"{site.url}/0.html"}]})]
    site.routes["/search"] = lambda request: replies.pop(0)
    assert crawl("--search", "searxng", "--search-address", site.url, "--limit", 1)["added"] == 1


def test_suspended_engines_are_an_outage(site):
    failing = [["bing images", "Suspended: too many requests"]]
    site.routes["/search"] = json.dumps({"results": [], "unresponsive_engines": failing})
    with pytest.raises(CommandError, match=r"bing images \(Suspended"):
        crawl("--search", "searxng", "--search-address", site.url)


def test_no_other_picture_takes_the_place_and_licence_of_a_wikis_page_image(site, tmp_path):
    site.routes["/w/api.php"] = wiki_api(site, lags=[])
    site.routes["/0.html"] = article(figure("/Big_tower0.png") + figure("/7.png"))
    (tmp_path / "words.txt").write_text("tower")
    with pytest.raises(CommandError):
        crawl("--search", "mediawiki", "--words", tmp_path / "words.txt")
    assert not Item.objects.exists()
    assert "/7.png" not in site.paths()


def test_wikimedia_is_not_crawled_without_a_contact(admin, settings):
    """No job is run here, so nothing is fetched."""
    settings.WIKIPEDIA_API_URL = "https://en.wikipedia.org/w/api.php"
    assert "way=mediawiki" in admin.post("/imports/crawl/wikipedia/").url
    form = {"way": "mediawiki", "dataset": "d"}
    assert admin.post("/imports/crawl/", form).context["form"].errors == {
        "contact": [contact.ADVICE]
    }
    assert "want a contact" in admin.post(reverse("add-wikipedia")).text
    assert not Job.objects.exists()
    admin.post("/imports/crawl/", form | {"contact": "lab@example.org"})
    assert (Job.objects.count(), contact.user_agent()[-17:]) == (1, "(lab@example.org)")


def test_no_other_picture_stands_in_for_a_lead_that_fails_for_now(site):
    site.routes["/a.html"] = article(figure("/lead.png") + figure("/1.png"), "Two towers")
    site.routes["/lead.png"] = (500, {}, "")
    [reason] = reasons(site, "/a.html")
    assert "Try again later" in reason
    site.routes["/lead.png"] = picture(9, (300, 280))
    assert reasons(site, "/a.html") == []
    assert Item.objects.get(title="Two towers").picture_url.endswith("/lead.png")
