"""Which of a page's pictures is the article's own, and what its caption and credit are."""

import gzip
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picturable.formats.pages.addresses import page_key
from picturable.formats.pages.extraction import parse_page
from tests.helpers import SHARED, needs_shared
from tests.pages import FIRST, SECOND, article, figure

ADDRESS = "https://example.org/news/tower.html"


def lead(html):
    return parse_page(html, ADDRESS).likeliest_pictures()[0]


@pytest.mark.parametrize(
    "other",
    [
        '<div class="byline"><img src="face.jpg" alt="Staff writer"></div>',
        '<img src="face.jpg" width="60" height="60">',
        '<img src="/static/site-logo.png" width="400">',
        '<div class="ad-slot"><img src="shoes.jpg" width="600"></div>',
        '<img src="/ads/shoes.jpg" width="600">',
        '<a href="/news/other.html"><img src="other.jpg" alt="Another story"></a>',
        '<aside><img src="other.jpg" alt="Most read"></aside>',
        '<img src="https://counter.example.org/hit?page=1">',
    ],
)
def test_the_articles_picture_beats_one_that_comes_before_it(other):
    assert lead(article(other + figure("own.jpg"))).address.endswith("/own.jpg")


@pytest.mark.parametrize(
    ("body", "head"),
    [
        ("", '<meta property="og:image" content="/own.jpg">'),
        (
            "",
            '<script type="application/ld+json">{"@type": "NewsArticle", '
            '"image": {"url": "/own.jpg"}}</script>',
        ),
        ('<amp-img src="/own.jpg" width="4" height="3" layout="responsive"></amp-img>', ""),
        (figure("/own.jpg"), '<meta property="og:image" content="/logo.png">'),
        ('<img src="/own.jpg" data-src=\'{"default": "a.jpg"}\'>', ""),
    ],
)
def test_a_picture_that_is_not_a_plain_img(body, head):
    assert lead(article(body, head=head)).address == "https://example.org/own.jpg"


@pytest.mark.parametrize(
    ("markup", "caption", "credit"),
    [
        ('A tower<span class="credit">Credit Coast Agency</span>', "A tower", "Coast Agency"),
        ("A tower. Photograph: Coast Agency", "A tower.", "Coast Agency"),
        ("A tower. (Coast Agency/Reuters)", "A tower.", "Coast Agency/Reuters"),
        ("A tower © Coast Agency", "A tower", "© Coast Agency"),
        ("Ein Turm. Foto: dpa", "Ein Turm.", "dpa"),
        ("Coast Agency/Getty Images", "", "Coast Agency/Getty Images"),
        ("<div>A tower at dawn</div><div>Reeds below</div>", "A tower at dawn Reeds below", ""),
        ('The warden<sup><a href="#n2">2</a></sup> at work', "The warden at work", ""),
        ("A reef of 3 km<sup>2</sup>", "A reef of 3 km2", ""),
        ("The source of the river (left)", "The source of the river (left)", ""),
        ("A photo of a credit card", "A photo of a credit card", ""),
    ],
)
def test_a_credit_is_parted_from_its_caption(markup, caption, credit):
    page = parse_page(article(figure("a.jpg", markup)), ADDRESS)
    picture = page.likeliest_pictures()[0]
    assert (picture.caption, picture.credit) == (caption, credit)
    assert page.text == f"{FIRST}\n\n{SECOND}"


def test_addresses_of_one_page_share_a_key():
    same = [
        "http://www.example.org/a/?id=1#top",
        "https://example.org/a?utm_source=x&id=1&fbclid=2",
    ]
    assert len(set(map(page_key, same))) == 1
    assert page_key("https://example.org/a?id=2") != page_key(same[0])


PIECES = [
    "<div>", "</div>", "<figure>", "</figure>", "<figcaption>", "</figcaption>", "<noscript>",
    "</noscript>", "<picture>", '<source srcset="b.jpg 2x, , c.jpg 9.9.9w">',
    '<a href="#">', "</a>", '<p class="caption credit">',
    '<img src="a.jpg">', '<img src="//[" srcset="x.jpg 300w">', "<img>", '<amp-img src="d.jpg">',
    '<img src="blank.gif" data-src="e.jpg" data-caption="<b>Photo: ">',
    "<sup>1</sup>", "<span>Then</span>", "🌊 ", "\0", '<base href="http://[">', f"<p>{SECOND}</p>",
    '<script type="application/ld+json">[{"@type": [1], "image": [[]]}]</script>',
]  # fmt: skip


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_markup_gives_pictures_that_lie_within_the_text(markup):
    page = parse_page(article(markup), ADDRESS)
    for picture in page.pictures:
        assert picture.addresses
        assert 0 <= (picture.offset or 0) <= len(page.text)
        assert picture.caption == " ".join(picture.caption.split())


# These are model-labelled: a part of the lead picture's address, if the page has one, and the
# length of its caption without the credit.
CREDIT = r"Credit|Photo(graph)?:|Getty|Reuters|©|[a-z]/[A-Z]| / The"
LEADS = {
    "aclu": ("1160x768", 0),
    "bbc-1": ("_84456971", 74),
    "buzzfeed-1": ("1429605460", 0),
    "cnn": ("780x439", 0),
    "ehow-1": ("16149374", 23),
    "engadget": ("9fa7b29452", 0),
    "folha": ("1545403495", 123),
    "guardian-1": ("4039.jpg", 25),
    "heise": ("fc08c913", 31),
    "lazy-image-1": ("pr4Rolgc", 25),
    "lifehacker-working": ("n1s6c2m6", 0),
    "medium-1": ("oBWUXtsz", 0),
    "msn": ("AAkk5fh", 0),
    "nytimes-1": ("master768", 280),
    "nytimes-3": ("5b516316", 166),
    "quanta-1": ("2000x1000", 174),
    "salon-1": ("2014/12", 19),
    "seattletimes-1": ("120028", 246),
    "theverge": ("24709755", 21),
    "wapo-1": ("6429927", 0),
    "webmd-1": ("", 0),
    "wikia": ("1fb5ee36", 0),
    "wikipedia-2": ("3/3e/", 0),
    "wordpress": ("2016/07", 0),
    "yahoo-2": ("", 0),
}


@needs_shared
def test_the_lead_pictures_and_captions_of_real_news_pages():
    wrong = set()
    for name, (mark, length) in LEADS.items():
        html = gzip.decompress((SHARED / f"news-pages/{name}.html.gz").read_bytes())
        pictures = parse_page(html.decode(errors="replace"), ADDRESS).likeliest_pictures()
        if mark and mark in pictures[0].address:
            assert len(pictures[0].caption) == length, name
        elif mark or any(picture.standing == 0 for picture in pictures):
            wrong.add(name)
        credits = [one.caption for one in pictures if re.search(CREDIT, one.caption)]
        assert not credits, name
    assert len(wrong) <= 2, wrong


IMAGE = '<img src="own.jpg" width="800">'
TOWER = "The tower at dusk."


@pytest.mark.parametrize(
    ("html", "caption", "credit"),
    [
        (
            '<figure>{}<figcaption><span class="credit">Jo Doe</span></figcaption></figure>',
            "",
            "Jo Doe",
        ),
        (
            '<figure>{}<figcaption class="credit"><p class="caption__credit">Jo Doe</p>'
            "</figcaption></figure>",
            "",
            "Jo Doe",
        ),
        (
            '<div class="media">{}</div><p class="caption">{}</p><p class="credit">Jo Doe</p>',
            TOWER,
            "Jo Doe",
        ),
        ('<figure>{}</figure><div class="caption">{}</div>', TOWER, ""),
        ("<p>{}<br><em>{}</em></p>", TOWER, ""),
        ("<p>{}<br><em>{} Reuters: Jo Doe</em></p>", TOWER, "Reuters: Jo Doe"),
        ("<p>{}</p><p><em>This story was updated.</em></p>", "", ""),
        ("<p>{}</p><p><em>Herons</em> nest on the tower.</p>", "", ""),
        (
            "<figure>{}<figcaption>{} <cite>jo doe studio</cite></figcaption></figure>",
            TOWER,
            "jo doe studio",
        ),
        ("<figure>{}<figcaption>{}</figcaption><cite>Jo Doe</cite></figure>", TOWER, "Jo Doe"),
        (
            "<figure>{}<figcaption>A page of <cite>Moby Dick</cite></figcaption></figure>",
            "A page of Moby Dick",
            "",
        ),
        (
            "<figure>{}<figcaption>The Getty Center, Los Angeles</figcaption></figure>",
            "The Getty Center, Los Angeles",
            "",
        ),
    ],
)
def test_captions_and_credits_that_have_no_usual_box(html, caption, credit):
    found = lead(article(html.format(IMAGE, TOWER)))
    assert (found.caption, found.credit) == (caption, credit)


@pytest.mark.parametrize(
    ("first", "stated", "is_lead"),
    [
        (f'<a href="/gallery/77">{IMAGE}</a>', "", True),
        (f'<a href="https://gallery.example.com/tickets">{IMAGE}</a>', "", False),
        ('<img src="own-logo.jpg" width="800" alt="The new logo on a van">', "", True),
        ('<img src="own-logo.jpg" width="800">', "/news/own-logo.jpg", True),
        ('<img src="own-logo.jpg">', "/news/own-logo.jpg", False),
        ('<figure><img src="own-logo.jpg"></figure>', "", False),
    ],
)
def test_a_lead_may_open_a_gallery_or_be_named_for_a_logo(first, stated, is_lead):
    html = article(figure("later.jpg"), head=f'<meta property="og:image" content="{stated}">')
    assert ("/own" in lead(html.replace("</h1>", f"</h1>{first}")).address) == is_lead
