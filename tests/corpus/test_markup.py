import pytest

from corpus.datasets.exports import exported_zip
from corpus.models import Item
from picturable.formats.datasets.markup import without_markup
from picturable.formats.datasets.records import Record
from tests.helpers import command, json_command, row, write_source, zipped

pytestmark = pytest.mark.any_database

PLAIN = "Grey herons\n\nThe heron waits & fishes."
MARKED_UP = {
    "html": "<h2>Grey herons</h2><style>p {}</style>\n<p>The <b>her</b>on\nwaits &amp; fishes.</p>",
    "markdown": "## Grey herons\n\nThe **heron** [waits](hunting.md) & fishes. ![Egret](a.png)",
}


@pytest.mark.parametrize("markup", MARKED_UP)
def test_named_markup_becomes_text(db, tmp_path, markup):
    text = MARKED_UP[markup]
    fields = {"title": "1. Herons &amp; eels", "caption": "A <i>heron</i>"}
    source = write_source(tmp_path, [row(0, text=text, image_offset=text.index("The"), **fields)])
    assert "warnings" not in json_command("import", source, "--dataset=a", "--markup", markup)
    item = Item.objects.get()
    assert (item.title, item.text, item.caption) == ("1. Herons & eels", PLAIN, "A heron")
    assert item.text[: item.image_offset] == "Grey herons"


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        (MARKED_UP["html"], PLAIN),
        ("Herons &amp; <i>egrets</i>\n\nfish.", "Herons & egrets\n\nfish."),
        ("One line<BR>and another", "One line\n\nand another"),
        *(
            (text, text)
            for text in ["Write <script>go()</script> first.", "A <div> may hold <b>bold</b> text."]
        ),
    ],
)
def test_by_default_only_what_is_plainly_html_is_converted(given, stored):
    assert without_markup(Record("id", "a.png", given), "").text == stored


def test_a_text_that_was_stored_as_it_is_comes_back_so(db, tmp_path):
    source = write_source(tmp_path, [row(0, text=MARKED_UP["html"])])
    command("import", source, "--dataset=a", "--markup=text")
    assert json_command("import", source, "--dataset=a")["unchanged"] == 1
    (tmp_path / "a.zip").write_bytes(b"".join(exported_zip(Item.objects.get().dataset)))
    command("import", tmp_path / "a.zip", "--dataset=b")
    assert [item.text for item in Item.objects.all()] == [MARKED_UP["html"]] * 2


def test_a_text_of_nothing_but_markup_is_rejected(db, tmp_path):
    source = write_source(tmp_path, [row(0), row(1, text="<!-- empty --><p> </p>")])
    [rejected] = json_command("import", source, "--dataset=a", "--markup=html")["rejected"]
    assert rejected["reason"] == "The text has nothing but markup."


def test_arithmetic_is_not_taken_for_markup(db, tmp_path):
    source = write_source(tmp_path, [row(0, text="If a<b and b>c, R&D gives 2**3 [see 4] (or 5).")])
    assert "warnings" not in json_command("import", source, "--dataset=a")


def test_the_preview_warns_until_markdown_is_chosen(admin, tmp_path):
    write_source(tmp_path, [row(0, text=MARKED_UP["markdown"])])
    address = admin.post("/imports/new/", {"file": zipped(tmp_path)}).url
    assert "1 text looks like Markdown" in admin.get(address).text
    page = admin.get(f"{address}&markup=markdown").text
    assert "looks like" not in page
    assert "The heron waits &amp; fishes." in page
