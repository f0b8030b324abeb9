import pytest

from picturable.formats.pages.extraction import parse_page
from tests.pages import FIRST, SECOND, article, figure

ADDRESS = "https://example.org/news/tower.html"


def main_picture(html):
    [found] = [
        picture for picture in parse_page(html, ADDRESS).pictures if not picture.is_furniture
    ]
    return found


def test_text_title_and_licence_without_boilerplate_or_caption():
    page = parse_page(article(figure("a.jpg")), ADDRESS)
    assert (page.title, page.text) == ("The lighthouse", f"{FIRST}\n\n{SECOND}")
    assert page.license == "https://example.org/by (the page's)"
    logo, tower = page.pictures
    assert (logo.is_furniture, logo.offset) == (True, None)
    assert (tower.caption, tower.alt) == ("A tower in a storm.", "White tower")
    assert page.text[tower.offset :] == SECOND


def test_a_picture_inside_a_paragraph_keeps_its_place_after_accents_and_emoji():
    html = article("", first=f"Cafe\u0301 🌊 by the sea. <img src='a.jpg'> {FIRST}")
    assert parse_page(html, ADDRESS).text[main_picture(html).offset :].startswith(FIRST)


@pytest.mark.parametrize(
    ("markup", "address"),
    [
        ('<img src="../up/a b.jpg">', "up/a b.jpg"),
        ('<img src="//example.org/a.jpg">', "a.jpg"),
        ('<img src="data:image/gif;base64,R0" data-src="a.jpg" width="1">', "news/a.jpg"),
        ('<img src="s.jpg" srcset="s.jpg 300w,/w_8,h_6/m.jpg 800w, l.jpg 2400w">', "w_8,h_6/m.jpg"),
        ('<img srcset="l.jpg 2400w, m.jpg 1200w">', "news/m.jpg"),
        ('<img src="s.jpg" width="250" srcset="m.jpg 1.5x, l.jpg 2x">', "news/l.jpg"),
        ('<img src="s.jpg" width="800" srcset="l.jpg 2x">', "news/s.jpg"),
        ('<img data-srcset="a.jpg 600w" src="blank.gif">', "news/a.jpg"),
        (
            '<picture><source srcset="a.avif" type="image/avif"><img alt=""></picture>',
            "news/a.avif",
        ),
        ('<img data-lazy-src="a.jpg"><noscript><img src="a.jpg"></noscript>', "news/a.jpg"),
        ('<img src="pixel.gif" width="1" height="1"><img src="a.jpg">', "news/a.jpg"),
    ],
)
def test_the_picture_is_found_however_it_is_written(markup, address):
    assert main_picture(article(markup)).address == f"https://example.org/{address}"


def test_a_base_address_is_heeded():
    html = article('<img src="a.jpg">', head='<base href="/media/">')
    assert main_picture(html).address == "https://example.org/media/a.jpg"


def test_a_caption_belongs_to_its_own_picture():
    boxed = '<div class="wp-caption"><img src="b.jpg"><p class="wp-caption-text">Gulls.</p></div>'
    page = parse_page(article(f'<div><img src="a.jpg">{boxed}</div>'), ADDRESS)
    assert [picture.caption for picture in page.pictures[1:]] == ["", "Gulls."]
    assert "Gulls" not in page.text


def test_neither_an_article_nor_a_stray_box_is_taken_for_a_caption():
    stray = (
        '<div><figure><img src="a.jpg"></figure>See:<p class="caption">Tides, by month</p></div>'
    )
    assert main_picture(article(stray)).caption == ""
    html = article("").replace("<article>", '<article class="tag-caption-contest">')
    assert parse_page(html, ADDRESS).text == f"{FIRST}\n\n{SECOND}"


def test_a_wikis_boxes_and_marks_are_not_text():
    box = (
        '<table class="infobox"><tr><td><span><a><img src="a.jpg" width="250"></a></span>'
        '<div class="infobox-caption">In 1900</div></td></tr><tr><td>Height 41 m</td></tr></table>'
    )
    body = f'{box}<p>{FIRST}<sup class="reference navbox">[1]</sup></p><p>{SECOND}</p>'
    html = f'<html><body><main><div class="mw-parser-output">{body}</div></main></body></html>'
    assert parse_page(html, ADDRESS).text == f"{FIRST}\n\n{SECOND}"
    assert (main_picture(html).caption, main_picture(html).offset) == ("In 1900", 0)
