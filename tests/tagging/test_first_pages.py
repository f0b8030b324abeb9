"""What a newcomer meets: the front page, and a collection's gallery."""

import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import strip_tags

from corpus.models import Item
from tests.helpers import TEXT, finish_jobs, zipped
from tests.photos import jpeg, listed, write_files, xmp
from tests.servers import web_server

CAPTION = "A heron waits on the jetty."
CAPTIONED = jpeg(xmp=xmp(listed("description", CAPTION, container="Alt")))


def try_it(person, picture=None, **fields):
    files = {"image": SimpleUploadedFile("a.jpg", picture)} if picture else {}
    return person.post("/try/", {"systems": ["auto"]} | fields | files)


def sent_back(page):
    hidden = r'name="(kept|own_text|own_title|last_text)" value="([^"]*)"'
    return dict(re.findall(hidden, page.text))


def test_it_opens_on_a_tagged_picture_and_goes_round_the_others(dataset, admin):
    assert "example" not in admin.get("/", follow=True).context
    admin.post("/datasets/sample/")
    finish_jobs()
    first, second, last = dataset.items.all()
    page = admin.get("/", follow=True)
    assert (page.context["example"].item, "<mark>bridge</mark>" in page.text) == (first, True)
    assert admin.get("/try/", {"after": first.position}).context["example"].item == second
    assert admin.get("/try/", {"after": last.position}).context["example"].item == first


def test_a_picture_is_tagged_by_its_own_caption_until_a_text_is_typed(researcher):
    page = try_it(researcher, CAPTIONED)
    assert "A <mark>heron</mark> waits" in page.text
    assert "A <mark>heron</mark> waits" in try_it(researcher, **sent_back(page)).text
    assert try_it(researcher, **sent_back(page), text=TEXT).context["document"].text.text == TEXT


def test_a_picture_is_kept_after_an_error(researcher):
    for mistake in ({}, {"text": TEXT, "language": "nonsense"}):
        refused = try_it(researcher, jpeg(), **mistake)
        assert refused.context["form"].errors
        assert "<mark>bridge</mark>" in try_it(researcher, **sent_back(refused), text=TEXT).text


def test_an_address_may_be_a_pictures(researcher, settings):
    with web_server({"/a.jpg": CAPTIONED, "/a.pdf": b"%PDF"}) as site:
        settings.PRIVATE_HOSTS = [site.host]
        assert "<b>heron</b>" in try_it(researcher, address=f"{site.url}/a.jpg").text
        assert "is not a web page" in try_it(researcher, address=f"{site.url}/a.pdf").text


def test_uploaded_photographs_get_tags_and_meet_no_study(admin, tmp_path):
    files = {"a.jpg": CAPTIONED, "b.jpg": jpeg(2, xmp=xmp(listed("subject", "Mum"))), "b.txt": TEXT}
    upload = {"file": zipped(write_files(tmp_path, files)), "dataset": "mine"}
    admin.post(admin.post("/imports/new/", upload).url, {"start": "", "dataset": "mine"})
    for _ in ("the import", "the suggestions"):
        finish_jobs()
        gallery = admin.get("/datasets/mine/")
    finish_jobs()
    item = Item.objects.last()
    addresses = [
        "/datasets/",
        "/datasets/mine/",
        "/datasets/mine/delete/",
        item.get_absolute_url(),
        f"/items/{item.pk}/tags/",
    ]
    addresses.append(gallery.context["last_import"].get_absolute_url())
    for address in addresses:
        words = strip_tags(admin.get(address).text)
        assert not re.findall(r"(?i)\b(splits?|runs|golds?|leaderboard)\b", words), address
    assert 'href="?tag=heron"' in admin.get("/datasets/mine/").text
    assert "<mark>bridge</mark>" in admin.get(item.get_absolute_url()).text


def test_a_new_picture_does_not_get_the_last_pictures_text(researcher):
    fields = sent_back(try_it(researcher, jpeg(), text=TEXT)) | {"text": TEXT}
    assert try_it(researcher, **fields).context["document"].text.text == TEXT
    assert try_it(researcher, CAPTIONED, **fields).context["document"].text.text == CAPTION
    assert sent_back(try_it(researcher, b"no picture", **fields))["kept"] == fields["kept"]


def test_a_change_to_all_matches_reaches_no_more_than_the_page_said(dataset, admin):
    shown = admin.get("/datasets/sample/?q=vehicle").context["filters"].size
    admin.post("/datasets/sample/")
    finish_jobs()
    for action in ("exclude", "tags/change"):
        form = {"scope": "all", "size": shown, "tag": "toy"}
        refused = admin.post(f"/datasets/sample/{action}/?q=vehicle", form)
        assert (refused.status_code, "3 pictures match now, and not 0" in refused.text) == (
            409,
            True,
        )
    assert (dataset.items.count(), dataset.corrections.count()) == (3, 0)
